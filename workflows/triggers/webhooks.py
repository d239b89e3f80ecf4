"""A webhook's delivery. Its secret opens that one job, and nothing else."""

import hmac
import json
import secrets
from collections.abc import Mapping

from crew import schedules
from crew.base import clock
from crew.base.errors import CrewError, NotFound, TooMany
from crew.base.files import decode, digest
from crew.base.secrets import remember, variable
from crew.db.connection import transaction
from crew.schedules.tables import Schedule, TriggerEvent
from crew.text import t
from workflows.triggers import events

LARGEST_BODY = 1_000_000
MOST_A_MINUTE = 120
_DELIVERY_IDS = ("x-github-delivery", "x-gitlab-event-uuid", "webhook-id", "idempotency-key")
_KINDS = ("x-github-event", "x-gitlab-event", "x-event")


def find(agent_id: str, name: str) -> Schedule:
    """It names no other schedule, since anyone may ask."""
    for each in events.triggered():
        if (
            each.agent == agent_id
            and each.spec.get("webhook")
            and name in (each.ref, each.spec["id"])
        ):
            return each
    raise NotFound(t("There is no such webhook."))


def is_authentic(schedule: Schedule, headers: Mapping[str, str], body: bytes) -> bool:
    """`headers` has its names in lower case."""
    try:
        secret = variable(schedule.spec["webhook"]["secret_env"])
    except CrewError:
        secret = None
    if not secret:
        return False
    remember(secret)
    if signature := headers.get("x-hub-signature-256"):
        return _same(
            signature.lower(), f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"
        )
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _same(bearer, secret)


def accept(schedule: Schedule, headers: Mapping[str, str], body: bytes) -> bool:
    """Once this returns, the job will run. False if this delivery has come before."""
    delivery = next(filter(None, map(headers.get, _DELIVERY_IDS)), "")
    key, text = digest(delivery) if delivery else secrets.token_hex(16), decode(body)
    kind = next(filter(None, map(headers.get, _KINDS)), "")
    event = {"kind": kind[:200], "delivery": delivery[:200], "body": text, "json": _json_in(text)}
    source = f"webhook:{schedules.spec_of(schedule).id or schedule.ref}"
    with transaction():
        if events.known_as(schedule.id, key):
            return False
        lately = TriggerEvent.created_at.between(clock.now() - 60, clock.now())
        own = TriggerEvent.select().where(TriggerEvent.schedule_id == schedule.id, lately)
        if own.count() >= MOST_A_MINUTE:
            raise TooMany(
                t("A webhook takes {n} deliveries a minute. Send it later.", n=MOST_A_MINUTE)
            )
        events.add(schedule, key, event, {source: ""})
        return True


def _json_in(text: str) -> object:
    """None for what a script could not be given."""
    try:
        found = json.loads(text)
        json.dumps(found, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    return None if _is_too_deep(found) else found


def _is_too_deep(value: object, levels: int = 30) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not levels or _is_too_deep(each, levels - 1) for each in inner)


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.strip().encode(errors="replace"), expected.encode())
