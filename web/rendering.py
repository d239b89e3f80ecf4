"""Templates, and the frame that every page shares."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import bottle

from crew import clock
from crew.check import check_home
from crew.config.settings import config
from crew.db.connection import rows
from crew.db.tables import Approval, Conversation, MemoryProposal, Run
from crew.secrets import known_secrets
from crew.text import duration, exact, language, money, status_word, t
from tasks import inspection
from web.icons import icon
from web.markdown import as_text, copy_button, markdown, with_diagrams, with_links
from workflows import approvals
from workflows.telegram.polling import health as telegram

TEMPLATES = Path(__file__).parent / "templates"
CONVERSATIONS_IN_SIDEBAR = 25


class _Template(bottle.SimpleTemplate):  # type: ignore[misc]
    def prepare(self, **options: Any) -> None:
        # Set here, because Bottle does not pass a template's options on to those it includes.
        super().prepare(**options | {"escape_func": as_text})


@cache
def _template(name: str) -> _Template:
    return _Template(name=name, lookup=[str(TEMPLATES)])


def render(name: str, **values: Any) -> str:
    known_secrets()  # Reads the env file once, for all the masking that follows.
    return str(_template(name).render(_HELPERS, lang=language.get(), **values))


def page(name: str, section: str, title: str, **values: Any) -> str:
    """A template inside the frame, with its navigation, counts and problems."""
    latest = (
        "delegated = 0 AND coalesce(archived_at, 0) < active_at ORDER BY active_at DESC LIMIT ?"
    )
    frame = {
        "approvals": pending_count(),
        "proposals": MemoryProposal.count("status = 'pending'"),
        "stuck": inspection.stuck_count(),
        "conversations": Conversation.where(latest, CONVERSATIONS_IN_SIDEBAR),
        "busy": _busy_conversations(),
        "problems": check_home().errors + _telegram_trouble(section),
        "path": bottle.request.path,
    }
    return render(name, section=section, title=title, frame=frame, **values)


def _busy_conversations() -> dict[int, str]:
    """For the latest turns at work: whether each is running, or waits for the owner."""
    at_work = Run.where("status = 'running' AND parent_id IS NULL ORDER BY id DESC LIMIT 30")
    asking = "status = 'waiting' AND kind = 'approval_wait' AND scope >= ?"
    oldest = at_work[-1].id if at_work else 2**62
    trees = {scope for (scope,) in rows(f"SELECT scope FROM step WHERE {asking}", oldest)}
    return {run.conversation_id: "waiting" if run.id in trees else "running" for run in at_work}


def _telegram_trouble(section: str) -> list[str]:
    """An outage is left to Telegram's own page. What needs the owner is shown on all the others."""
    needs_owner = telegram.fault and telegram.kind != "down" and section != "connections"
    return [str(telegram.fault)] if needs_owner else []


def pending_count() -> int:
    return Approval.count(approvals.PENDING, clock.now())


def see_other(path: str, **query: object) -> str:
    bottle.response.status = 303
    bottle.response.set_header("Location", address(path, **query))
    return ""


def go_back() -> str:
    """To the page whose form this was. Only its path is used, so it cannot lead to another site."""
    came_from = urlsplit(bottle.request.environ.get("HTTP_REFERER", ""))
    path = "/" + came_from.path.lstrip("/\\")
    return see_other(f"{path}?{came_from.query}" if came_from.query else path)


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def when(moment: float | str) -> str:
    zone = config().zone
    at = (
        datetime.fromisoformat(moment)
        if isinstance(moment, str)
        else datetime.fromtimestamp(moment, zone)
    )
    at, today = at.astimezone(zone), datetime.fromtimestamp(clock.now(), zone).date()
    return f"{at:%H:%M}" if at.date() == today else f"{at:%Y-%m-%d %H:%M}"


def span(seconds: float) -> str:
    """A length of time, with the fractions of a second that steps are measured in."""
    if seconds < 0.9995:
        return f"{max(seconds, 0) * 1000:.0f} ms"
    return t("{n} s", n=f"{seconds:.1f}") if seconds < 10 else duration(seconds)


def badge(status: str) -> str:
    return f'<span class="badge {as_text(status)}">{as_text(status_word(status))}</span>'


_HELPERS = {
    helper.__name__: helper
    for helper in (
        t,
        money,
        duration,
        exact,
        markdown,
        with_diagrams,
        with_links,
        copy_button,
        icon,
        address,
        when,
        span,
        status_word,
        badge,
    )
}
