"""Rendering templates, and the helpers that they may call."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import bottle

from crew.base import clock
from crew.base.secrets import known_secrets
from crew.config.settings import config
from crew.text import duration, exact, language, money, status_word, t, translated
from web.frame import Frame
from web.icons import icon
from web.markdown import as_text, markdown, with_diagrams, with_links
from web.tags import copy_button
from workflows.runs.naming import call_words
from workflows.views.costs import Total

TEMPLATES = Path(__file__).parent / "templates"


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
    frame = Frame(section, bottle.request.path)
    return render(name, section=section, title=title, frame=frame, **values)


def see_other(path: str, **query: object) -> str:
    bottle.response.status = 303
    bottle.response.set_header("Location", address(path, **query))
    return ""


def go_back() -> str:
    """To the page whose form this was."""
    return see_other(own_address(bottle.request.environ.get("HTTP_REFERER", "")))


def own_address(given: str) -> str:
    """Only its path and query are used, so it cannot lead to another site."""
    try:
        parts = urlsplit(given)
    except ValueError:
        return "/"
    rest = f"{parts.path}?{parts.query}" if parts.query else parts.path
    return "/" + quote(rest.lstrip("/"), safe="/?&=%+:,")


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def this_page(**changed: object) -> str:
    return address(bottle.request.path, **dict(bottle.request.query.decode()) | changed)


def when(moment: float | str, dated: bool = False) -> str:
    zone = config().zone
    at = (
        datetime.fromisoformat(moment)
        if isinstance(moment, str)
        else datetime.fromtimestamp(moment, zone)
    )
    at, today = at.astimezone(zone), datetime.fromtimestamp(clock.now(), zone).date()
    return f"{at:%H:%M}" if at.date() == today and not dated else f"{at:%Y-%m-%d %H:%M}"


def span(seconds: float) -> str:
    """A length of time, with the fractions of a second that steps are measured in."""
    if seconds < 0.9995:
        return f"{max(seconds, 0) * 1000:.0f} ms"
    if seconds < 59.5:
        return t("{n} s", n=f"{seconds:.1f}" if seconds < 10 else round(seconds))
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{t('{n} min', n=minutes)} {t('{n} s', n=rest)}"
    hours, rest = divmod(minutes, 60)
    return f"{t('{n} h', n=hours)} {t('{n} min', n=rest)}" if hours < 48 else duration(seconds)


def cost_of(total: Total) -> str:
    is_partly_known = total.unpriced and total.known_cost is not None
    return money(total.known_cost) + (" + ?" if is_partly_known else "")


def size(count: int) -> str:
    if count < 1000:
        return f"{count} B"
    return f"{count / 1000:.1f} kB" if count < 999_950 else f"{count / 1e6:,.1f} MB"


def share(fraction: float | None) -> str:
    return "?" if fraction is None else f"{fraction:.0%}"


def badge(status: str) -> str:
    return f'<span class="badge {as_text(status)}">{as_text(status_word(status))}</span>'


_HELPERS = {
    helper.__name__: helper
    for helper in (
        t,
        translated,
        money,
        cost_of,
        duration,
        exact,
        markdown,
        with_diagrams,
        with_links,
        copy_button,
        call_words,
        icon,
        address,
        this_page,
        when,
        span,
        size,
        share,
        status_word,
        badge,
    )
}
