"""The `crew` command. It wires the process together, so it alone may import upwards."""

import gc

gc.set_threshold(5000)  # At the usual 700, collecting is a tenth of the time that imports take.
