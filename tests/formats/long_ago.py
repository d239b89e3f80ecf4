"""Loaded into each process that is recorded, so that no test depends on the day it runs on.

A short wait is then over on any machine, and the two waits that no setting lengthens can be long.
"""

import time

from crew.base import clock
from workflows.jobs import background
from workflows.turn import tools

_BEHIND = time.time() - 1_735_732_800  # Noon on 1 January 2025.
clock.now = lambda: time.time() - _BEHIND
tools.LONGEST_SLEEP = background.Job.request_seconds = 10**9
