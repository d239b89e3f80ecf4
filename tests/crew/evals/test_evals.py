import json
import re

import pytest

from crew.evals.library import all_tasks
from crew.shell import sandbox
from tests.support.model import call, fail, say, use

TASKS = all_tasks()


def solve(model, task):
    def step(given):
        if isinstance(given, str):
            return say(given)

        def reply(exchange):
            site = "".join(re.findall(r"http://127.0.0.1:\d+", str(exchange.body["messages"]))[:1])
            [(tool, arguments)] = json.loads(json.dumps(given).replace("{site}", site)).items()
            use(call(tool, **arguments))(exchange)

        return reply

    model.script(task.prompt.partition("{site}")[0].strip(), *map(step, task.solution), say("done"))


@pytest.mark.parametrize("name", TASKS)
def test_each_task_can_be_passed(crew, model, name):
    task = TASKS[name]
    if "command" in task.model_dump_json(exclude_none=True) and sandbox.problem():
        pytest.skip("No sandbox works here.")
    solve(model, task)
    [result] = crew.cli_json("eval", "--task", name, "--timeout", "40")["results"]
    assert result["passed"] and result["steps"] >= len(task.solution), result


def test_a_model_that_only_says_done_passes_none(crew, model):
    for task in TASKS.values():
        model.script(task.prompt.partition("{site}")[0].strip(), say("done"))
    found = crew.cli_json("eval")
    assert (found["tasks"], found["passed"], found["steps"]) == (len(TASKS), 0, len(TASKS))
    assert len(TASKS) >= 20 and not (crew.home / "crew.db").exists()


def test_routes_stand_side_by_side_and_it_stops_at_its_cap(crew):
    price = {"input": 1000, "output": 1000}
    crew.configure(prices={"local:one": price, "local:two": price})
    done = crew.cli("eval", "--model", "local:one", "--model", "local:two", "--max-cost", "0.001")
    assert "Stopped at the cap" in done.stderr and "[1/" in done.stderr
    assert re.search(r"Passed +0 of 1 +0 of 0", done.stdout)


def test_the_owners_task_is_read_and_cannot_leave_its_scratch_home(crew, model, site):
    secret = crew.write("secret.txt", "hidden")
    crew.write(
        "evals/own.yaml", "name: own\nprompt: Snoop\nsite: {/: Hi}\nchecks: [{of: calls, has: .}]"
    )
    reaching = [
        call("workspace_read", path=str(secret)),
        call("fetch_url", url=site.url),
        call("shell_run", command=f"cat {secret}"),
        call("delegate", agent="master", task="x", folder=str(crew.home.parent)),
    ]
    model.script("Snoop", use(*reaching), say("done"))
    [result] = crew.cli_json("eval", "--task", "own")["results"]
    assert result["why"] == "its calls lacks ." and site.seen == []
    crew.write("evals/own.yaml", "name: own\nprompt: x\nchecks: [{file: ../a}]")
    assert "own.yaml:3" in crew.cli("eval", "--list", expect=2).stderr


def test_a_route_that_refuses_the_key_scores_nothing(crew, model):
    first = crew.cli_json("eval", "--list")["tasks"][0]
    model.script(first["prompt"].partition("{site}")[0].strip(), fail(401, "Bad key"))
    said = crew.cli("eval", expect=2).stderr
    assert "gave no answer" in said and "crew-eval-" not in said and len(model.requests) == 1


def test_a_task_that_the_cap_cuts_short_is_paid_for_and_not_graded(crew, model):
    crew.configure(prices={"local:one": {"input": 1000, "output": 1000}})
    solve(model, TASKS["rename-everywhere"])
    found = crew.cli_json("eval", "--task", "rename-everywhere", "--max-cost", "0.001")
    assert (found["tasks"], found["results"][0]["passed"]) == (0, None) and found["cost_usd"] > 0
