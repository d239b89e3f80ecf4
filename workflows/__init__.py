"""The core, and the features that plug into it. Start with turn/loop.py, then features.py."""
