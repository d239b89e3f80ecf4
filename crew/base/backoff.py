"""How long to wait after a failure. Tenacity decides the delay; the queue does the waiting."""

from tenacity import RetryCallState, Retrying, wait_exponential, wait_random

_POLICY = wait_exponential(multiplier=0.5, max=60) + wait_random(0, 0.25)


def backoff(failures: int) -> float:
    state = RetryCallState(Retrying(), None, (), {})
    state.attempt_number = failures
    return _POLICY(state)
