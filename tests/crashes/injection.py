"""Runs inside the server under test, and kills it at one commit or outside effect.

A point has a name such as `commit tool_call 3`: the third commit of a tool_call step. Threads
interleave differently in each run, so one count over all points would not hit the same one twice.
"""

import itertools
import json
import os
import signal
import smtplib
import threading
from collections import Counter
from pathlib import Path

from crew.base import files
from crew.changes import applying
from crew.db import upgrading
from crew.db.connection import database
from crew.kits import hook_calls
from crew.memory import notes
from crew.models import client
from crew.office.calendars.dav import Server
from crew.office.mail.mailbox import Mailbox
from crew.shell.commands import Command
from crew.telegram.bot import Bot
from crew.tools.base import Tool
from tasks import steps
from tasks.table import Step
from workflows.mcp.tools import McpTool

_thread = threading.local()


def install(orders):
    """`orders` has the file that lists the points passed, the one to die at, and any sabotage."""
    orders, counts, counting = json.loads(orders), Counter(), threading.Lock()

    def watch(owner, name, label):
        real = getattr(owner, name)

        def watched(*args, **options):
            if not (kind := label(*args)):
                return real(*args, **options)
            with counting, Path(orders["log"]).open("a") as log:
                counts[kind] += 1
                print(point := f"{kind} {counts[kind]}", file=log)
            die_if(["before", point])
            try:
                return real(*args, **options)
            finally:  # A refused call has an after too.
                die_if(["after", point])

        setattr(owner, name, watched)

    def die_if(moment):
        if moment == orders.get("die"):
            os.kill(os.getpid(), signal.SIGKILL)

    if "statement" in orders:
        _die_in_upgrade(orders["statement"])
        return
    _note_the_committing_step()
    watch(database, "commit", lambda: f"commit {getattr(_thread, 'kind', None) or _role()}")
    watch(client, "complete", lambda *_: "effect model")
    watch(Tool, "invoke", lambda tool, *_: not tool.read_only and f"effect {tool.name}")
    watch(McpTool, "invoke", lambda *_: "effect mcp")
    watch(Command, "start", lambda *_: "effect command")
    watch(hook_calls, "_run", lambda *_: "effect hook")
    watch(files, "_write", lambda *_: "effect file")
    for act in ("_clear", "_put"):
        watch(applying, act, lambda *_, act=act: f"effect changes.{act}")
    watch(notes, "append_to_file", lambda *_: "effect note")
    for method in ("send", "edit", "send_file", "answer_press"):
        watch(Bot, method, lambda *_, method=method: f"effect telegram.{method}")
    watch(smtplib.SMTP, "data", lambda *_: "effect smtp")
    watch(Server, "_put", lambda *_: "effect caldav")
    for act in ("add_once", "move"):
        watch(Mailbox, act, lambda *_, act=act: f"effect imap.{act}")
    if orders.get("sabotage") == "claim check":
        Step.still_holds = lambda claimed, row: True
    if orders.get("sabotage") == "cut check":
        Step.was_cut = False


def _die_in_upgrade(number):
    """Just before that statement of the upgrade, counted from 1."""
    real, numbers = upgrading._connect, itertools.count(1)

    def connect(path):
        connection = real(path)
        connection.set_trace_callback(
            lambda sql: next(numbers) == number and os.kill(os.getpid(), signal.SIGKILL)
        )
        return connection

    upgrading._connect = connect


def _note_the_committing_step():
    real = steps._commit

    def commit(claimed, *rest):
        _thread.kind = claimed.kind
        try:
            real(claimed, *rest)
        finally:
            _thread.kind = None

    steps._commit = commit


def _role():
    """Outside a step's commit: a claim, a Telegram poll, a command's end, a request or start-up."""
    name = threading.current_thread().name
    known = {"worker": "claim", "CP Server": "request", "MainThread": "start-up"}
    return next((role for start, role in known.items() if name.startswith(start)), name)
