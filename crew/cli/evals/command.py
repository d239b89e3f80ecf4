"""The command, and its table."""

import json
import os
import subprocess
import tempfile
from typing import Any

import click

from crew import agents
from crew.base.errors import BadInput, ConfigError, suggest
from crew.base.files import decode
from crew.base.home import home
from crew.base.isolation import PYTHON, PYTHON_ENV
from crew.base.secrets import redact
from crew.cli.terminal import json_option, say_json, say_table, warn
from crew.config.settings import config
from crew.evals.library import Task, all_tasks
from crew.models.routes import endpoint, lacks_price, no_routes, price_warning
from crew.shell import sandbox
from crew.text import money
from workflows.runs import choices

MOST_STEPS = 15
_PASSED_ON = ("PATH", "LANG", "LC_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY")
_OUTCOMES = {True: "pass", False: "FAIL", None: "not graded"}
Result = dict[str, Any]


@click.command("eval")
@click.option(
    "--model",
    "routes",
    metavar="ROUTE",
    multiple=True,
    help="As provider:model. Repeat it to compare. By default, the one that master uses.",
)
@click.option("--task", "names", metavar="NAME", multiple=True, help="Only this. May be repeated.")
@click.option(
    "--max-cost",
    default=0.5,
    show_default=True,
    type=click.FloatRange(0, min_open=True),
    help="In dollars, for all routes together.",
)
@click.option(
    "--timeout",
    default=300.0,
    show_default=True,
    type=click.FloatRange(1),
    help="Seconds for a task.",
)
@click.option("--list", "only_list", is_flag=True, help="Only name the tasks.")
@json_option
def evaluate(
    routes: tuple[str, ...],
    names: tuple[str, ...],
    max_cost: float,
    timeout: float,
    only_list: bool,
    as_json: bool,
) -> None:
    """Try models on real tasks in scratch homes, and compare passes, cost, steps and time."""
    home.open()
    tasks = _chosen(names)
    if only_list and as_json:
        say_json({"tasks": [{"name": each.name, "prompt": each.prompt} for each in tasks]})
        return
    if only_list:
        say_table(
            ["Task", "Prompt"],
            [[each.name, each.prompt.replace("{site}", "SITE")] for each in tasks],
        )
        return
    master = agents.agent(agents.MASTER)
    named = [choices.route_named(master, each) for each in routes] or master.settings.routes[:1]
    if not (tried := list(dict.fromkeys(filter(None, named)))):
        raise ConfigError(no_routes())
    unpriced = map(price_warning, filter(lacks_price, tried))
    for problem in filter(None, [sandbox.problem(), *unpriced]):
        warn(problem)
    results = _try_all(tasks, tried, max_cost, timeout)
    totals = [
        {"route": r} | _total([each for each in results if each["route"] == r]) for r in tried
    ]
    if as_json:
        left_out = len(tasks) * len(tried) - len(results)
        say_json(_total(results) | {"not_run": left_out, "routes": totals, "results": results})
    else:
        _show(tasks, results, totals)
        for route in (
            each["route"] for each in totals if each["steps"] and each["cost_usd"] is None
        ):
            warn(f"{route} reported no cost, so --max-cost did not bind it. Add it to prices.")


def _try_all(tasks: list[Task], routes: list[str], cap: float, seconds: float) -> list[Result]:
    results, given_up = list[Result](), set[str]()
    for task, route in ((t, r) for t in tasks for r in routes if r not in given_up):
        if (left := cap - sum(each["cost_usd"] or 0 for each in results)) <= 0:
            warn(f"Stopped at the cap of {money(cap)}. --max-cost raises it.")
            break
        result: Result = {"task": task.name, "route": route} | _try(task, route, left, seconds)
        if result.pop("is_out_of_reach", False):  # That says nothing of the model.
            warn(f"{route} gave no answer, so its other tasks are not run. {result['why']}")
            given_up.add(route)
            continue
        if result.pop("is_cut_short", False):  # Nor does this, but it has been paid for.
            result |= {"passed": None, "why": "It was cut short by --max-cost."}
        results.append(result)
        outcome = f"{_OUTCOMES[result['passed']]}. {result['why'] or ''}"
        place = f"[{len(results)}/{len(tasks) * len(routes)}]"
        warn(f"{place} {task.name} on {route}: {outcome}", dim=True)
    if not results:
        raise ConfigError("No route answered. `crew check` tries your settings.")
    return results


def _chosen(names: tuple[str, ...]) -> list[Task]:
    known = all_tasks()
    for name in (each for each in names if each not in known):
        raise BadInput(f"There is no task '{name[:60]}'. {suggest(name[:60], known)}")
    return [known[name] for name in dict.fromkeys(names or known)]


def _try(task: Task, route: str, cap: float, seconds: float) -> Result:
    """Of the owner's home it gets that route's settings and key, and nothing else."""
    at = endpoint(route)
    wanted = {"providers": {at.provider}, "prices": {route}, "params": {route}}
    shared: dict[str, Any] = wanted | {"context_window": True, "model_timeout_seconds": True}
    settings = config().model_dump(mode="json", include=shared, exclude_none=True)
    settings |= {"routes": [route], "max_steps": MOST_STEPS, "cost_cap_usd": cap}
    settings |= {"daily_cost_cap_usd": cap, "timezone": "UTC", "recall_model": "off"}
    orders = {"task": task.model_dump(), "settings": settings, "seconds": seconds}
    passed_on = {k: v for k, v in os.environ.items() if k.upper().startswith(_PASSED_ON)}
    key = {at.key_name: at.key} if at.key_name and at.key else {}
    with tempfile.TemporaryDirectory(prefix="crew-eval-", ignore_cleanup_errors=True) as folder:
        done = subprocess.run(
            [*PYTHON, "-m", "crew.cli.evals.trial"],
            input=json.dumps(orders).encode(),
            env=PYTHON_ENV | passed_on | key | {"HOME": folder, "CREW_HOME": f"{folder}/home"},
            capture_output=True,
            check=False,
        )
    if not done.returncode:
        result = dict(redact(json.loads(done.stdout)))
        why = result["why"] and result["why"].replace(f"{folder}/home", str(home.root))
        return result | {"why": why}
    why = f"It could not be run: {redact(decode(done.stderr)).strip().rpartition(chr(10))[2]}"
    return {"passed": False, "why": why, "cost_usd": None, "steps": 0, "seconds": 0}


def _total(results: list[Result]) -> Result:
    costs = [each["cost_usd"] for each in results if each["cost_usd"] is not None]
    return {
        "tasks": sum(each["passed"] is not None for each in results),
        "passed": sum(bool(each["passed"]) for each in results),
        "steps": sum(each["steps"] for each in results),
        "seconds": round(sum(each["seconds"] for each in results), 1),
        "cost_usd": round(sum(costs), 8) if costs else None,
    }


def _cell(result: Result) -> str:
    cost = [] if result["cost_usd"] is None else [money(result["cost_usd"])]
    steps = f"{result['steps']} step{'s' * (result['steps'] != 1)}"
    return ", ".join([_OUTCOMES[result["passed"]], steps, f"{result['seconds']:.0f} s", *cost])


def _show(tasks: list[Task], results: list[Result], totals: list[Result]) -> None:
    outcomes = {(each["task"], each["route"]): _cell(each) for each in results}
    rows = [
        [t.name, *(outcomes.get((t.name, e["route"]), "not run") for e in totals)] for t in tasks
    ]
    rows += [
        ["Passed", *(f"{each['passed']} of {each['tasks']}" for each in totals)],
        ["Cost", *(money(each["cost_usd"]) for each in totals)],
        ["Steps", *(str(each["steps"]) for each in totals)],
        ["Seconds", *(f"{each['seconds']:.0f}" for each in totals)],
    ]
    say_table(["Task", *(each["route"] for each in totals)], rows)
