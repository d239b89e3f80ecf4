"""What was spent, by day, agent, model and job, against the caps."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, NamedTuple

from crew.config.settings import config
from crew.db.connection import snapshot
from crew.models.routes import lacks_price, price_warning
from crew.text import t
from web.http import Routes, whole_number
from web.rendering import page
from workflows.runs import limits
from workflows.schedules.costs import by_schedule
from workflows.views.costs import LONGEST_PERIOD, Total, by_job, figures_since

PERIODS = (7, 30, LONGEST_PERIOD)
ROWS_SHOWN = 20

routes = Routes()


@routes.get("/costs")
def show() -> str:
    length = min(max(whole_number("days", 30), 1), max(PERIODS))
    with snapshot():
        today, cap = limits.today(), config().daily_cost_cap_usd
        first = date.fromisoformat(today.date) - timedelta(days=length - 1)
        days = {str(first + timedelta(days=n)): Total() for n in range(length)}
        whole, by_agent, by_model = (
            Total(),
            defaultdict[str, Total](Total),
            defaultdict[str, Total](Total),
        )
        for day, agent, route, *figures in figures_since(str(first)):
            for total in (whole, days.setdefault(day, Total()), by_agent[agent], by_model[route]):
                total.add(*figures)
        unpriced = (route for route, total in by_model.items() if total.known_cost is None)
        return page(
            "costs",
            "costs",
            t("Costs"),
            periods=PERIODS,
            length=length,
            today=days[today.date],
            cap=cap,
            cap_today=limits.cap_today(),
            whole=whole,
            price_warnings=map(price_warning, filter(lacks_price, unpriced)),
            days=days,
            by_agent=_dearest_first(by_agent),
            by_model=_dearest_first(by_model),
            jobs=_paged("jobs", by_job, str(first), whole),
            schedules=_paged("schedules", by_schedule, str(first), whole),
        )


class Part(NamedTuple):
    """One page of a table, and what all its other rows come to."""

    rows: list[tuple[Any, Total]]
    rest: Total
    following: int | None


def _paged(name: str, fetch: Callable[[str, int, int], list[Any]], day: str, whole: Total) -> Part:
    skip = whole_number(name)
    rows = fetch(day, ROWS_SHOWN + 1, skip)
    rest = whole.without(total for _, total in rows[:ROWS_SHOWN])
    return Part(rows[:ROWS_SHOWN], rest, skip + ROWS_SHOWN if rows[ROWS_SHOWN:] else None)


def _dearest_first(totals: dict[str, Total]) -> list[tuple[str, Total]]:
    return sorted(totals.items(), key=lambda item: -item[1].cost)
