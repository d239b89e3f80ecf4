"""A turn: the model is asked, its calls are run, and it is asked again. Start with loop.py."""
