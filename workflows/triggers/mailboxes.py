"""New mail. Each such trigger has a thread, whose server tells it when something has come."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from crew.base import clock
from crew.base.backoff import backoff
from crew.base.errors import CrewError, ToolError, Unavailable
from crew.base.files import digest
from crew.base.secrets import variable
from crew.config.accounts import MailAccount
from crew.config.settings import config, owners_language
from crew.db.connection import database, transaction
from crew.db.tables import Call
from crew.office.mail import mailbox as imap
from crew.office.mail import searching, seen
from crew.schedules.tables import Schedule
from workflows.office.mail_tools import source_of
from workflows.seams import engine
from workflows.triggers import events

log = logging.getLogger(__name__)

LOOK_SECONDS = 60  # However silent the server is.
REFUSED_SECONDS = 900  # Each try of a wrong password counts towards a lock-out.
FIRST_LOOK_SECONDS = 3
MOST_IN_A_LOOK = 50


@dataclass
class _Listener:
    settings: object
    stopping: threading.Event = field(default_factory=threading.Event)
    has_looked: threading.Event = field(default_factory=threading.Event)


def _listeners() -> dict[int, _Listener]:
    return {}


def listen_for(wanted: list[Schedule]) -> None:
    """Starts and stops threads, so that just these have one."""
    running = engine().state(_listeners)
    settings = {each.id: _settings_of(each) for each in wanted}
    for schedule_id in [each for each in running if running[each].settings != settings.get(each)]:
        running.pop(schedule_id).stopping.set()
    for schedule in (each for each in wanted if each.id not in running):
        listener = running[schedule.id] = _Listener(settings[schedule.id])
        threading.Thread(
            target=_listen, args=(schedule, listener), name="mail", daemon=True
        ).start()
        if not schedule.cursor:  # What comes once Crew is ready is then sure to count as new.
            listener.has_looked.wait(FIRST_LOOK_SECONDS)


def _settings_of(schedule: Schedule) -> object:
    account = config().mail[schedule.spec["mail"]["account"]]
    return schedule.spec["mail"], account, account.password_env and variable(account.password_env)


def _listen(schedule: Schedule, listener: _Listener) -> None:
    failures, delay = 0, 0.0
    while not listener.stopping.wait(delay):
        try:
            with owners_language():
                account = config().mail[schedule.spec["mail"]["account"]]
                with imap.opened(account) as mailbox:
                    while not listener.stopping.is_set():
                        has_more = look(schedule.id, mailbox, account)
                        if failures or not listener.has_looked.is_set():
                            events.report(schedule, None)
                        listener.has_looked.set()
                        failures = 0
                        if not has_more:
                            _await_news(mailbox, listener.stopping)
        except Exception as error:
            failures += 1
            is_lasting = isinstance(error, ToolError) and not isinstance(error, Unavailable)
            delay = REFUSED_SECONDS if is_lasting else backoff(failures)
            if not isinstance(error, ToolError | CrewError):
                log.exception("Looking for new mail failed, and will be tried again")
            elif is_lasting or failures > 1:  # A connection that has lasted may simply end.
                with suppress(CrewError), owners_language():
                    events.report(schedule, str(error), is_lasting)
        finally:
            listener.has_looked.set()
            database.close()


def _await_news(mailbox: imap.Mailbox, stopping: threading.Event) -> None:
    if not mailbox.client.has_capability("IDLE"):
        stopping.wait(LOOK_SECONDS)
        return
    if any(b"EXISTS" in each for each in mailbox.client.noop()[1]):  # It came during the look.
        return
    mailbox.client.idle()
    end = time.monotonic() + LOOK_SECONDS
    while not stopping.is_set() and (began := time.monotonic()) < end:
        # A connection that has closed gives nothing too, but at once.
        if mailbox.client.idle_check(1) or time.monotonic() - began < 0.5:
            break
    mailbox.client.idle_done()


def look(schedule_id: int, mailbox: imap.Mailbox, account: MailAccount) -> bool:
    """Adds an event for each new message that matches. Returns whether more are left."""
    schedule = Schedule.load(schedule_id)
    wanted, cursor, now = schedule.spec.get("mail"), schedule.cursor, clock.now()
    if not wanted or schedule.paused or schedule.deleted:
        return False
    query = searching.Query.read(wanted["query"])
    mailbox.select(mailbox.named(query.folder) if query.folder else "INBOX")
    place = digest([account.address, mailbox.folder])
    last = max(mailbox.client.search(["UID", "*"]), default=0)
    is_continued = (cursor.get("place"), cursor.get("validity")) == (place, mailbox.validity)
    after, since = (
        (cursor["uid"], cursor["since"]) if is_continued else (0, _since(schedule, place))
    )
    if is_continued and last <= after:
        return False
    day = ["SINCE", datetime.fromtimestamp(since - 86400, UTC).date()] if since else []
    matching = mailbox.search([*query.keys, *day, "UID", f"{after + 1}:*"])
    uids = sorted(uid for uid in matching if after < uid <= last)
    taken = uids[: min(MOST_IN_A_LOOK, events.room_in(schedule))]
    found = mailbox.summaries(taken, imap.PREVIEW_BYTES)
    new = [each for each in found if each.arrived_at > since and not _is_crews_own(each, account)]
    is_whole = len(taken) == len(uids)
    reached = (
        {"uid": last, "since": 0} if is_whole else {"uid": max([after, *taken]), "since": since}
    )
    with transaction():
        for ref, each in zip(seen.remember(wanted["account"], new), new, strict=True):
            event: dict[str, Any] = {"id": ref} | searching.as_listed(each, account.address)
            key = imap.fingerprint(each.letter)
            events.add(schedule, key, event, {source_of(wanted["account"]): ""})
        where = {"place": place, "validity": mailbox.validity, "at": now}
        Schedule.load(schedule.id).change(cursor=where | reached)
    return bool(taken) and not is_whole


def _since(schedule: Schedule, place: str) -> float:
    """With no numbers to go by, as at first or once the folder is numbered afresh, time tells."""
    if schedule.cursor.get("place") == place:
        return float(max(schedule.cursor["at"] - 1, schedule.created_at))
    return clock.now() if schedule.cursor else schedule.created_at


def _is_crews_own(message: imap.Summary, account: MailAccount) -> bool:
    """Or a job that writes to its own mailbox would never end."""
    key, _, domain = message.letter.header("Message-ID").strip("<> ").partition("@")
    could_be = len(key) == 24 and domain == account.address.partition("@")[2]
    return could_be and Call.select().where(Call.key == key).exists()
