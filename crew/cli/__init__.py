"""The `crew` command. It wires the process together, so it alone may import upwards."""

import gc
import sys

gc.set_threshold(5000)  # At the usual 700, collecting is a tenth of the time that imports take.

# httpx imports a command line of its own when it can, which adds a tenth to every start of ours.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
