"""Whether the server is up, and what is wrong with its home."""

from crew.base.secrets import redact
from crew.base.version import VERSION
from web.http import Routes
from workflows import views
from workflows.seams import engine
from workflows.server.check import check_home
from workflows.telegram.polling import Health
from workflows.views import View

routes = Routes()


@routes.get("/healthz", public=True)
def health() -> View:
    return {"ok": True}


@routes.get("/api/status")
def status() -> View:
    findings, telegram = check_home(), engine().state(Health)
    problems = {"errors": findings.errors, "warnings": findings.warnings}
    connection = {
        "problem": str(telegram.fault) if telegram.fault else None,
        "last_good_poll": views.iso(telegram.polled_at),
    }
    return redact({"version": VERSION, **problems, "telegram": connection})
