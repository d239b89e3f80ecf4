"""The wall clock, in one place so that tests can set it."""

import time


def now() -> float:
    return time.time()
