"""What was spent, by day, agent, model and job, against the caps."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta

from crew.config.settings import config
from crew.db.connection import snapshot
from crew.models.routes import lacks_price, price_warning
from crew.text import t
from web.http import Routes, whole_number
from web.rendering import page
from workflows.runs import limits
from workflows.schedules.views import dearest_schedules
from workflows.views.costs import Total, dearest_runs, figures_since

PERIODS = (7, 30, 90)
JOBS_SHOWN = 20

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
        since = datetime.combine(first, time(), config().zone).timestamp()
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
            jobs=dearest_runs(since, JOBS_SHOWN),
            by_schedule=dearest_schedules(since, JOBS_SHOWN),
        )


def _dearest_first(totals: dict[str, Total]) -> list[tuple[str, Total]]:
    return sorted(totals.items(), key=lambda item: -item[1].cost)
