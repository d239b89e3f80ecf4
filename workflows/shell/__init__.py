"""Commands. Each runs under a keeper process, and its step parks until that has ended."""
