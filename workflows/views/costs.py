"""What has been spent, all of it read from the ledger. None is unknown, which is not free."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, Self

from peewee import JOIN, Case, fn

from crew.db import compiled
from crew.db.tables import Conversation, Run, Spend
from workflows.runs import limits
from workflows.runs.queries import TREE_ID, first_run_in

ANCESTORS = 4  # The most that a run can have.
LONGEST_PERIOD = 90  # Days that the Costs page can look back.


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
        return None if self.calls and self.calls == self.unpriced else round(self.cost, 10)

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

    def without(self, parts: Iterable["Total"]) -> "Total":
        rest = replace(self)
        for part in parts:
            rest.add(*(-figure for figure in astuple(part)))
        rest.cost = max(round(rest.cost, 10), 0)
        return rest


_FIGURES = (
    fn.count(),
    fn.count() - fn.count(Spend.cost),
    fn.total(Spend.cost),
    fn.total(Spend.prompt_tokens),
    fn.total(Spend.completion_tokens),
    fn.total(Spend.cached_tokens),
)


def total_ever() -> Total:
    return _total()


def total_of(run: Run) -> Total:
    """With its children, those with a budget of their own too."""
    total = Total()
    for each in _with_descendants(run):
        total.add(*_figures_of(each.id)[0])
    return total


def spent_today() -> float | None:
    return _total(Spend.day == limits.today().date).known_cost


@compiled.tuples
def figures_since(day: str) -> Any:
    """Day, agent and route, then what `Total.add` takes."""
    groups = Spend.day, Spend.agent, Spend.route
    return Spend.select(*groups, *_FIGURES).where(Spend.day >= day).group_by(*groups)


def spent_in(conversation: Conversation, series: Sequence[str] = ()) -> float | None:
    """With the conversations of any series that posts its results there."""
    first = first_run_in(conversation.id)
    if first and first.parent_id:
        return total_of(first).known_cost
    theirs = Conversation.select(Conversation.id).where(Conversation.series.in_(series))
    is_here = (Run.conversation_id == conversation.id) | Run.conversation_id.in_(theirs)
    return _total(_in_trees_of(is_here)).known_cost


def total_of_series(series: str, since: float) -> Total:
    return Total().add(*_figures_of_series(series, since)[0])


@compiled.tuples
def _figures_of_series(series: str, since: float) -> Any:
    recent = Conversation.series == series, Conversation.created_at >= since
    theirs = Conversation.select(Conversation.id).where(*recent)
    return Spend.select(*_FIGURES).where(_in_trees_of(Run.conversation_id.in_(theirs)))


def _in_trees_of(is_root: Any) -> Any:
    roots = Run.select(Run.id).where(is_root)
    return Spend.run_id.in_(Run.select(Run.id).where(Run.id.in_(roots) | Run.root_id.in_(roots)))


def by_job(first_day: str, limit: int, skip: int) -> list[tuple[Run, Total]]:
    """The dearest first. Each call belongs to one job: the run whose budget it has now."""
    lineage: list[Any] = [Run]
    spends = Spend.select().join(Run, on=Spend.run_id == Run.id)
    for _ in range(ANCESTORS):
        parent = Run.alias()
        spends = spends.join(parent, JOIN.LEFT_OUTER, on=lineage[-1].parent_id == parent.id)
        lineage.append(parent)
    job = Case(None, [(each.own_budget.is_null(False), each.id) for each in lineage], TREE_ID)
    rows = dearest_first(spends, job, first_day, limit, skip)
    return [(Run.load(run_id), total) for run_id, total in rows]


def dearest_first(
    spends: Any, group: Any, first_day: str, limit: int, skip: int
) -> list[tuple[Any, Total]]:
    grouped = spends.select(group, *_FIGURES).where(Spend.day >= first_day).group_by(group)
    ordered = grouped.order_by(fn.total(Spend.cost).desc(), fn.max(Spend.id).desc())
    rows = ordered.limit(limit).offset(skip).tuples()
    return [(key, Total().add(*figures)) for key, *figures in rows]


def _total(*conditions: object) -> Total:
    return Total().add(*Spend.select(*_FIGURES).where(True, *conditions).scalar(as_tuple=True))


@compiled.tuples
def _figures_of(run_id: int) -> Any:
    return Spend.select(*_FIGURES).where(Spend.run_id == run_id)


def _with_descendants(run: Run) -> list[Run]:
    return [run, *(each for child in run.children() for each in _with_descendants(child))]
