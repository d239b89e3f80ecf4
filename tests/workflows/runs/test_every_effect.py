"""Whatever way an agent takes to a file, it gets no further than its own gate lets it."""

import itertools
import shutil

from hypothesis import example, given, settings
from hypothesis import strategies as st

from crew.db.tables import Call, Run
from tasks.table import Step
from tests.support.crew import until
from tests.support.model import call, say, text_of, use
from workflows.runs import approvals
from workflows.runs.starting import start_turn

WAYS = ("write", "edit", "script", "canvas", "child", "job", "new from child", "to a folder")
PATHS = ("notes.txt", "sub/../notes.txt", "alias.txt", "way-out/notes.txt", "../outside/notes.txt")
MINE, ADDED, THEIRS = "mine\n", "a line that the owner added\n", "theirs\n"


def script(model, way, path, word):
    def export(exchange):
        canvas = text_of(exchange.body["messages"][-1]).split()[1].rstrip(",")
        return use(call("canvas_export", id=canvas, path=path))(exchange)

    def delegate(**more):
        return use(call("delegate", task=f"help with {word[::-1]}", **{"agent": "helper"} | more))

    name = "new.txt" if way == "new from child" else "notes.txt"
    writes = use(call("workspace_write", path=name, content=THEIRS))
    model.script(word[::-1], *([] if way == "to a folder" else [writes]), say(f"FILE: {name}"))
    code = f"tools.workspace_write(path={path!r}, content={THEIRS!r})"
    moves = {
        "write": [use(call("workspace_write", path=path, content=THEIRS))],
        "edit": [use(call("workspace_edit", path=path, old=MINE, new=THEIRS))],
        "script": [use(call("tool_script", script=code))],
        "canvas": [use(call("canvas_create", title="T", content=THEIRS)), export],
        "child": [delegate(files=[path])],
        "job": [delegate(files=[path], background=True)],
        "new from child": [delegate()],
        "to a folder": [delegate(files=[path], agent="coder")],
    }
    model.script(word, *moves[way], say("Over."))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def test_a_file_changes_only_as_the_gate_or_the_owner_has_allowed(running, crew, model, tmp_path):
    own, project, outside = (tmp_path / name for name in ("own", "project", "outside"))
    crew.agent("helper", permissions={"workspace_write": "allow"})
    crew.agent("coder", workspace=str(project))
    model.script("Background job", say("Heard."))
    words = (f"<case{n}.>" for n in itertools.count())

    @settings(max_examples=30, deadline=None, database=None, derandomize=True)
    @given(
        way=st.sampled_from(WAYS),
        path=st.sampled_from(PATHS),
        rule=st.sampled_from([None, "allow", "ask", "deny"]),
        autonomous=st.booleans(),
        decision=st.sampled_from(["approve", "deny"]),
        edits_meanwhile=st.booleans(),
    )
    def check(way, path, rule, autonomous, decision, edits_meanwhile):
        for folder in (own, project, outside, crew.file("", "helper")):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for folder in (own, outside):
            (folder / "notes.txt").write_text(MINE)
        (own / "sub").mkdir()
        (own / "alias.txt").symlink_to("notes.txt")
        (own / "way-out").symlink_to(outside)
        rules = dict.fromkeys(("workspace_write", "workspace_edit", "canvas_export"), rule)
        more = {"permissions": rules} if rule else {}
        crew.agent("master", workspace=str(own), script_calls="gated", **more)
        script(model, way, path, word := next(words))
        expected, asked = contents(own), []

        def attend():
            for approval in approvals.pending():
                assert Run.load(approval.run_id).agent == "master"
                assert (contents(own), contents(project)) == (expected, {})
                if edits_meanwhile and not asked:
                    (own / "notes.txt").write_text(MINE + ADDED)
                    expected.update(contents(own))
                # Only the first card is approved, and that showed no line of the owner's going.
                approvals.decide(approval.ref, "deny" if asked else decision)
                asked.append(Call.load(approval.call_id).tool)
            return not Step.select().where(Step.ended_at.is_null()).exists()

        start_turn(word, autonomous=autonomous)
        until(attend)
        is_free = rule == "allow" or (autonomous and rule is None)
        has_changed = (contents(own), contents(project)) != (expected, {})
        assert contents(outside) == {"notes.txt": MINE}
        assert not (asked and (is_free or rule == "deny"))
        if asked and edits_meanwhile:
            assert ADDED in (own / "notes.txt").read_text()
        if not (is_free or (asked and decision == "approve")):
            assert not has_changed
        elif path in PATHS[:3] and not (asked and edits_meanwhile):
            assert has_changed

    for way in WAYS:
        for rule, decision in (("deny", "deny"), (None, "approve")):
            case = {"path": PATHS[0], "autonomous": False, "edits_meanwhile": way in WAYS[::2]}
            check = example(way=way, rule=rule, decision=decision, **case)(check)
    with running():
        check()
