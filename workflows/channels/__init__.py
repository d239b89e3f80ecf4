"""The core says what has happened, and each channel turns that into steps of its own."""
