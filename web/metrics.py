"""Figures for Prometheus, in its text format."""

import bottle

from crew.base import clock
from crew.base.home import home
from tasks import inspection
from web.http import Routes
from workflows.runs import approvals, limits
from workflows.views import costs
from workflows.views.runs import counts_by_status

routes = Routes()


@routes.get("/metrics")
def metrics() -> str:
    load, now = inspection.load(), clock.now()
    spent = costs.total_ever()
    runs = {f'status="{status}"': count for status, count in counts_by_status().items()}
    tokens = {'kind="prompt"': spent.tokens_in, 'kind="completion"': spent.tokens_out}
    size = sum(path.stat().st_size for path in home.root.glob(f"{home.database.name}*"))
    figures: dict[str, tuple[str, float | dict[str, float] | dict[str, int]]] = {
        "runs": ("Runs by status. Running includes waiting.", runs),
        "steps_due": ("Steps that wait for a worker.", load.due),
        "steps_parked": ("Steps that wait for a time, a person or a child.", load.waiting),
        "steps_stuck": ("Steps that need attention.", inspection.stuck_count()),
        "oldest_due_seconds": (
            "How long the oldest due step has waited.",
            now - (load.oldest_due_at or now),
        ),
        "workers_busy": ("Workers in a model or tool call.", load.busy_workers),
        "approvals_pending": ("Approvals and questions.", approvals.pending_count()),
        "model_calls_total": ("Model calls that a provider took.", spent.calls),
        "tokens_total": ("Tokens, as far as providers report them.", tokens),
        "cached_tokens_total": ("Prompt tokens that came from a cache.", spent.tokens_cached),
        "cost_usd_total": ("Spend, as far as it is known.", spent.cost),
        "cost_today_usd": ("What counts against the daily cap.", limits.today().cost),
        "database_bytes": ("The database with its log.", size),
    }
    lines = []
    for name, (about, value) in figures.items():
        kind = "counter" if name.endswith("_total") else "gauge"
        lines += [f"# HELP crew_{name} {about}", f"# TYPE crew_{name} {kind}"]
        samples = (
            {f"{{{k}}}": v for k, v in value.items()} if isinstance(value, dict) else {"": value}
        )
        lines += [f"crew_{name}{labels} {number}" for labels, number in samples.items()]
    bottle.response.content_type = "text/plain; version=0.0.4; charset=utf-8"
    return "\n".join([*lines, ""])
