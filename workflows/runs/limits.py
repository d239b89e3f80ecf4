"""What a turn has spent and repeated, and the limits on both."""

from datetime import datetime

from crew import agents
from crew.base import clock
from crew.base.files import digest
from crew.config.schema import Shared
from crew.config.settings import config
from crew.db import compiled
from crew.db.compiled import Query
from crew.db.tables import Call, Day, Run
from crew.text import money, t

REMIND_AT = 3
HALT_AT = 6
LOOP_REFUSAL = f"The same call came {HALT_AT} times in a row, so the turn was halted."
_ROUNDING = 1e-9  # Ten sums of 0.1 fall just short of 1.


def count_repeat(run: Run, tool: str, arguments: object) -> int:
    """How many times in a row this call has been made. At the limit, the count stands still."""
    if tool == "sleep":  # Whatever follows a pause is a fresh look, and max_steps still holds.
        run.change(last_call=None, repeats=0 if run.repeats < HALT_AT else HALT_AT)
    elif run.repeats < HALT_AT:
        this = digest([tool, arguments])
        run.change(last_call=this, repeats=run.repeats + 1 if this == run.last_call else 1)
    return run.repeats


def reminder(call: Call) -> str:
    if not REMIND_AT <= call.repeats < HALT_AT:
        return ""
    return (
        f"\n\n[Reminder from Crew: you have repeated this same call {call.repeats} times in a row. "
        f"Try something else, or answer. The turn halts at {HALT_AT}.]"
    )


def today() -> Day:
    """The day's total, in the owner's time zone. It is stored by its first spend."""
    date = datetime.fromtimestamp(clock.now(), config().zone).date().isoformat()
    return _day(date) or Day(date=date)


@compiled.first
def _day(date: str) -> Query[Day]:
    return Day.select().where(Day.date == date)


def run_cap_is_spent(run: Run) -> bool:
    return run.cost_cap is not None and run.cost >= run.cost_cap - _ROUNDING


def cap_today() -> float | None:
    """The daily cap, with whatever the owner has granted on top of it."""
    cap = config().daily_cost_cap_usd
    return None if cap is None else cap + today().extra_allowed


def daily_cap_is_spent() -> bool:
    cap, day = config().daily_cost_cap_usd, today()
    return cap is not None and day.cost >= cap + day.extra_allowed - _ROUNDING


def spent_cap(run: Run) -> str | None:
    """The setting whose money has run out. A child also spends from each of its ancestors."""
    if any(map(run_cap_is_spent, run.payers())):
        return "cost_cap_usd"
    return "daily_cost_cap_usd" if daily_cap_is_spent() else None


def allowance(run: Run) -> float:
    """The money that one more grant gives. A cap of zero, granted again, would be nothing."""
    usual = agents.settings_or_defaults(run.agent).cost_cap_usd or Shared().cost_cap_usd
    return run.own_budget or usual or 0


def daily_cap_warning(run: Run) -> str:
    """What a grant to this run would do to everything else that waits for money today."""
    if not daily_cap_is_spent():
        return ""
    raised = money(today().cost + allowance(run))
    return t(
        "Going on raises today's cap for all work from {cap} to {raised}.",
        cap=money(cap_today()),
        raised=raised,
    )


def grant_more(run: Run, steps: int | None = None, usd: float | None = None) -> None:
    """By default, each limit that the run has reached is granted once more."""
    more = usd or allowance(run)
    run.change(repeats=0, last_call=None)
    if steps or run.model_calls >= run.max_steps:
        usual = agents.settings_or_defaults(run.agent).max_steps
        run.change(max_steps=run.max_steps + (steps or usual))
    if any(map(run_cap_is_spent, run.payers()[1:])):  # A job, whose parent's money is gone.
        run.change(own_budget=more, cost_cap=run.cost + more)
    elif run.cost_cap is not None and (usd or run_cap_is_spent(run)):
        run.change(cost_cap=max(run.cost, run.cost_cap) + more)
    if daily_cap_is_spent():
        _allow_more_today(more)


def _allow_more_today(usd: float) -> None:
    day, cap = today(), config().daily_cost_cap_usd or 0
    (day if day.id else day.store()).change(extra_allowed=day.cost - cap + usd)
