"""The `crew` command. It wires the process together, so it alone may import upwards."""

import sys

# httpx imports a command line of its own when it can, which adds a tenth to every start of ours.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
