"""The demo's story, told through the same API that any client uses."""

import sys
import time
from collections.abc import Callable
from typing import Any

import click
import httpx

from crew.base.errors import CrewError
from crew.cli.demo.scratch import ScratchServer, scratch_server
from crew.cli.terminal import approval_text, say, say_table
from crew.text import language, t

PATIENCE_SECONDS = 60


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Approve the demo's command without asking.")
@click.option("--language", "spoken", default="en", hidden=True)  # The page gives its own.
def demo(yes: bool, spoken: str) -> None:
    """Watch a job survive kill -9, offline, in a scratch home."""
    language.set(spoken)
    say(t("The model here is a script, not an AI. The queue, the tools and the gate are real."))
    with scratch_server() as server:
        _tour(server, ask=not yes and sys.stdin.isatty())
    say("\n" + t("The scratch home is gone, and yours was not touched. Next: `crew init`."))


def _tour(server: ScratchServer, ask: bool) -> None:
    def api(path: str, **body: str) -> Any:
        headers = {"Authorization": f"Bearer {server.token}"}
        method = "POST" if body else "GET"
        url = f"{server.url}/api/{path}"
        return httpx.request(
            method, url, json=body or None, headers=headers, trust_env=False
        ).json()

    def restart() -> None:
        server.kill()
        say("   " + t("Killed with SIGKILL. Started again as pid {pid}.", pid=server.start()))

    _heading(t("1. A server starts (pid {pid}), and master is given a job.", pid=server.start()))
    run_id = api("inbound", text="Have the worker add a line to its log.")["run_id"]
    [approval] = _until(lambda: api("approvals")["approvals"])

    _heading(t("2. Master delegates. The worker wants to run a command, so the turn stops."))
    for step in api("queue")["steps"]:
        say(f"   {step['run_id']}: {step['why'].partition(' `')[0]}")

    _heading(t("3. The server dies while the job waits. The approval is still there afterwards."))
    restart()
    say(approval_text(api("approvals")["approvals"][0]))
    approved = click.confirm("Allow it?", default=True) if ask else True
    if not ask:
        say(t("Approved for you, as this demo runs unattended."))
    api(f"approvals/{approval['id']}", decision="approve" if approved else "deny")

    log = server.root / "agents/worker/workspace/log.txt"
    if approved:
        _until(log.exists)
        _heading(t("4. The server dies again, this time while the command is running."))
        restart()

    _until(lambda: api(f"runs/{run_id}")["ended_at"])
    run = api(f"runs/{run_id}")
    _heading(t("The job ended with no further input."))
    turns = [run, *(api(f"runs/{child}") for child in run["children"])]
    steps = sorted(
        ((s, turn) for turn in turns for s in turn["steps"]), key=lambda p: int(p[0]["id"][1:])
    )
    rows = [
        [s["id"], turn["agent"], s["kind"], s["status"], s.get("tool", "")] for s, turn in steps
    ]
    say_table(["Step", "Agent", "Kind", "Status", "Tool"], rows)
    times = len(log.read_text().splitlines()) if log.exists() else 0
    say(f"\nmaster: {run['reply']}\n" + t("Times the command ran: {times}.", times=times))
    if run["status"] != "done" or times != approved:
        raise CrewError(f"The demo did not end as it should: the run is {run['status']}.")


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _until(probe: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise CrewError(f"The demo made no progress for {PATIENCE_SECONDS} s. Run it again.")
        time.sleep(0.05)
    return found
