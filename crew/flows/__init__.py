"""What a flow is: its definition, and its typed artifacts. `workflows/flows/` runs one.

The names exported here are for a flow's own functions. A parked flow keeps its code, so they are
final.
"""

from crew.base.files import digest, files_under, read_text
from crew.flows.outlines import outline
from crew.flows.topics import Topic
from crew.flows.work import FlowError, NeedsOtherInputs, NeedsReview, Work
from crew.text.folding import words_in

__all__ = [
    "FlowError",
    "NeedsOtherInputs",
    "NeedsReview",
    "Topic",
    "Work",
    "digest",
    "files_under",
    "outline",
    "read_text",
    "words_in",
]
