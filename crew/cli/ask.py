"""crew ask and crew chat"""

import re
import signal
import sys
from contextlib import suppress

import click

from crew import agents
from crew.base import clock
from crew.base.errors import BadInput, ConfigError, CrewError
from crew.base.files import decode
from crew.cli import session
from crew.cli.follow import Follower
from crew.cli.terminal import json_option, read_message, say, say_json, warn
from crew.config.settings import config
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Run
from crew.kits.commands import expanded, help_lines
from crew.models.routes import NO_ROUTES
from workflows import views
from workflows.jobs import background
from workflows.runs import approvals
from workflows.runs.explain import acting_step, explain_ending
from workflows.runs.queries import holder_of
from workflows.runs.starting import LONGEST_MESSAGE, start_turn
from workflows.schedules.views import is_any_due_in
from workflows.server import process
from workflows.turn import controls
from workflows.views import chats

agent_option = click.option("--agent", help="Whom to ask. By default, master.")
conversation_option = click.option("--conversation", help="Continue this one, such as c3.")
autonomous_option = click.option(
    "--autonomous/--no-autonomous", default=None, help="Whether tools run without asking."
)
CHAT_HELP = (
    "/new starts afresh, /continue goes on after a halt or failure, /quit leaves. "
    "Ctrl-C stops a turn."
)


@click.command()
@click.argument("text")
@agent_option
@conversation_option
@autonomous_option
@click.option(
    "--wait", is_flag=True, help="With no terminal, wait for approvals instead of exiting."
)
@json_option
def ask(
    text: str,
    agent: str | None,
    conversation: str | None,
    autonomous: bool | None,
    wait: bool,
    as_json: bool,
) -> None:
    """Run one turn and print the reply. With - as TEXT, read it from standard input."""
    _prepare(agent, conversation)
    if text == "-":
        text = _piped_text()
    _finish_earlier_turn(conversation, "ask", prompt=sys.stdin.isatty())
    run = start_turn(text, agent_id=agent, conversation_ref=conversation, autonomous=autonomous)
    run = Follower(run, "ask", stream=False).follow(prompt=sys.stdin.isatty(), wait=wait)
    if as_json:
        say_json(views.run_view(run))
    elif run.status == RunStatus.DONE:
        say(run.reply or "")
    _explain_unless_done(run)
    _warn_of_work_left(run)
    sys.exit(0 if run.status == RunStatus.DONE else 1)


@click.command()
@agent_option
@conversation_option
@autonomous_option
def chat(agent: str | None, conversation: str | None, autonomous: bool | None) -> None:
    """Chat in the terminal, with approvals at the prompt."""
    partner = _prepare(agent, conversation)
    warn(f"Chatting with {partner.name}. {CHAT_HELP}", dim=True)
    run = _finish_earlier_turn(conversation, "chat", prompt=True)
    seen = clock.now()
    with suppress(EOFError, KeyboardInterrupt):
        while (line := read_message()) not in ("/quit", "/exit"):
            seen = _show_news(conversation, seen)
            try:
                if line == "/new":
                    conversation = run = None
                elif line == "/continue":
                    run = _continue(run)
                elif line and re.fullmatch(r"/[\w-]*", line) and not expanded(partner, line):
                    warn("\n".join([CHAT_HELP, *help_lines(partner)]))
                elif line:
                    _finish_earlier_turn(conversation, "chat", prompt=True)
                    seen = clock.now()
                    run = start_turn(
                        line, agent_id=agent, conversation_ref=conversation, autonomous=autonomous
                    )
                    conversation = Conversation.ref_of(run.conversation_id)
                    run = Follower(run, "chat", stream=True).follow(prompt=True)
                    _explain_in_chat(run)
                    _warn_of_work_left(run)
            except CrewError as error:
                warn(f"Error: {error}")
    sys.exit(0 if run is None or run.status == RunStatus.DONE else 1)


def _prepare(agent_id: str | None, conversation: str | None) -> agents.Agent:
    process.open_home()
    config()
    agent_id = Conversation.named(conversation).agent if conversation else agent_id
    agent = agents.agent(agent_id or agents.MASTER)
    if not agent.settings.routes:
        raise ConfigError(NO_ROUTES)
    # Unwinding is a clean stop: the turn stays as it is, for `crew serve` to finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    return agent


def _finish_earlier_turn(conversation: str | None, command: str, prompt: bool) -> Run | None:
    run = holder_of(Conversation.id_in(conversation)) if conversation else None
    if run is None or run.parent_id:
        return None
    warn(f"Run {run.ref} is unfinished, so that comes first.")
    follower = Follower(run, command, stream=command == "chat")
    follower.skip_what_is_past()
    return follower.follow(prompt)


def _show_news(conversation: str | None, since: float) -> float:
    """Prints what jobs, reminders and woken turns have said while the prompt was waiting."""
    now = clock.now()
    here = Conversation.id_in(conversation) if conversation else 0
    for message in chats.news_in(here, since):
        if message.text:
            say(f"Meanwhile: {message.text}")
    for job in background.at_work_for(here):
        if approvals.asked_under(job):
            warn(f"The job {job.ref} waits for you. `crew approvals` shows what for.")
        elif (step := acting_step(job)) and step.is_blocked:
            warn(f"The job {job.ref}: {step.error} `crew retry {job.ref}` tries again.")
    return now


def _warn_of_work_left(run: Run) -> None:
    scheduled = is_any_due_in(run.conversation_id)
    if (scheduled or any(not job.ended for job in run.children())) and not session.server_url():
        warn("No server is running. Schedules and background jobs go on when `crew serve` starts.")


def _continue(run: Run | None) -> Run | None:
    if run is None or not run.has_stopped:
        warn("The last turn neither halted nor failed, so there is nothing to continue.")
        return run
    follower = Follower(run, "chat", stream=True)
    follower.skip_what_is_past()
    controls.go_on(run)
    run = follower.follow(prompt=True)
    _explain_in_chat(run)
    return run


def _explain_unless_done(run: Run) -> None:
    if run.status != RunStatus.DONE:
        summary = views.run_summary(run)
        warn(f"Run {run.ref}: {summary['why']}")


def _explain_in_chat(run: Run) -> None:
    if run.has_stopped:
        warn(f"{explain_ending(run).state} /continue goes on from there.")
    else:
        _explain_unless_done(run)


def _piped_text() -> str:
    data = sys.stdin.buffer.read(most := LONGEST_MESSAGE * 4 + 1)
    try:  # What is too long is refused later, and its last character may be half.
        return decode(data, "replace" if len(data) == most else "strict")
    except UnicodeDecodeError:
        raise BadInput("The input is not UTF-8. Convert it, as with `iconv -f cp1252`.") from None
