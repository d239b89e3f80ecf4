"""Times, money and statuses in the owner's words."""

from crew.base import clock
from crew.base.translation import t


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


def since(moment: float | None) -> str:
    return duration(clock.now() - (moment or clock.now()))
