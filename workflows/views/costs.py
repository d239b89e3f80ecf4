"""What has been spent. A cost of None is unknown, which is not free."""

from dataclasses import dataclass
from typing import Any, Self

from peewee import fn

from crew.db import compiled
from crew.db.compiled import Query
from crew.db.tables import Conversation, Run, Spend
from workflows.runs import limits
from workflows.runs.queries import runs_under


@dataclass
class Total:
    calls: int = 0
    unpriced: int = 0
    cost: float = 0
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0

    @property
    def known_cost(self) -> float | None:
        return None if self.calls and self.calls == self.unpriced else self.cost

    @property
    def cached_share(self) -> float | None:
        """Of the input."""
        return self.tokens_cached / self.tokens_in if self.tokens_in else None

    def add(
        self,
        calls: int,
        unpriced: int,
        cost: float,
        tokens_in: float,
        tokens_out: float,
        cached: float,
    ) -> Self:
        self.calls += calls
        self.unpriced += unpriced
        self.cost += cost
        self.tokens_in += int(tokens_in)
        self.tokens_out += int(tokens_out)
        self.tokens_cached += int(cached)
        return self


_FIGURES = (
    fn.count(),
    fn.count() - fn.count(Spend.cost),
    fn.total(Spend.cost),
    fn.total(Spend.prompt_tokens),
    fn.total(Spend.completion_tokens),
    fn.total(Spend.cached_tokens),
)


def total_ever() -> Total:
    return Total().add(*Spend.select(*_FIGURES).scalar(as_tuple=True))


def total_of(run: Run) -> Total:
    """With its children."""
    spends = Spend.select(*_FIGURES).where(Spend.run_id.in_(runs_under(run.id, run.tree_id)))
    return Total().add(*spends.scalar(as_tuple=True))


def spent_today() -> float | None:
    today = Spend.select(*_FIGURES).where(Spend.day == limits.today().date)
    return Total().add(*today.scalar(as_tuple=True)).known_cost


@compiled.tuples
def figures_since(day: str) -> Any:
    """Day, agent and route, then what `Total.add` takes."""
    groups = Spend.day, Spend.agent, Spend.route
    return Spend.select(*groups, *_FIGURES).where(Spend.day >= day).group_by(*groups)


def spent_in(conversation: Conversation) -> float | None:
    [(cost, unpriced)] = _totals_in(conversation.id)
    return None if unpriced and not cost else float(cost)


@compiled.tuples
def _totals_in(conversation_id: int) -> Any:
    totals = Run.select(fn.total(Run.cost), fn.total(Run.unpriced_calls))
    return totals.where(Run.conversation_id == conversation_id)


@compiled.rows
def dearest_runs(moment: float, limit: int) -> Query[Run]:
    """Of those since then that no parent pays for."""
    pays = Run.parent_id.is_null() | Run.own_budget.is_null(False)
    spent = Run.select().where(pays, Run.created_at >= moment, Run.cost > 0)
    return spent.order_by(Run.cost.desc()).limit(limit)
