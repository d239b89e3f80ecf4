"""Every feature. A new one adds its own files, and one line here.

The order is that of the tools and of the prompt. A feature's `equip` sees what those above it did.
"""

from workflows.changes.feature import CHANGES
from workflows.erasing.feature import ERASING
from workflows.flows.feature import FLOWS
from workflows.jobs.feature import JOBS
from workflows.mcp.feature import MCP
from workflows.memory.feature import MEMORY
from workflows.office.feature import OFFICE
from workflows.outside.feature import OUTSIDE_TEXT
from workflows.schedules.feature import SCHEDULES
from workflows.scripts.feature import SCRIPTS
from workflows.shell.feature import SHELL
from workflows.telegram.feature import TELEGRAM
from workflows.tools.apis import APIS
from workflows.tools.canvas import CANVAS
from workflows.tools.documents import DOCUMENTS
from workflows.tools.hooks import HOOKS
from workflows.tools.reading import READING
from workflows.tools.search import TOOL_SEARCH
from workflows.tools.skills import SKILLS
from workflows.triggers.feature import TRIGGERS
from workflows.turn.core import CORE

FEATURES = (
    CORE,
    SHELL,
    CHANGES,
    JOBS,
    MEMORY,
    ERASING,
    READING,
    DOCUMENTS,
    OFFICE,
    APIS,
    SCHEDULES,
    TRIGGERS,
    FLOWS,
    CANVAS,
    OUTSIDE_TEXT,
    SKILLS,
    HOOKS,
    MCP,
    SCRIPTS,
    TOOL_SEARCH,
    TELEGRAM,
)
