"""What was spent, by day, agent, model and job, against the caps."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from crew import schedules
from crew.config.settings import config
from crew.db.connection import rows, snapshot
from crew.db.tables import Run, Schedule
from crew.text import t
from web.http import Routes, whole_number
from web.rendering import page
from workflows import limits

PERIODS = (7, 30, 90)
JOBS_SHOWN = 20
_TOTALS = """
    SELECT day, agent, route, count(*), count(*) - count(cost), total(cost),
           total(prompt_tokens), total(completion_tokens)
    FROM spend WHERE day >= ? GROUP BY day, agent, route"""
_BY_SCHEDULE = """
    SELECT schedule_id, count(*), total(cost) FROM occurrence JOIN run ON run.id = run_id
    WHERE due_at >= ? GROUP BY schedule_id HAVING total(cost) ORDER BY 3 DESC LIMIT ?"""

routes = Routes()


@dataclass
class Total:
    calls: int = 0
    unpriced: int = 0
    cost: float = 0
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def known_cost(self) -> float | None:
        return None if self.calls and self.calls == self.unpriced else self.cost

    def add(
        self, calls: int, unpriced: int, cost: float, tokens_in: float, tokens_out: float
    ) -> None:
        self.calls += calls
        self.unpriced += unpriced
        self.cost += cost
        self.tokens_in += int(tokens_in)
        self.tokens_out += int(tokens_out)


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
        for day, agent, route, *figures in rows(_TOTALS, str(first)):
            for total in (whole, days.setdefault(day, Total()), by_agent[agent], by_model[route]):
                total.add(*figures)
        since = datetime.combine(first, time(), config().zone).timestamp()
        dearest = (
            "(parent_id IS NULL OR own_budget) AND created_at >= ? AND cost > 0"
            " ORDER BY cost DESC LIMIT ?"
        )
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
            days=days,
            by_agent=_dearest_first(by_agent),
            by_model=_dearest_first(by_model),
            jobs=Run.where(dearest, since, JOBS_SHOWN),
            by_schedule=[
                (schedules.title_of(Schedule.load(schedule_id)), *figures)
                for schedule_id, *figures in rows(_BY_SCHEDULE, since, JOBS_SHOWN)
            ],
        )


def _dearest_first(totals: dict[str, Total]) -> list[tuple[str, Total]]:
    return sorted(totals.items(), key=lambda item: -item[1].cost)
