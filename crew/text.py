"""Fixed text for the owner. The English is written in place, and is the key in each catalog."""

import re
import unicodedata
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import yaml

language: ContextVar[str] = ContextVar("language", default="en")
_HIDING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@cache
def catalog(code: str) -> dict[str, str]:
    path = Path(__file__).parent / "locales" / f"{code}.yaml"
    return yaml.safe_load(path.read_text("utf-8")) if path.exists() else {}


def t(english: str, **values: object) -> str:
    return catalog(language.get()).get(english, english).format(**values)


def duration(seconds: float) -> str:
    seconds = max(seconds, 0)
    if seconds < 90:
        return t("{n} s", n=round(seconds))
    if seconds < 90 * 60:
        return t("{n} min", n=round(seconds / 60))
    if seconds < 48 * 3600:
        return t("{n} h", n=round(seconds / 3600))
    return t("{n} days", n=round(seconds / 86400))


def money(usd: float | None) -> str:
    if usd is None:
        return t("unknown")
    if 0 < usd < 0.00005:
        return "<$0.0001"
    return f"${usd:.2f}" if usd >= 0.1 or round(usd, 2) == round(usd, 4) else f"${usd:.4f}"


def excerpt(text: str, length: int = 80) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def visible(text: str) -> str:
    """Spells out the characters that could hide or reorder what is on the screen."""
    return _HIDING.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def exact(text: str) -> str:
    """For what is to be approved: also spells out whatever is invisible or poses as a space."""

    def spelled(match: re.Match[str]) -> str:
        is_hidden = unicodedata.category(match[0]) in ("Cf", "Zs", "Zl", "Zp")
        return match[0].encode("unicode_escape").decode() if is_hidden else match[0]

    return re.sub(r"[^\x00-\x7f]", spelled, visible(text))


def status_word(status: str) -> str:
    """The word for a status of a run, step, call or approval."""
    return {
        "queued": t("queued"),
        "ready": t("queued"),
        "running": t("running"),
        "open": t("running"),
        "waiting": t("waiting"),
        "pending": t("waiting"),
        "done": t("done"),
        "ok": t("done"),
        "halted": t("halted"),
        "failed": t("failed"),
        "error": t("failed"),
        "cancelled": t("cancelled"),
        "refused": t("refused"),
        "unknown": t("outcome unknown"),
        "skipped": t("skipped"),
        "missed": t("missed"),
        "checking": t("being checked"),
        "human_review": t("needs your review"),
        "awaiting_approval": t("awaiting approval"),
        "ready_to_publish": t("ready to publish"),
        "published": t("published"),
        "late": t("late"),
        "paused": t("paused"),
        "stuck": t("stuck"),
        "approved": t("approved"),
        "always": t("always allowed"),
        "answered": t("answered"),
        "denied": t("denied"),
        "expired": t("expired"),
        "connecting": t("connecting"),
        "connected": t("connected"),
        "accepted": t("accepted"),
        "rejected": t("rejected"),
        "superseded": t("superseded"),
    }.get(status, status)
