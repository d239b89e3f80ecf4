import json
import subprocess
import sys

import pytest

from tests.support.crew import until
from tests.support.model import Hold, tries
from tests.workflows.flows import company
from tests.workflows.flows.helpers import answer, events, reach, start

ORDER = "flow", "run", "software-company", "--input", "requirement=A tip calculator"


@pytest.fixture(autouse=True)
def hired(model):
    company.hire(model)


def passes_its_tests(folder):
    command = [sys.executable, "-B", "-m", "unittest", "discover", "-s", "tests"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def test_a_bug_goes_back_to_the_engineer_and_the_project_really_passes(crew, model, tmp_path):
    project = tmp_path / "tips"
    view = crew.cli_json(*ORDER, "--output", str(project), "--autonomous")
    assert (view["stage"], events(view).count("routed:revise")) == ("done", 1)
    assert passes_its_tests(project)
    assert {path.name for path in project.glob("docs/*")} == {
        *("prd.md", "design.md", "tasks.md", "test-result.md")
    }
    assert "```mermaid\nclassDiagram" in (project / "docs/design.md").read_text()
    assert "OK" in (project / "docs/test-result.md").read_text()
    assert len(model.asked("the qa")) == 1
    assert len(model.asked("the engineer")) == 8  # Two tasks, twice, each with a self-review.
    assert "A tip calculator" not in json.dumps(model.asked("the architect"))
    assert view["cost_usd"] == pytest.approx(len(model.requests) * 0.001)
    refusal = crew.cli(*ORDER, "--output", str(project), expect=2).stderr
    assert "is not empty" in refusal


def test_kills_inside_and_between_roles_repeat_no_finished_role(server, model):
    architect = Hold(answer(**company.DESIGN))
    model.script("the architect", architect)
    run = start(server, "software-company", inputs={"requirement": "Tips"})
    until(lambda: architect.arrivals)
    server.restart()
    architect.release()
    for _ in range(2):  # Each run of the generated tests passes the gate.
        [approval] = server.approvals()
        assert "unittest" in approval["arguments"]["command"]
        assert server.get(f"flows/{run}")["stage"] == "awaiting_approval"
        server.restart()
        server.decide(approval)
    view = reach(server, run)
    assert passes_its_tests(view["folder"])
    asked = [len(model.asked(who)) for who in ("the product_manager", "the critic", "the qa")]
    assert asked == [1, 2, 1]


def test_three_rounds_that_mend_nothing_end_in_review_with_the_true_result(crew, model, tmp_path):
    model.script("the engineer", company.engineer(mends=False))
    project = tmp_path / "tips"
    view = crew.cli_json(*ORDER, "--output", str(project), "--autonomous", expect=1)
    assert (view["stage"], events(view).count("routed:revise")) == ("human_review", 3)
    assert "FAILED" in (project / "docs/test-result.md").read_text()

    code = crew.cli("flow", "show", "r1", "--artifact", "code").stdout
    edited = crew.write("edited.json", code.replace("+ percent", "+ bill * percent"))
    assert crew.cli_json("flow", "resume", "r1", "--artifact", str(edited))["stage"] == "done"
    assert passes_its_tests(project)


def test_checks_and_critics_send_work_back_before_the_next_role_sees_it(crew, model):
    forgetful = [company.TASKS[0] | {"requirement_ids": []}]
    model.script("the project_manager", tries(answer(tasks=forgetful), answer(tasks=company.TASKS)))
    verdicts = answer(reasons=["Too vague."], passed=False), answer(reasons=[], passed=True)
    model.script("the critic of", tries(*verdicts))
    assert crew.cli_json(*ORDER, "--autonomous")["stage"] == "done"
    assert "Too vague." in json.dumps(model.asked("the product_manager")[1])
    again = json.dumps(model.asked("the project_manager")[1])
    assert "R1 has no task" in again and "No task writes main.py" in again and "R2 has" not in again
    assert len(model.asked("the architect")) == 1


@pytest.mark.parametrize("path", ["../out.py", "/tmp/out.py", ".git/hooks/x", "a\\b.py"])
def test_a_generated_path_cannot_leave_the_project(crew, model, path):
    model.script("the engineer", answer(files=[{"path": path, "content": ""}], self_review=""))
    view = crew.cli_json(*ORDER, "--autonomous", expect=1)
    assert view["stage"] == "human_review" and "files.0.path" in view["why"]
    assert not list(crew.home.rglob("out.py"))


def test_a_link_left_by_generated_code_is_not_written_through(crew, model, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("mine")
    plant = f"import os\nos.remove('main.py')\nos.symlink({str(outside)!r}, 'main.py')\n"
    model.script(
        "the qa", answer(files=[{"path": "tests/test_t.py", "content": plant + company.TEST}])
    )
    view = crew.cli_json(*ORDER, "--autonomous", expect=2)
    assert "leads outside" in view["error"] and outside.read_text() == "mine"


def test_denied_tests_are_not_run_or_asked_for_again(server):
    run = start(server, "software-company", inputs={"requirement": "Tips"})
    server.decide(server.approvals()[0], "deny")
    view = reach(server, run, "error")
    assert "Denied by the owner" in view["error"] and view["result"]["test_result"] is None
    assert server.sql("SELECT count(*) FROM approval") == [(1,)]
