"""What crew ask and crew chat share: their options, and starting a turn with those."""

import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from crew import agents
from crew.base.errors import ConfigError
from crew.cli import session
from crew.cli.follow import Follower
from crew.cli.terminal import warn
from crew.config.settings import config
from crew.db.enums import RunStatus
from crew.db.tables import Conversation, Run
from crew.models.routes import no_routes
from crew.workspace import attachments, with_file_lines
from workflows import views
from workflows.runs import choices
from workflows.runs.queries import holder_of
from workflows.runs.starting import start_turn
from workflows.schedules.views import is_any_due_in
from workflows.server import process

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--agent", help="Whom to ask. By default, master."),
    click.option("--conversation", help="Continue this one, such as c3."),
    click.option(
        "--autonomous/--no-autonomous", default=None, help="Whether tools run without asking."
    ),
    click.option("--folder", metavar="DIR", help="Work in this folder, such as a repository."),
    click.option(
        "--file", "files", metavar="FILE", multiple=True, help="Attach a file. May be repeated."
    ),
    click.option("--model", metavar="ROUTE", help="Use only this route, as provider:model."),
)


def turn_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass
class Talk:
    """The options, as they stand for the next message."""

    agent: str | None
    conversation: str | None
    autonomous: bool | None
    folder: str | None
    files: Sequence[str]
    model: str | None

    def prepare(self) -> agents.Agent:
        """Refuses a bad option before anything has been typed or stored."""
        process.open_home()
        config()
        held = self.held
        partner = agents.agent((held.agent if held else self.agent) or agents.MASTER)
        self.agent = self.agent or partner.id
        if self.folder is not None:
            self.folder = choices.folder_named(partner, self.folder)
        route = choices.route_named(partner, self.model) if self.model else held and held.route
        if not (route or partner.settings.routes):
            raise ConfigError(no_routes())
        for file in self.files:
            attachments.require_attachable(Path(file))
        # Unwinding is a clean stop: the turn stays as it is, for `crew serve` to finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        return partner

    @property
    def held(self) -> Conversation | None:
        return Conversation.named(self.conversation) if self.conversation else None

    def start(self, text: str) -> Run:
        if self.files:
            folder = self.folder or (held.folder if (held := self.held) else None)
            partner = agents.agent(self.agent or agents.MASTER).working_in(folder)
            text = with_file_lines(text, [attachments.attach(partner, Path(f)) for f in self.files])
        run = start_turn(
            text,
            agent_id=self.agent,
            conversation_ref=self.conversation,
            autonomous=self.autonomous,
            folder=self.folder,
            route=self.model,
        )
        self.conversation, self.files = Conversation.ref_of(run.conversation_id), ()
        return run

    def finish_earlier_turn(self, command: str, prompt: bool) -> Run | None:
        run = holder_of(held.id) if (held := self.held) else None
        if run is None or run.parent_id:
            return None
        warn(f"Run {run.ref} is unfinished, so that comes first.")
        follower = Follower(run, command, stream=command == "chat")
        follower.skip_what_is_past()
        return follower.follow(prompt)


def warn_of_work_left(run: Run) -> None:
    scheduled = is_any_due_in(run.conversation_id)
    if (scheduled or any(not job.ended for job in run.children())) and not session.server_url():
        warn("No server is running. Schedules and background jobs go on when `crew serve` starts.")


def explain_unless_done(run: Run) -> None:
    if run.status != RunStatus.DONE:
        warn(f"Run {run.ref}: {views.run_summary(run)['why']}")
