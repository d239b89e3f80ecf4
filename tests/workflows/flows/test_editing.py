import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from crew.base.errors import ConfigError, Conflict
from crew.flows import NeedsReview, Work, library
from crew.flows.fields import Fields, inside_path
from crew.flows.inputs import freeze
from tests.workflows.flows import company
from tests.workflows.flows.helpers import answer, define, events, logged, role
from web.pages import flow_fields
from workflows.flows.built_in.research_brief import review
from workflows.flows.built_in.software_company import check_test_result
from workflows.server.flow_editing import STARTER, EditableFlow

ORDER = "flow", "run", "software-company", "--input", "requirement=A tip calculator"


def test_a_new_prd_gets_new_tests_and_the_owners_files_are_kept(crew, model, tmp_path):
    company.hire(model)
    crew.cli(*ORDER, "--autonomous", "--output", str(tmp_path / "tips"))
    (tmp_path / "tips/tips.py").write_text("# mine")
    prd = company.PRD | {"requirements": [{"id": "R1", "priority": "P0", "text": "Another"}]}
    edit = "flow", "resume", "r1", "--artifact", str(crew.write("edit", json.dumps(prd))), "--kind"
    assert "cannot be edited" in crew.cli(*edit, "test_result", expect=2).stderr
    assert crew.cli_json(*edit, "prd")["stage"] == "done"
    assert len(model.asked("the qa")) == 2
    assert [path.read_text() for path in tmp_path.glob("tips/tips.py.before-*")] == ["# mine"]


def test_tests_that_print_much_still_pass(crew, model):
    company.hire(model)
    noisy = company.TEST.replace("115)", "100.15)") + "        print('x' * 9000)\n"
    model.script("the qa", answer(files=[{"path": "tests/test_tips.py", "content": noisy}]))
    assert "routed:revise" not in events(crew.cli_json(*ORDER, "--autonomous"))


def test_an_edit_repeats_no_step_of_unknown_outcome(crew):
    code = """
        def bill(work): return {"text": "x"}
        def pay(work):
            log("paid")
            os.kill(os.getpid(), 9)
    """
    payer = role("bill", "receipt", function="pay", repeatable=False)
    define(crew, {"biller": role("inputs", "bill", function="bill"), "payer": payer}, code)
    crew.cli("flow", "run", "mine", expect=-9)
    crew.cli("flow", "resume", "r1", expect=2)
    edit = "--artifact", str(crew.write("edit", "y")), "--kind", "bill"
    assert "--confirm" in crew.cli("flow", "resume", "r1", *edit, expect=1).stderr
    assert logged(crew) == ["paid"]


def test_the_owners_draft_is_not_remade_when_it_is_rejected(crew):
    brief = "flow", "run", "research-brief", "--input", "topic=Retries"
    crew.cli(*brief)
    edit = str(crew.write("edit", "# Mine\n\nUncited."))
    view = crew.cli_json("flow", "resume", "r1", "--artifact", edit, expect=1)
    assert (view["stage"], view["result"]["draft"]["markdown"][:6]) == ("human_review", "# Mine")


def test_notes_may_hold_brackets_but_not_the_output(crew):
    notes = crew.write("notes/queues.md", '# Queues\n\nRead config["depth"] first.\n').parent
    brief = (
        "flow",
        "run",
        "research-brief",
        "--input",
        "topic=queues",
        "--input",
        f"sources={notes}",
    )
    assert crew.cli_json(*brief)["stage"] == "ready_to_publish"
    assert "part of the input" in crew.cli(*brief, "--output", f"{notes}/b.md", expect=2).stderr


@pytest.mark.parametrize(
    ("draft", "passes"),
    [
        ("# T\n\n- a [s]\n\n# Unknowns\n\n- none", True),
        ("# T\n\n## Sources\n\nInvented.\n\n## Facts\n\n- a [s]", False),
        ("# Sources\n\nInvented.\n\n- a [s]", False),
        ("T\n===\n\n- a [s]\n\nSources\n---\n\n- s: Notes", True),
        ("- a [s]\n\n# Sources\n\nInvented.", False),
        ("| Claim |\n|---|\n| a [s] |", True),
        ("| Claim |\n|---|\n| a [s] |\n| Invented |", False),
        ("- a [s]\n\nInvented.\n---", False),
        ("It is a. [s]\n---", True),
        ("- a [s] [RFC-7231](x)", True),
    ],
)
def test_only_a_closing_section_needs_no_citation(draft, passes):
    found = {"claims": [{"text": "a", "source_ids": ["s"]}], "unknowns": []}
    seen = {
        "catalog": {"sources": [{"id": "s", "title": "Notes", "claims": ["a"]}]},
        "research": found,
    }
    assert review(Work(seen | {"draft": {"markdown": draft}}, None, ""))["passed"] == passes


def test_a_path_with_two_slashes_is_outside():
    with pytest.raises(ValueError, match="inside the project"):
        inside_path("//tests/test_tips.py")


def test_tests_that_were_all_skipped_are_no_pass():
    def judged(ran):
        output = f"Ran {ran} tests in 0.0s\n\nOK (skipped=2)"
        return check_test_result(Work({}, None, "", artifact={"exit_code": 0, "output": output}))

    assert judged(3) == []
    with pytest.raises(NeedsReview, match="skipped"):
        judged(2)


def test_the_form_keeps_what_is_untouched_and_types_what_is_changed():
    declared = TypeAdapter(Fields).validate_python(
        {
            "files": {"type": "list of file", "instruction": ""},
            "sizes": {"type": "list of integer", "instruction": "", "example": [1]},
            "is_done": {"type": "boolean", "instruction": "", "example": True},
        }
    )
    files = [{"path": "a", "content": "x"}, {"path": "b", "content": "\x1b[0m\r\n"}]
    was = {"files": files, "sizes": [1], "is_done": False}

    def submitted(controls):
        for each in controls:
            yield from submitted(each.inner) if each.inner else [(each.name, each.value)]
            yield from [(f"item.{each.name}", "")] if each.look in ("item", "new") else []

    form = dict(submitted(flow_fields.controls(declared, was)))
    assert flow_fields.read(declared, form, was) == was
    form |= {"remove.field.files.0": "on", "field.sizes": "1\n\n 20 ", "field.is_done": "true"}
    changed = {"files": files[1:], "sizes": [1, 20], "is_done": True}
    assert flow_fields.read(declared, form, was) == changed


def test_a_built_in_flow_becomes_the_owners_with_its_sample(home):
    flow = EditableFlow("research-brief")
    text, code, version = flow.read()
    with pytest.raises(ConfigError, match="nobody"):
        flow.save(text.replace("function: write", "agent: nobody"), code, version)
    flow.save(text, code, version)
    own = library.load("research-brief")
    assert (own.path.parent, own.code) == (home / "flows", code)
    assert freeze(own, {"topic": "Retries"}, Path)[0]["sources"].startswith(str(home))
    EditableFlow("research-brief").delete()
    assert library.load("research-brief").path.parent == library.BUILT_IN


@pytest.mark.parametrize(
    ("other", "name", "is_own"),
    [("research_brief", "research-brief", False), ("a_b", "a-b", False), ("a_b", "a-b", True)],
)
def test_saving_a_flow_leaves_the_python_of_one_with_a_like_name(home, other, name, is_own):
    (home / "flows").mkdir(exist_ok=True)
    for each in [other, *[name] * is_own]:
        (home / f"flows/{each}.yaml").write_text(STARTER)
    (home / f"flows/{other}.py").write_text("# Mine")
    text, code, version = EditableFlow(name).read()
    code = code.replace("Mine", "Changed")
    EditableFlow(name).save(text, code, version)
    assert (library.load(other).code, library.load(name).code) == ("# Mine", code)
    EditableFlow(name).delete()
    assert library.load(other).code == "# Mine"


@pytest.mark.parametrize("name", ["research-brief", "a_b"])
def test_a_first_save_is_refused_if_other_python_has_its_name(home, name):
    (home / "flows").mkdir(exist_ok=True)
    (home / "flows/a-b.yaml").write_text(STARTER)
    (mine := home / f"flows/{name}.py").write_text("# Mine")
    text, code, version = EditableFlow(name).read()
    with pytest.raises(Conflict, match=f"{name}.py"):
        EditableFlow(name).save(text, f"{code}# More", version)
    assert mine.read_text() == "# Mine" and not mine.with_suffix(".yaml").exists()
