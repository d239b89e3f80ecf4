"""What the page, the API and the terminal show. They ask for these, and hold no queries."""

from workflows.views.approvals import (
    approval_view,
    arguments_of,
    is_for_tool,
    trust_label,
    what_always_allows,
    what_trust_does,
    who_asks,
    why_it_asks,
)
from workflows.views.runs import (
    live_output,
    model_exchange,
    run_export,
    run_summary,
    run_view,
    shown_status,
    status_of,
    step_view,
    usage_of,
)
from workflows.views.shapes import View, iso

__all__ = [
    "View",
    "approval_view",
    "arguments_of",
    "is_for_tool",
    "iso",
    "live_output",
    "model_exchange",
    "run_export",
    "run_summary",
    "run_view",
    "shown_status",
    "status_of",
    "step_view",
    "trust_label",
    "usage_of",
    "what_always_allows",
    "what_trust_does",
    "who_asks",
    "why_it_asks",
]
