"""What every other part stands on: the clock, errors, files, the home folder and secrets."""

import sys

# httpx imports a command line of its own when it can, which adds a tenth to every start of ours.
# This is here because `import crew` reaches httpx.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
