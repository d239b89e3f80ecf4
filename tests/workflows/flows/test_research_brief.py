import json
import subprocess
import sys

import pytest

from tests.support.crew import until
from tests.support.model import Hold, tries
from tests.workflows.flows.helpers import answer, events, reach, start
from workflows.flows.built_in.research_brief import review

SOURCE = {"id": "s1", "title": "Notes", "topics": ["Queues"], "claims": ["A queue keeps order."]}
CLAIMS = [{"text": "It keeps order.", "source_ids": ["s1"]}]


@pytest.fixture
def catalog(tmp_path):
    path = tmp_path / "catalog.json"
    path.write_text(json.dumps({"schema_version": 1, "sources": [SOURCE]}))
    return path


def brief(crew, *args, expect=0, **inputs):
    given = {"topic": "Agent reliability"} | inputs
    flags = [word for key, value in given.items() for word in ("--input", f"{key}={value}")]
    return crew.cli_json("flow", "run", "research-brief", *flags, *map(str, args), expect=expect)


def test_it_works_with_no_model_and_names_its_intent(crew, model):
    crew.write("config.yaml", "")
    first, second = brief(crew), brief(crew)
    assert (first["stage"], first["attempt"], model.requests) == ("ready_to_publish", 1, [])
    assert "routed:pass" in events(first) and first["result"]["review"]["passed"]
    for claim in first["result"]["research"]["claims"]:
        assert f"{claim['text']} [{claim['source_ids'][0]}]" in first["result"]["draft"]["markdown"]
    for key in ("operation_id", "catalog_fingerprint"):
        assert first[key] == second[key]
    assert first["run_id"] != second["run_id"]
    assert brief(crew, topic="Retries")["operation_id"] != first["operation_id"]


def test_a_brief_names_the_file_and_section_of_each_source(crew):
    crew.write("notes/queues [old].md", "# Order\n\nA queue keeps order.\n\n# Other\n\nNo.")
    view = brief(crew, topic="order", sources=crew.home / "notes")
    assert view["result"]["draft"]["markdown"].endswith(
        "order. [source-1]\n\n## Sources\n\n- source-1: queues [old].md: Order\n"
    )


def test_it_works_without_asserts_and_with_warnings_as_errors(crew, tmp_path):
    python = [sys.executable, "-O", "-W", "error", "-m", "crew.cli"]
    order = ["flow", "run", "research-brief", "--input", "topic=Retries", "--output", "out.md"]
    done = subprocess.run([*python, *order], env=crew.env, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"reviewer, review v1: routed:pass" in done.stderr
    assert "[source-4]" in (tmp_path / "out.md").read_text()


def test_a_dropped_citation_is_revised_within_two_attempts(crew):
    once = brief(crew, drill="revision")
    assert (once["attempt"], events(once).count("routed:revise")) == (2, 1)
    always = brief(crew, drill="failure", expect=1)
    assert (always["stage"], always["attempt"]) == ("human_review", 2)
    assert "Missing citation" in always["result"]["review"]["reasons"][0]
    assert crew.cli_json("queue", "--stuck")["steps"] == []

    again = crew.cli_json("flow", "resume", "r2", expect=1)
    assert (again["stage"], again["attempt"]) == ("human_review", 3)
    edit = ("flow", "resume", "r2", "--artifact", str(crew.write("draft.md", '{"markdwn": "x"}')))
    assert "markdwn" in crew.cli(*edit, expect=2).stderr
    crew.write("draft.md", "# Mine\n\nInvented. [source-9]\n")
    assert "source-9" in crew.cli_json(*edit, expect=1)["why"]
    crew.write("draft.md", once["result"]["draft"]["markdown"])
    assert crew.cli_json(*edit)["stage"] == "ready_to_publish"


def test_the_owner_can_stop_it_at_review(crew):
    brief(crew, drill="failure", expect=1)
    crew.cli("cancel", "r1")
    assert crew.cli_json("flow", "resume", "r1", expect=1)["stage"] == "cancelled"


@pytest.mark.parametrize("roles", ["offline", "model"])
def test_a_topic_with_no_source_gets_no_claim(crew, model, tmp_path, roles):
    view = brief(crew, "--output", tmp_path / "out", topic="Moon cheese", roles=roles, expect=1)
    assert (view["stage"], view["result"]["research"]["claims"]) == ("human_review", [])
    assert view["result"]["research"]["unknowns"] and "routed:revise" not in events(view)
    assert model.requests == [] and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"sources": [SOURCE, SOURCE]}, "duplicate source id 's1'"),
        ({"sources": [SOURCE | {"claims": []}]}, "sources.0.claims: it is empty"),
        ({"sources": [SOURCE | {"claims": [" "]}]}, "sources.0.claims.0: it is empty"),
        ({"sources": [SOURCE | {"colour": "red"}]}, "colour: unknown field"),
        ({"schema_version": 2}, "schema_version is 2"),
        ({"schema_version": True}, "schema_version"),
    ],
)
def test_a_bad_catalog_is_refused_by_name(crew, catalog, change, named):
    catalog.write_text(json.dumps(json.loads(catalog.read_text()) | change))
    view = brief(crew, topic="Queues", sources=catalog, expect=2)
    assert view["stage"] == "error" and named in view["error"]


def test_bad_inputs_start_nothing(crew):
    assert "Did you mean 'roles'" in brief(crew, role="model", expect=2)["error"]
    assert "needs the input topic" in brief(crew, topic=" ", expect=2)["error"]
    assert "no file or folder" in brief(crew, sources="/nowhere", expect=2)["error"]
    assert crew.cli_json("runs")["runs"] == []


def test_a_folder_of_notes_is_a_catalog(crew):
    crew.write(
        "notes/a.md",
        "\ufeff# Dị ứng\r\n\r\nPeanuts [1] are bad.\r\n- So is soy.\r\n# Tea\r\nIs fine.",
    )
    crew.write("notes/deep/b.txt", "The di ung clinic opens at nine.\n\nUnrelated.")
    crew.write("notes/c.png", b"\x89PNG\0")
    view = brief(crew, topic="DI UNG", sources=crew.home / "notes")
    texts = [claim["text"] for claim in view["result"]["research"]["claims"]]
    assert texts == ["Peanuts [1] are bad.", "So is soy.", "The di ung clinic opens at nine."]


def test_publishing_recovers_the_same_content_and_overwrites_no_other(crew, tmp_path):
    out = tmp_path / "new" / "brief.md"
    first = brief(crew, "--output", out)
    assert (first["stage"], first["publication"]["recovered"]) == ("published", False)
    assert out.read_text() == first["result"]["draft"]["markdown"]
    written = out.stat()
    assert brief(crew, "--output", out)["publication"]["recovered"] is True
    taken = brief(crew, "--output", out, topic="Retries", expect=2)
    assert taken["stage"] == "ready_to_publish" and "never overwritten" in taken["error"]
    assert (out.stat().st_mtime_ns, out.stat().st_ino) == (written.st_mtime_ns, written.st_ino)
    assert list(out.parent.iterdir()) == [out]
    elsewhere = crew.cli_json("flow", "resume", "r3", "--output", str(tmp_path / "other.md"))
    assert elsewhere["stage"] == "published"


def test_an_approval_is_bound_to_its_content(crew, tmp_path):
    out = tmp_path / "brief.md"
    first = brief(crew, "--output", out, approval="true", expect=1)
    assert first["stage"] == "awaiting_approval" and not out.exists()
    changed = first["result"]["draft"]["markdown"].replace("Agent", "Crew")
    edit = "--artifact", str(crew.write("draft.md", changed))
    second = crew.cli_json("flow", "resume", "r1", *edit, expect=1)
    assert second["approval_id"] not in (None, first["approval_id"])
    crew.cli("approve", first["approval_id"], expect=1)
    crew.cli("approve", second["approval_id"], "--always")
    assert crew.cli_json("flow", "resume", "r1")["stage"] == "published"
    assert out.read_text() == changed
    crew.cli("approve", second["approval_id"], expect=1)
    assert crew.sql("SELECT * FROM standing_grant") == []


@pytest.mark.parametrize("what", ["catalog", "draft"])
def test_publishing_fails_closed_on_a_change(crew, catalog, tmp_path, what):
    out = tmp_path / "brief.md"
    view = brief(crew, "--output", out, topic="Queues", sources=catalog, approval="true", expect=1)
    crew.cli("approve", view["approval_id"])
    if what == "catalog":
        catalog.write_text(catalog.read_text().replace("Notes", "Other notes"))
    else:
        crew.sql("UPDATE artifact SET data = replace(data, 'keeps', 'loses') WHERE kind = 'draft'")
    assert "has changed" in crew.cli_json("flow", "resume", "r1", expect=2)["error"]
    assert not out.exists()
    # The approval is used up.
    assert crew.cli_json("flow", "resume", "r1", expect=1)["approval_id"] == "a2"


def test_agents_work_under_the_same_schemas_and_reviewer_through_kills(server, model, catalog):
    invented = [{"text": "It flies.", "source_ids": ["s7"]}]
    found = (answer(claims=claims, unknowns=[]) for claims in (invented, CLAIMS))
    model.script("the researcher", tries(*found))
    cited = Hold(answer(markdown="# Queues\n\nIt keeps order. [s1]"))
    model.script("the writer", tries(answer(markdown="# Queues\n\nIt keeps order."), cited))
    inputs = {"topic": "Queues", "sources": str(catalog), "roles": "model", "approval": True}
    run = start(server, "research-brief", inputs=inputs, output="brief.md")
    until(lambda: cited.arrivals)
    server.restart()
    cited.release()
    [approval] = server.approvals()
    server.restart()
    server.decide(approval)
    assert events(reach(server, run, "published")).count("routed:revise") == 2
    assert server.lines("brief.md")[-1] == "It keeps order. [s1]"
    assert len(model.asked("the researcher")) == 2
    assert "Missing citation" in json.dumps(model.asked("the writer")[-1])


def test_the_trials_report_a_pass_rate_and_a_cost(crew, model):
    claims = [{"text": "Calls may be billed twice.", "source_ids": ["source-4"]}]
    model.script("the researcher", answer(claims=claims, unknowns=[]))
    model.script("the writer", answer(markdown="Calls may be billed twice. [source-4]"))
    report = crew.cli_json("flow", "trial", "research-brief", expect=1)
    assert (report["pass_rate"], report["cost_usd"]) == (0.4, 0.01)


def test_underlined_headings_are_headings(crew):
    crew.write("notes/a.md", "---\nk: v\n---\nNode.js upgrade\n===\nSetup\n---\nRun it.\n")
    [source] = brief(crew, topic="upgrade", sources=crew.home / "notes")["result"]["catalog"][
        "sources"
    ]
    assert (source["title"], source["claims"]) == ("a.md: Setup", ["Run it."])


@pytest.mark.parametrize(("line", "passes"), [("Billing", True), ("Billing was hacked.", False)])
def test_only_a_sources_name_may_stand_uncited_under_sources(line, passes):
    work = {
        "catalog": {"sources": [{"id": "s1", "title": "Billing", "claims": ["a"]}]},
        "research": {"claims": [{"text": "a", "source_ids": ["s1"]}], "unknowns": []},
        "draft": {"markdown": f"- a [s1]\n\n# Sources\n\n{line}"},
    }
    assert review(work)["passed"] == passes
