"""Slash commands. Each acts in the update's commit, with no model call, and returns its reply."""

import math
import re
from collections.abc import Callable
from functools import partial

from crew import agents, schedules
from crew.base.errors import BadInput
from crew.config.settings import local_time
from crew.db.enums import RunStatus
from crew.db.tables import Run, StandingGrant
from crew.kits.commands import expanded, help_lines, key_of
from crew.marks import store as marks
from crew.marks.wording import notice
from crew.schedules.tables import Schedule
from crew.telegram.tables import TelegramBot
from crew.text import money, status_word, t
from tasks import control
from tasks.table import Cause, Step, StepStatus
from workflows.runs import approvals, choices, lifecycle, limits
from workflows.runs.explain import explain_ending, explain_run, explain_step
from workflows.runs.naming import calls_in_words
from workflows.runs.queries import holder_of, last_run_in
from workflows.runs.starting import set_autonomous
from workflows.seams import kind_of_step
from workflows.telegram import changes, decisions, memory, scripts
from workflows.telegram.chats import Heard
from workflows.telegram.sending import SCOPE
from workflows.turn import controls
from workflows.views import costs, listings
from workflows.views.approvals import name_of_grant

STEPS_LISTED = 10
SCHEDULES_LISTED = 30
_COMMAND = re.compile(r"/([A-Za-z0-9_]{1,32})(?:@(\w+))?[.!]?(?:\s+(.*))?", re.DOTALL)


def menu() -> dict[str, str]:
    return {
        "new": t("Start a new conversation"),
        "stop": t("Stop the turn, and drop queued messages"),
        "steer": t("Add words to the running turn"),
        "status": t("Say what this chat waits for"),
        "queue": t("List all unfinished work"),
        "approve": t("Allow the waiting call; add “always” to keep allowing it"),
        "deny": t("Refuse the waiting call; add a reason if you like"),
        "wake": t("Wake this chat's sleeping turns"),
        "changes": t("Show what the last turn did to files"),
        "undo": t("Take those changes back"),
        "redo": t("Bring back what was undone"),
        "regenerate": t("Answer the last message again"),
        "model": t("Choose the model of this chat"),
        "memory": t("Decide on changes to memory, or consolidate it"),
        "schedules": t("List the schedules and reminders"),
        "script": t("Start a saved script: /script NAME name=value"),
        "signal": t("Send a script a signal: /signal NAME text"),
        "cost": t("Show what has been spent"),
        "agents": t("List the agents"),
        "agent": t("Talk to another agent: /agent NAME"),
        "auto": t("Let tools run without asking: /auto on or /auto off"),
        "help": t("List these commands"),
    }


def is_command(text: str) -> bool:
    return bool(_COMMAND.fullmatch(text.strip()))


def is_interjection(text: str) -> bool:
    """A command on its own, such as /stop. The end of a paste must not pass for an approval."""
    return text.strip().lower() in {f"/{name}" for name in _COMMANDS.keys() - {"approve"}}


def run(heard: Heard) -> str | None:
    [(name, addressee, words)] = _COMMAND.findall(heard.message.text.strip())
    bot = TelegramBot.with_id(heard.row.bot)
    if addressee and bot and addressee.lower() != bot.username.lower():
        return None  # It is for another bot in the group.
    if command := _COMMANDS.get(name.lower()):
        return command(heard, words)
    if expanded(agents.agent(heard.conversation.agent), heard.message.text):
        started = heard.start_turn(heard.message.text)
        return decisions.reminder(heard) if started.status == RunStatus.QUEUED else None
    if command := _UNLESS_A_KITS.get(name.lower()):
        return command(heard, words)
    return t("There is no command /{name}, so nothing was done. /help lists them.", name=name)


def _help(heard: Heard, words: str) -> str:
    lines = (f"/{name} – {about}" for name, about in menu().items())
    own = help_lines(agents.agent(_agent_of(heard)), key_of)
    return "\n".join([t("Write to me, or send a photo, a file or a voice note."), "", *lines, *own])


def _agent_of(heard: Heard) -> str:
    agent_id = heard.conversation.agent if heard.chat.conversation_id else agents.MASTER
    return agent_id if agent_id in agents.agent_ids() else agents.MASTER


def _new(heard: Heard, words: str) -> str:
    heard.talk_to(_agent_of(heard), afresh=True)
    still = f" {t('Earlier work goes on; /stop ends it.')}" if heard.open_runs() else ""
    if words:
        heard.start_turn(words)
    return t("A new conversation with {agent}.", agent=heard.conversation.agent) + still


def _stop(heard: Heard, words: str) -> str | None:
    if re.fullmatch(r"[Rr][0-9]+", words):
        stopped = controls.cancel(words)
        return f"{stopped.ref}: {status_word(stopped.status)}."
    unfinished = heard.open_runs()
    for each in reversed(unfinished):  # Last first, so that no queued turn starts in between.
        controls.cancel(each.ref)
    dropped = sum(each.status == RunStatus.QUEUED for each in unfinished)
    lines = [t("Queued messages dropped: {n}.", n=dropped)] if dropped else []
    return "\n".join(lines + _jobs(heard)) or (None if unfinished else t("Nothing is running."))


@calls_in_words()
def _jobs(heard: Heard) -> list[str]:
    return [
        t(
            "In the background: {name}. {state} /stop {id} ends it.",
            name=job.title,
            state=explain_run(job).state,
            id=job.ref,
        )
        for job in heard.jobs()[:STEPS_LISTED]
    ]


def _wake(heard: Heard, words: str) -> str | None:
    steps = (step for each in heard.open_runs() for step in control.unfinished_steps(each.id))
    woken = [
        controls.retry(step.ref)
        for step in steps
        if kind_of_step(step).wakes_early and step.status == StepStatus.WAITING
    ]
    return None if woken else t("Nothing is asleep.")


def _steer(heard: Heard, words: str) -> str | None:
    if not words:
        raise BadInput(t("Write the words after it, as in: /steer use the short version"))
    was_busy = holder_of(heard.conversation.id)
    heard.start_turn(words, if_busy="steer")
    return (
        (decisions.reminder(heard) or t("Joins this turn at its next step")) if was_busy else None
    )


@calls_in_words()
def _status(heard: Heard, words: str) -> str:
    conversation = heard.conversation
    lines = [t("You are talking to {agent}.", agent=conversation.agent), _autonomy(heard)]
    for each in heard.open_runs()[:STEPS_LISTED]:
        lines += [
            f"{each.title}: {explain_step(step).state}"
            for step in control.unfinished_steps(each.id)[:3]
        ]
    lines += _jobs(heard)
    if len(lines) == 2:
        last = last_run_in(conversation.id)
        lines.append((last and explain_ending(last).state) or t("Nothing is running."))
    if sources := marks.distrusted_by(conversation):
        lines.append(notice(sources))
    return "\n".join(lines)


@calls_in_words()
def _queue(heard: Heard, words: str) -> str:
    rows, following = listings.queue_page(False, STEPS_LISTED, None)
    lines = [_entry(step, stuck) for step, stuck in rows if stuck or not _is_passing(step)]
    more = [t("The page lists the rest.")] if following else []
    return "\n\n".join(lines + more) or t("Nothing is in the queue. Every turn has ended.")


def _is_passing(step: Step) -> bool:
    """This very command and its neighbours, which are over before the answer is read."""
    return step.scope == SCOPE and step.cause != Cause.RETRY


def _entry(step: Step, stuck: bool) -> str:
    title = f"{Run.ref_of(step.run_id)} {Run.load(step.run_id).title}" if step.run_id else step.ref
    return f"{title} ({status_word('stuck' if stuck else step.status)})\n{explain_step(step).state}"


def _schedules(heard: Heard, words: str) -> str:
    live = sorted(
        (s for s in schedules.current() if s.is_live), key=lambda s: s.next_at or math.inf
    )
    lines = list(map(_schedule_entry, live[:SCHEDULES_LISTED]))
    more = [t("The page lists the rest.")] if live[SCHEDULES_LISTED:] else []
    return "\n\n".join(lines + more) or t("No schedules yet. Ask for one in your own words.")


def _schedule_entry(schedule: Schedule) -> str:
    due = t("next: {time}", time=local_time(schedule.next_at)) if schedule.next_at else ""
    rule = schedules.in_words(schedules.spec_of(schedule))
    said = " · ".join(filter(None, [rule, status_word("paused") if schedule.paused else due]))
    return f"{schedule.ref} · {schedule.agent} · {schedules.title_of(schedule)}\n{said}"


def _cost(heard: Heard, words: str) -> str:
    cap = limits.cap_today()
    return t(
        "This conversation: {here}. Today: {today}. Daily cap: {cap}.",
        here=money(costs.spent_in(heard.conversation)),
        today=money(costs.spent_today()),
        cap=t("none") if cap is None else money(cap),
    )


def _agents(heard: Heard, words: str) -> str:
    lines = []
    for agent_id in agents.agent_ids():
        agent = agents.readable(agent_id)
        about = agent.settings.description if agent else t("Its files cannot be read.")
        lines.append(f"{agent_id} – {about}" if about else agent_id)
    return "\n".join([*lines, "", menu()["agent"]])


def _agent(heard: Heard, words: str) -> str:
    if not words:
        return _agents(heard, words)
    name, *message = words.split(maxsplit=1)
    # A phone capitalises the first letter by itself.
    agent_id = next((each for each in agents.agent_ids() if each.lower() == name.lower()), name)
    heard.talk_to(agents.agent(agent_id).id, afresh=False)
    if message:
        heard.start_turn(message[0])
    return t("You are talking to {agent}.", agent=agent_id)


def _auto(heard: Heard, words: str) -> str:
    if words.lower() not in ("on", "off"):
        return f"{_autonomy(heard)}\n{menu()['auto']}"
    set_autonomous(heard.conversation, words.lower() == "on")
    for grant in _grants(heard) if words.lower() == "off" else ():
        approvals.revoke(grant.ref)
    return _autonomy(heard)


def _autonomy(heard: Heard) -> str:
    conversation = heard.conversation
    if lifecycle.settings_for(conversation, agents.agent(conversation.agent))["autonomous"]:
        return t("Tools run without asking. Risky commands still ask.")
    if granted := ", ".join(map(name_of_grant, _grants(heard))):
        return t("Always allowed here: {tools}. /auto off takes that back.", tools=granted)
    return t("Tools that change things ask first.")


def _grants(heard: Heard) -> list[StandingGrant]:
    return list(
        StandingGrant.select().where(StandingGrant.conversation_id == heard.conversation.id)
    )


_COMMANDS: dict[str, Callable[[Heard, str], str | None]] = {
    "start": _help,
    "help": _help,
    "new": _new,
    "stop": _stop,
    "steer": _steer,
    "wake": _wake,
    "status": _status,
    "queue": _queue,
    "approve": lambda heard, words: decisions.by_command(heard, "approve", words),
    "deny": lambda heard, words: decisions.by_command(heard, "deny", words),
    "memory": memory.command,
    "cost": _cost,
    "agents": _agents,
    "agent": _agent,
    "auto": _auto,
}
# A kit's command of the same name comes before these.
_UNLESS_A_KITS: dict[str, Callable[[Heard, str], str | None]] = {
    **{name: partial(changes.command, name) for name in ("changes", "undo", "redo")},
    "schedules": _schedules,
    "script": scripts.start,
    "signal": scripts.signal,
    "regenerate": changes.regenerate,
    "model": lambda heard, words: choices.choose_model(heard.conversation, words),
}
