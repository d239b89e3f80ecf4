"""One task on one route. It reads its orders as JSON, and prints the outcome as JSON."""

import json
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from crew import agents, workspace
from crew.base.bus import bus
from crew.base.errors import AlreadyDecided
from crew.base.files import write_file
from crew.base.home import home
from crew.cli.working import StandIn
from crew.db.enums import MessageRole, RunStatus
from crew.db.tables import Call, Message, Run
from crew.evals.grading import fault_in
from crew.evals.library import Task
from crew.memory import notes
from crew.tools import gate
from tasks import control
from workflows.features import FEATURES
from workflows.runs import approvals
from workflows.runs.explain import explain_run
from workflows.runs.starting import start_turn
from workflows.seams import Equipment, Feature
from workflows.server import process
from workflows.turn import controls
from workflows.views.runs import model_calls_under

_TOOLS = ["workspace_*", "document_write", "memory_s*", "fact_save", "schedule_*", "delegate"]
WINDING_UP_SECONDS = 5


class _Pages(BaseHTTPRequestHandler):
    def __init__(self, task: Task, visits: list[str], *args: Any) -> None:
        self._task, self._visits = task, visits
        super().__init__(*args)

    def do_GET(self) -> None:
        self._visits.append(self.path)
        page = self._task.site.get(self.path.partition("?")[0])
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((page or "").replace("{site}", f"http://{self.headers['Host']}").encode())

    def log_message(self, *args: Any) -> None:
        pass


def _confinement(site: str) -> Feature:
    def only_the_site(call: gate.Proposed) -> gate.Refuse | None:
        is_inside = f"{call.arguments.get('url')}/".startswith(f"{site}/")
        return None if is_inside else gate.Refuse(f"Only {site} can be reached.")

    def equip(equipment: Equipment) -> None:
        equipment.rules_by_tool.setdefault("fetch_url", []).append(only_the_site)

    return Feature(equip=equip)


def _furnish(task: Task, settings: dict[str, Any]) -> None:
    """An agent that can fetch has no shell, since only an offline one is sandboxed."""
    own = {"tools": [*_TOOLS, "fetch_url" if task.site else "shell_run"]}
    write_file(home.config, json.dumps(settings | {"fetch_allow": ["127.0.0.1"]}).encode())
    agent_yaml = json.dumps(own | {"shell_network": bool(task.site)})
    write_file(home.agents / agents.MASTER / "agent.yaml", agent_yaml.encode())
    (root := workspace.root_of(agents.agent(agents.MASTER))).mkdir(exist_ok=True)
    for name, text in task.files.items():
        write_file(root / name, text.encode())
    for day, text in task.notes.items():
        write_file(notes.file_of(agents.MASTER, day), text.encode())


def _attend(run: Run, seconds: float) -> str | None:
    """As an owner who allows a schedule and nothing else. Returns why it was stopped, if it was."""
    end, stopped = time.monotonic() + seconds, None
    with StandIn("eval", run.id) as stand_in:
        stand_in.work_unless_served()
        while not (run := Run.load(run.id)).ended:
            seen = bus.snapshot
            for request in approvals.asked_under(run):
                is_schedule = Call.load(request.call_id).tool.startswith("schedule_")
                with suppress(AlreadyDecided):
                    approvals.decide(request.ref, "approve" if is_schedule else "deny")
            if time.monotonic() > end:
                stopped = f"It took over {seconds:g} s. {explain_run(run).state}"
                break
            bus.wait(seen, 0.2)
        controls.cancel(run.ref)  # And with it any command or background job.
        end = time.monotonic() + WINDING_UP_SECONDS
        while control.active_step_in(run.id) and time.monotonic() < end:
            time.sleep(0.05)
    return stopped


def main(orders: dict[str, Any]) -> dict[str, Any]:
    task, visits = Task.model_validate(orders["task"]), list[str]()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, task, visits)) as pages:
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        process.load([*FEATURES, _confinement(site := f"http://127.0.0.1:{pages.server_port}")])
        process.open_home()
        _furnish(task, orders["settings"])
        run = start_turn(task.prompt.replace("{site}", site), autonomous=True)
        stopped = _attend(run, orders["seconds"])
    run = Run.load(run.id)
    why = stopped or (None if run.status == RunStatus.DONE else explain_run(run).state)
    is_spent = (run.known_cost or 0) >= orders["settings"]["cost_cap_usd"]
    why = why or fault_in(task, run, visits)
    answers = Message.select().where(Message.role == MessageRole.ASSISTANT)
    return {
        "passed": not why,
        "why": why,
        "is_out_of_reach": run.status == RunStatus.FAILED and not answers.exists(),
        "is_cut_short": run.status == RunStatus.HALTED and is_spent,
        "cost_usd": run.known_cost,
        "steps": model_calls_under(run),
        "seconds": round((run.ended_at or time.time()) - run.created_at, 1),
    }


if __name__ == "__main__":
    json.dump(main(json.load(sys.stdin)), sys.stdout)
