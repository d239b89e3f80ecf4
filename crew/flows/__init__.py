"""What a flow is: its definition, and its typed artifacts. `workflows/flows/` runs one.

The names exported here are for a flow's own functions. A parked flow keeps its code, so they are
final.
"""

from crew.base.files import digest, files_under, read_text
from crew.flows.work import FlowError, NeedsReview, Work
from crew.text.folding import words_in

__all__ = ["FlowError", "NeedsReview", "Work", "digest", "files_under", "read_text", "words_in"]
