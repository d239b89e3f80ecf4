"""Telegram as steps.

polling ─► telegram_update ─► a turn, a command or a decision
                                 ├─ with files: telegram_media ─► model_call
                                 └─ a voice note for a question: voice_answer ─► a decision
an event ─► channel.py ─► deliver: composed when its turn comes, and sent a piece at a time
"""
