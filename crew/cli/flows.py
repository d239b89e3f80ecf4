"""crew flow"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from crew import agents
from crew.base.errors import BadInput, CrewError
from crew.base.files import read_text
from crew.cli.follow import Follower
from crew.cli.terminal import json_option, say, say_json, say_table, warn
from crew.config.settings import config
from crew.db.tables import Run
from crew.flows import library
from crew.text import money
from workflows.flows import resuming, starting, views
from workflows.server import process
from workflows.views import View

output_option = click.option(
    "--output", metavar="PATH", help="The file to publish or, if it publishes none, its folder."
)
agent_option = click.option(
    "--agent", default=agents.MASTER, help="Who runs it. By default, master."
)
wait_option = click.option("--wait", is_flag=True, help="Wait for approvals instead of exiting.")


@click.group()
def flow() -> None:
    """Run fixed team procedures."""


@flow.command("list")
@json_option
def list_flows(as_json: bool) -> None:
    """List the flows and their inputs."""
    process.open_home()
    listed = views.list_flows()
    if as_json:
        say_json({"flows": listed})
        return
    for each in listed:
        say(f"{each['name']}: {each['problem'] or each['description']}")
        for key, given in each.get("inputs", {}).items():
            value = "|".join(given["choices"]) or given["type"].upper()
            need = " Required." if given["default"] is None else ""
            say(f"  {key}={value}  {given['instruction']}{need}")


@flow.command()
@click.argument("name")
@click.option("--input", "inputs", metavar="KEY=VALUE", multiple=True, help="Repeat it for each.")
@output_option
@agent_option
@click.option("--autonomous", is_flag=True, default=None, help="Run its commands without asking.")
@wait_option
@json_option
def run(
    name: str,
    inputs: tuple[str, ...],
    output: str | None,
    agent: str,
    autonomous: bool | None,
    wait: bool,
    as_json: bool,
) -> None:
    """Run a flow, with its progress on stderr."""
    with _errors_as(as_json):
        ordered = starting.order(
            library.load(name), agents.agent(agent), _pairs(inputs), output, _from_here
        )
        _finish(_follow(starting.start_flow(ordered, autonomous), wait, as_json), as_json)


@flow.command()
@click.argument("run")
@click.option("--artifact", metavar="FILE", help="Your own version of the artifact, as JSON.")
@click.option("--kind", help="Which artifact that is. By default, the one under review.")
@output_option
@click.option("--confirm", is_flag=True, help="Repeat a step whose outcome is unknown.")
@wait_option
@json_option
def resume(
    run: str,
    artifact: str | None,
    kind: str | None,
    output: str | None,
    confirm: bool,
    wait: bool,
    as_json: bool,
) -> None:
    """Go on with a flow: after a kill or an approval, with another attempt, or with your edit."""
    with _errors_as(as_json):
        board, target = resuming.board_of(run), _from_here(output) if output else None
        found = board.run
        if kind and not artifact:
            raise BadInput("--kind names what --artifact holds. Give that too.")
        if artifact and not Path(artifact).is_file():
            raise BadInput(f"There is no file {artifact}.")
        if artifact:
            resuming.edit(
                found.ref, read_text(Path(artifact)), kind, output=target, confirm=confirm
            )
        elif (
            found.has_stopped
            or resuming.is_unpublished(board)
            or (target and str(target) != board.flow.output)
        ):
            resuming.resume(found.ref, output=target, confirm=confirm)
        _finish(_follow(found, wait, as_json, skip_past=True), as_json)


@flow.command()
@click.argument("run")
@click.option("--artifact", "kind", metavar="KIND", help="Print only this artifact, to edit it.")
@json_option
def show(run: str, kind: str | None, as_json: bool) -> None:
    """Show how a flow stands, and its events."""
    process.open_home()
    view = views.flow_view(resuming.board_of(run).run.id)
    if kind and not view["result"].get(kind):
        made = ", ".join(name for name, data in view["result"].items() if data) or "none"
        raise BadInput(f"{view['run_id']} has no artifact '{kind}'. It has: {made}.")
    if kind or as_json:
        say_json(view["result"][kind] if kind else view)
        return
    rows = [[str(e["sequence"]), e["type"], e["role"] or "", e["text"]] for e in view["events"]]
    say_table(["#", "Event", "Role", "Detail"], rows)
    say(f"\n{view['run_id']} {view['flow']}: {view['stage']}. {view['why'] or ''}".rstrip())


@flow.command()
@click.argument("name")
@agent_option
@json_option
def trial(name: str, agent: str, as_json: bool) -> None:
    """Run a flow's fixed trials on your model, and report the pass rate and the cost."""
    with _errors_as(as_json):
        found, results = library.load(name), []
        if not found.definition.trials:
            raise BadInput(f"{name} has no `trials`. Add some to {found.path}.")
        for each in found.definition.trials:
            ordered = starting.order(found, agents.agent(agent), each.inputs)
            view = _follow(starting.start_flow(ordered), wait=False, as_json=as_json)
            kept = {key: view[key] for key in ("run_id", "stage", "attempt", "cost_usd", "why")}
            results.append(kept | {"inputs": each.inputs, "passed": view["stage"] == each.expect})
            if view["stage"] in ("cancelled", "error"):  # The others would fare no better.
                _finish(view, as_json)
    _report(results, as_json)


def _report(results: list[View], as_json: bool) -> None:
    passed = sum(each["passed"] for each in results)
    costs = [each["cost_usd"] for each in results]
    cost = None if None in costs else round(sum(costs), 10)
    if as_json:
        say_json({"trials": results, "pass_rate": passed / len(results), "cost_usd": cost})
    else:
        rows = [
            [r["run_id"], r["stage"], str(r["attempt"]), money(r["cost_usd"]), _inputs_of(r)]
            for r in results
        ]
        say_table(["Run", "Stage", "Attempt", "Cost", "Inputs"], rows)
        say(f"\n{passed} of {len(results)} passed. Cost: {money(cost)}.")
    sys.exit(0 if passed == len(results) else 1)


def _inputs_of(result: View) -> str:
    return ", ".join(f"{key}={value}" for key, value in result["inputs"].items())


@contextmanager
def _errors_as(as_json: bool) -> Iterator[None]:
    """Opens the home. A program that asked for JSON gets its errors as JSON too."""
    try:
        process.open_home()
        config()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinding is a clean stop.
        yield
    except CrewError as error:
        if not as_json:
            raise
        warn(f"Error: {error}")
        say_json({"run_id": None, "stage": "error", "error": str(error)})
        sys.exit(2)


def _pairs(inputs: tuple[str, ...]) -> dict[str, str]:
    given: dict[str, Any] = {}
    for key, equals, value in (each.partition("=") for each in inputs):
        if not equals or key.strip() in given:
            raise BadInput(f"Give each input once, as --input KEY=VALUE. Check '{key[:40]}'.")
        given[key.strip()] = value
    return given


def _from_here(path: str) -> Path:
    return Path(path).expanduser().resolve()


def _follow(run: Run, wait: bool, as_json: bool, skip_past: bool = False) -> View:
    follower = Follower(run, "flow", stream=False)
    if skip_past:
        follower.skip_what_is_past()
    follower.follow(prompt=sys.stdin.isatty() and not as_json, wait=wait)
    return views.flow_view(run.id)


def _finish(view: View, as_json: bool) -> None:
    stage, ref = view["stage"], view["run_id"]
    if as_json:
        say_json(view)
    elif stage in views.SUCCESSES:
        say((Run.named(ref).reply or "").rstrip())
    if stage == "awaiting_approval":
        decide = f"`crew approve {view['approval_id']}`, then `crew flow resume {ref}`"
        warn(f"Run {ref} is at awaiting_approval. To go on: {decide}.")
    elif stage == "ready_to_publish":
        warn(f"{view['error'] or ''} `crew flow resume {ref} --output FILE` publishes it.".strip())
    elif stage not in views.SUCCESSES:
        warn(f"Run {ref}: {view['why']}")
    sys.exit(2 if stage == "error" or view["error"] else 0 if stage in views.SUCCESSES else 1)
