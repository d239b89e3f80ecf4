"""What goes wrong for an owner who reads Vietnamese is said in it, and only to the owner."""

from html import unescape

import pytest

from crew.base.translation import in_language
from crew.flows.documents import document
from crew.flows.fields import Field
from tests.support.crew import until, unused_port
from tests.support.model import call, fail, say, use
from tests.support.tools import start_call, start_script


@pytest.fixture
def server(crew):
    crew.basics["language"] = "vi"
    crew.configure()
    return crew.start()


@pytest.fixture
def owner(owner):
    return lambda *args, **form: unescape(owner(*args, **form))


def test_a_form_says_what_is_wrong_and_the_api_says_it_in_english(server, owner):
    def refused(**form):
        return owner("/schedules", 400, agent="master", text="x", **form)

    assert "không bao giờ đến hạn (phút không hợp lệ)" in refused(timing="cron", when="61 * * * *")
    assert "ngày 1 tháng Hai" in refused(timing="at", when="01/02/2031 09:00")
    assert "Có phải ý bạn là 'research-brief'?" in owner("/flows", 404, name="research-brif")
    assert "cần đầu vào “chủ đề”" in owner("/flows", 400, name="research-brief")
    assert "không có lượt chạy r9" in owner("/runs/r9", 404)
    assert "There is no run r9" in server.get("runs/r9", 404)["error"]["message"]


@pytest.mark.parametrize("is_page_first", [True, False])
def test_a_broken_file_is_explained_to_each_reader_in_their_language(server, owner, is_page_first):
    server.configure(workers=0, timezon="UTC")
    readers = [
        (lambda: owner("/crew"), "không có mục này. Có phải ý bạn là 'timezone'?"),
        (lambda: str(server.get("status")), "unknown key. Did you mean"),
    ]
    for read, words in readers if is_page_first else readers[::-1]:
        assert words in read()
    assert "workers: hãy nhập số từ 1 trở lên." in owner("/crew")
    assert "unknown key" in server.log.read_text()


def test_a_failed_turn_says_why(server, model, owner):
    model.script("go", fail(404, "Unknown model"))
    server.turn("go", "failed")
    html = owner("/chats/c1")
    assert "Không tuyến nào cho câu trả lời dùng được. local:one: lỗi 404: Unknown model." in html


def test_the_model_is_still_told_in_english(server, model):
    server.configure(approval_ttl_seconds=1)
    calls = call("workspace_reed"), call("workspace_read", path="/"), call("shell_run", command=":")
    model.script("go", use(*calls), say("Xong."))
    server.turn("go")
    mistyped, outside, expired = model.results()
    assert "Did you mean" in mistyped and "outside the workspace" in outside
    assert "expired after 1 s" in expired


def test_a_built_in_flow_from_its_form_to_its_review(server, owner):
    form = owner("/flows")
    assert "Bản tóm tắt nói về điều gì." in form and "thủ thư · nhà nghiên cứu" in form
    inputs = {"input.topic": "Approvals", "input.drill": "failure"}
    owner("/flows", name="research-brief", **inputs)
    html = until(lambda: "Cần bạn xem lại" in (page := owner("/flows/r1")) and page)
    assert "người phản biện: Thiếu trích dẫn" in html and "routed:" not in html


def test_a_ready_made_agent_is_added_as_it_was_offered(server, owner):
    assert "Thư ký" in owner("/crew")
    owner("/crew", template="secretary")
    assert "name: Thư ký" in (server.home / "agents/secretary/agent.yaml").read_text()


def test_a_wait_for_a_server_that_is_down_gives_its_cause(server, owner):
    account = {"url": f"http://127.0.0.1:{unused_port()}/me/home/"}
    server.configure(calendars={"home": account})
    server.agent("master", calendars=["home"])
    start_call(server, "calendar_list", start="2037-03-02")
    until(lambda: "không phản hồi" in owner("/queue"))


def test_the_demo_tells_its_story(owner):
    owner("/demo", play="yes")
    until(lambda: "Số lần lệnh đã chạy: 1." in owner("/demo"))


def test_a_script_and_a_saved_document_get_the_same_words_in_any_language(server):
    source = "try:\n  tools.workspace_read(path='/')\nexcept Exception as e:\n  print(e)"
    assert "outside the workspace" in server.wait(start_script(server, source))["reply"]
    with in_language("vi"):
        fields = {"close": Field(type="boolean", instruction="Whether it closed.", example=True)}
        assert document("run", fields, {"close": True}) == "# Run\n\n## Close\n\nYes\n"
