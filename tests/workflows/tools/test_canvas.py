import re

from crew.canvas import diagrams
from tests.support.crew import until
from tests.support.model import call, echo, say, text_of, use
from tests.support.telegram import OWNER, TOKEN


def calls(server, *made, status="done"):
    """The results of these calls, in the first conversation."""
    server.model.script("go", use(*made), echo)
    after = "r1" if server.sql("SELECT id FROM run") else None
    return server.turn("go", status, after=after)["reply"]


def owner_saves(server, text, version, expect=303):
    form = {"text": text, "version": version}
    response = server.request("POST", "/canvases/d1", data=form, headers={"X-Crew-Script": "1"})
    assert response.status_code == expect, response.text
    return response.text


def test_neither_side_loses_the_others_work(server, model):
    assert "d1, version 1" in calls(server, call("canvas_create", title="Plan", content="a\nb\n"))
    edits = (call("canvas_edit", id="d1", old=old, new=old.upper(), version=1) for old in "ab")
    assert "version 3" in calls(server, *edits)
    assert "+B" in owner_saves(server, "mine", 1, expect=409)
    owner_saves(server, "A\nB\nmine\n", 3)
    stale = {"id": "Plan", "version": 3}
    refused = calls(
        server,
        call("canvas_write", content="x", **stale),
        call("canvas_edit", old="B\n", new="B\nhis\n", **stale),
    )
    assert refused.count("Nothing was saved") == refused.count("+mine") == 2
    assert "owner has edited the canvas d1, now at version 4" in text_of(
        model.requests[-2]["messages"][-1]
    )
    assert calls(server, call("canvas_read", id="d1")).endswith("Plan\nA\nB\nmine")
    assert "has edited" not in text_of(model.requests[-2]["messages"][-1])
    model.script("elsewhere", use(call("canvas_read", id="d1")), echo)
    assert "has: none" in server.turn("elsewhere")["reply"]


def test_edits_to_different_lines_of_a_large_canvas_merge_and_are_told(server, model):
    text = "".join(f"row {n}\n" for n in range(5000))
    server.put("rows.txt", text.replace("\n", "\r\n"))
    calls(server, call("canvas_import", path="rows.txt"))
    owner_saves(server, text.replace("row 4000\n", "first tab\n"), 1)
    owner_saves(server, text.replace("row 4001\n", "second tab\n"), 1)
    assert "+second tab" in owner_saves(server, text.replace("row 4001\n", "clash\n"), 1, 409)
    edit = call("canvas_edit", id="d1", old="row 7\n", new="agent\n", version=1)
    result = calls(server, edit)
    assert "version 4" in result and "+first tab\n+second tab" in result
    assert "+first tab\n+second tab" in text_of(model.requests[-2]["messages"][-1])
    both = text.replace("row 4000\nrow 4001", "first tab\nsecond tab").replace("row 7\n", "agent\n")
    assert server.request("GET", "/canvases/d1/4/download").text == both.replace("\n", "\r\n")
    stale = server.request("POST", "/canvases/d1", data={"restore": 2, "version": 3})
    assert stale.status_code == 409


def test_import_export_and_the_size_limit(server):
    server.put("app.py", "print(1)\r\n")
    server.put("big.md", "é" * 2_000_001)
    assert "(code): app.py" in calls(server, call("canvas_import", path="app.py"))
    assert "4,000,000" in calls(server, call("canvas_import", path="big.md"))
    assert "at most 4 MB" in owner_saves(server, "x" * 4_000_001, 1, expect=413)
    owner_saves(server, "print(2)\n", 1)
    saved = server.request("GET", "/canvases/d1/2/download")
    assert saved.content == b"print(2)\r\n" and saved.headers["Content-Disposition"].endswith(
        "app.py"
    )
    calls(server, call("canvas_export", id="d1", path="out.py"), status="waiting")
    server.decide(server.approvals()[0])
    assert until(lambda: server.lines("out.py")) == ["print(2)"]


def test_a_diagrams_error_goes_back_to_the_agent(server):
    broken = "graph TD\n A --> "
    alone = call("canvas_create", title="D", content=broken, kind="mermaid")
    inside = call("canvas_create", title="M", content=f"```mermaid\n{broken}\n```")
    assert calls(server, alone, inside).count("Parse error") == 2
    assert calls(server, call("canvas_list")) == "There are no canvases."


def test_a_charts_line_stands_out_from_white():
    chart = diagrams.draw("xychart-beta\n x-axis [a, b, c]\n line [1, 7, 3]")
    colour = re.search(r'class="line-plot-0"><path [^>]*stroke="#(\w{6})"', chart.svg)[1]
    assert sum(bytes.fromhex(colour)) / 3 < 160


def test_telegram_gets_a_file_and_a_picture(crew, model, telegram):
    crew.configure(telegram={"allow": [OWNER], "api_url": telegram.url})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}")
    text = call("canvas_create", title="My plan", content="# Plan")
    diagram = call("canvas_create", title="D", content="graph TD; A-->B", kind="mermaid")
    model.script("go", use(text, diagram), say("Here."))
    crew.start()
    telegram.write("go")
    [photo] = until(lambda: telegram.called("sendPhoto"))
    assert telegram.called("sendDocument")[0]["document"] == ("My_plan.md", b"# Plan")
    assert photo["photo"][1].startswith(b"\x89PNG")


def test_a_childs_canvas_is_its_parents_and_a_schedule_keeps_its_own(server, model):
    server.agent("vault", private=True)
    model.script(
        "make", use(call("canvas_list"), call("canvas_create", title="Report", content="x")), echo
    )
    calls(server, *(call("delegate", agent=agent, task="make") for agent in ("master", "vault")))
    assert calls(server, call("canvas_list")).count("Report") == 1
    server.cli("schedule", "add", "--every", "1d", "--prompt", "make")
    for run, first_line in (("r5", "There are no canvases."), ("r6", "d3, version 1")):
        server.post("schedules/j1/run")
        assert server.wait(run)["reply"].startswith(first_line)


def test_an_edit_on_a_version_that_another_run_has_replaced_is_refused(server):
    calls(server, call("canvas_create", title="Offer", content="price: 10"))
    calls(server, call("canvas_write", id="d1", content="price: 100", version=1))
    stale = call("canvas_edit", id="d1", old="price: 10", new="price: 12", version=1)
    assert "+price: 100" in calls(server, stale)


def test_telegram_gets_a_canvas_before_the_question_on_it_and_only_once(crew, model, telegram):
    crew.configure(telegram={"allow": [OWNER], "api_url": telegram.url})
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}")
    plan = call("canvas_create", title="Plan", content="```mermaid\ngraph TD; A-->B\n```")
    model.script("go", use(plan), use(call("ask_user", question="Good?")), say("Done."))
    crew.start()
    telegram.write("go")
    telegram.expect("Good?")
    assert telegram.texts()[:2] == ["[document Plan.md]", "[photo Plan.md.png]"]
    crew.await_card("a1")
    telegram.write("yes")
    telegram.expect("Done.")
    until(lambda: not crew.queue())
    assert len(telegram.sent) == 4
