"""Telegram as steps.

polling ─► telegram_update ─► a turn, a command or a decision
                                 └─ with files: telegram_media ─► model_call
outbox ─► deliver: composed when its turn comes, and sent a piece at a time
"""

# These steps are in no turn's tree, so `crew ask` never runs them and pairing runs only them.
SCOPE = -1
