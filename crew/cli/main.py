"""The command group, and how errors become exit codes."""

import io
import logging
import os
import sys

import click

from crew.admin.service import UNDER_LAUNCHD
from crew.base.errors import BadInput, CrewError
from crew.base.home import home
from crew.base.secrets import RedactingFormatter
from crew.base.version import VERSION
from crew.cli import (
    agent,
    ask,
    changes,
    chat,
    chats,
    check,
    connect,
    controls,
    demo,
    evals,
    flows,
    init,
    inspect,
    jobs,
    marks,
    mcp,
    memory,
    operate,
    scripts,
    serve,
    service,
    tokens,
)
from crew.cli.terminal import warn
from crew.db.connection import lacks_space
from workflows.server import process


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="crew")
def crew() -> None:
    """A few AI assistants that work for you, and finish what they start.

    Everything lives in $CREW_HOME, by default ~/.crew. New here? Try `crew demo`.
    """


for command in (
    *(serve.serve, init.init, connect.connect, check.check, demo.demo, ask.ask, chat.chat),
    *(inspect.runs, inspect.show, inspect.queue, inspect.approvals),
    *(controls.retry, controls.resume, controls.cancel, controls.approve, controls.deny),
    *(changes.changes, changes.undo, changes.redo, marks.marks),
    *(chats.chats, evals.evaluate, scripts.script, scripts.signal, tokens.token, mcp.mcp),
    *(agent.agent, operate.backup, operate.restore, operate.prune),
    *(jobs.schedule, jobs.jobs, controls.steer, flows.flow, memory.memory, service.service),
):
    crew.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s", "%F %T"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    process.load()
    try:
        crew(prog_name="crew")
    except CrewError as error:
        warn(f"Error: {error}")
        bad_input = 0 if os.environ.get(UNDER_LAUNCHD) else 2
        sys.exit(bad_input if isinstance(error, BadInput) else 1)
    except OSError as error:
        where = error.filename or home.root
        fix = "Free some space" if lacks_space(error) else "Check the permissions"
        warn(f"Error: {error.strerror or error}. {fix} at {where}.")
        sys.exit(1)
