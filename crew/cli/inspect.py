"""crew runs, show, queue and approvals"""

from collections.abc import Callable
from datetime import datetime
from itertools import islice

import click

from crew.base import clock
from crew.cli.terminal import approval_text, json_option, say, say_json, say_table, warn
from crew.config.settings import config
from crew.db.tables import Run
from crew.text import duration, excerpt, money
from workflows import views
from workflows.runs.explain import explain_ending
from workflows.schedules.views import count_with_timers
from workflows.server import process
from workflows.views import View, listings
from workflows.views.listings import Page

limit_option = click.option("--limit", default=50, show_default=True, help="How many to list.")
cursor_option = click.option("--cursor", help="Where the last listing stopped.")


@click.command()
@click.option("--agent", help="Only this agent's.")
@click.option("--status", help="Only those with this status, such as waiting.")
@limit_option
@cursor_option
@json_option
def runs(
    agent: str | None, status: str | None, limit: int, cursor: str | None, as_json: bool
) -> None:
    """List runs, newest first."""
    process.open_home()

    def table(found: list[View]) -> None:
        rows = [
            [
                r["id"],
                _local(r["created_at"]),
                r["agent"],
                r["status"],
                money(r["total_cost_usd"]),
                r["title"],
            ]
            for r in found
        ]
        say_table(["Run", "Started", "Agent", "Status", "Cost", "Request"], rows)

    page = listings.list_runs(agent, status, limit, cursor)
    _listing("runs", page, as_json, table, "No runs.")


@click.command()
@click.option(
    "--stuck", is_flag=True, help="Only what is failed, overdue or retried again and again."
)
@limit_option
@cursor_option
@json_option
def queue(stuck: bool, limit: int, cursor: str | None, as_json: bool) -> None:
    """Say what each unfinished turn waits for, and what would move it."""
    process.open_home()

    def sentences(steps: list[View]) -> None:
        for step in steps:
            mark = "STUCK" if step["stuck"] else step["status"]
            say(f"{step['run_id'] or '-'} {step['id']} {step['kind']} [{mark}]\n  {step['why']}")

    page = listings.list_queue(stuck, limit, cursor, with_timers=as_json)
    halted = [] if as_json or stuck or cursor else list(islice(listings.halted(), limit + 1))
    if page[0] or not halted:
        if_empty = "Nothing is stuck." if stuck else "The queue is empty."
        _listing("steps", page, as_json, sentences, if_empty)
    if as_json or stuck:
        return
    for run, earlier in halted[:limit]:
        more = f", as did {earlier} earlier runs of this job" if earlier else ""
        say(f"{run.ref} [halted{more}]\n  {explain_ending(run)}")
    if halted[limit:]:
        warn("More have halted: see `crew runs --status halted`.", dim=True)
    if schedules := count_with_timers():
        say(f"Schedules that wait for their time: {schedules}. `crew schedule list` has them.")
    if page[0]:
        load = listings.load()
        since = load.oldest_due_at
        oldest = f" (the oldest for {duration(clock.now() - since)})" if since else ""
        say(f"\nDue: {load.due}{oldest}. Waiting: {load.waiting}. Working: {load.busy_workers}.")


@click.command()
@limit_option
@cursor_option
@json_option
def approvals(limit: int, cursor: str | None, as_json: bool) -> None:
    """List the calls and questions that wait for you."""
    process.open_home()

    def cards(pending: list[View]) -> None:
        for approval in pending:
            until = _local(approval["expires_at"])
            say(approval_text(approval))
            say(f"  For “{approval['request']}” (run {approval['run_id']}), until {until}.\n")

    page = listings.list_approvals(limit, cursor)
    _listing("approvals", page, as_json, cards, "Nothing waits for you.")


@click.command()
@click.argument("run")
@json_option
def show(run: str, as_json: bool) -> None:
    """Show a run and its steps."""
    process.open_home()
    view = views.run_view(Run.named(run))
    if as_json:
        say_json(view)
        return
    unpriced = (
        f" (calls of unknown cost: {view['unpriced_calls']})" if view["unpriced_calls"] else ""
    )
    cost = money(view["total_cost_usd"]) + (unpriced if view["total_cost_usd"] else "")
    say(f"{view['id']} {view['agent']}: {view['title']}")
    say(f"{view['status']}, in conversation {view['conversation_id']}, cost {cost}")
    for label, refs in (("Parent", [view["parent_id"]]), ("Children", view["children"])):
        if any(refs):
            say(f"{label}: {', '.join(refs)}")
    rows = [
        [s["id"], s["kind"], s["status"], str(s["attempts"]), _detail(s)] for s in view["steps"]
    ]
    say()
    say_table(["Step", "Kind", "Status", "Tries", "Detail"], rows)
    for text in (*(f"Note: {note}" for note in view["notes"]), view["why"], view["reply"]):
        if text:
            say(f"\n{text}")


def _detail(step: View) -> str:
    lines = [f"{event['type']}: {event['text']}".rstrip(": ") for event in step["events"][-5:]]
    if "tool" in step:
        outcome = step["output"].get("decision") or excerpt(step["result"] or "")
        lines.append(f"{step['tool']}: {outcome}".rstrip(": "))
    elif "route" in step:
        lines.append(f"{step['route']}, cost {money(step['cost_usd'])}")
    return "\n".join(lines)


def _listing(
    name: str, page: Page, as_json: bool, display: Callable[[list[View]], None], if_empty: str
) -> None:
    items, following = page
    if as_json:
        say_json({name: items, "next": following})
    elif not items:
        say(if_empty)
    else:
        display(items)
        if following:
            warn(f"There are more: add --cursor {following}", dim=True)


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(config().zone):%b %d %H:%M %Z}"
