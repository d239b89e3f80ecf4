"""What the pages do that needs no browser to see."""

import re
import socket
from contextlib import ExitStack

from tests.support.model import by_model, call, fail, say, use
from web.app import GROUPS
from web.markdown import markdown

HOSTILE = "<img src=x onerror=alert(1)>\"'"


def test_every_route_needs_the_login_and_every_change_the_pages_own_origin(server):
    routes = [
        entry for group in GROUPS for entry in group.routes.entries if not entry.get("public")
    ]
    requests = [(r["method"], server.url + re.sub(r"<\w+>", "1", r["path"])) for r in routes]
    for method, url in requests:
        response = server.http.request(method, url)
        assert response.status_code == 401 or response.headers["Location"].split("?")[0] == "/login"
    server.http.get(server.link)
    for url in (url for method, url in requests if method == "POST"):
        for headers in ({}, {"Origin": "https://evil.example"}):
            assert server.http.post(url, headers=headers).status_code == 403, url


def test_a_decision_by_get_is_refused(server, model, owner):
    model.script("go", use(call("shell_run", command="true")))
    server.turn("go", "waiting")
    owner("/approvals/a1?decision=approve", 405)
    assert len(server.approvals()) == 1


def test_text_from_models_tools_and_files_stays_text_on_every_page(server, model, owner):
    server.write("env", "MY_KEY=sk-never-shown")
    text = f"{HOSTILE} sk-never-shown \u202e"
    server.agent("helper", name=text, description=text)
    server.write("agents/helper/SOUL.md", f"</textarea>{text}")
    server.put("file", text)
    asks = call("ask_user", question=text, options=[text], default=text)
    gated = (
        call("shell_run", command=f"# {text}"),
        call("workspace_write", path="file", content=text * 2),
    )
    first = call("workspace_read", path="file"), call("progress_note", text=text), call(text, text)
    model.script("onerror", use(*first, content=f"{text}\nFILE: {text}"), use(asks, *gated))
    run = server.turn(text, "waiting")
    server.decide(server.approvals(3)[1], "deny", reason=text)
    paths = [
        "/",
        "/chats",
        "/chats/c1",
        "/approvals",
        "/approvals?tab=past",
        "/queue",
        "/runs",
        "/costs",
    ]
    paths += ["/crew", "/crew/helper/SOUL.md", "/crew/helper/agent.yaml", "/crew/master/prompt"]
    for path in [*paths, *(f"/runs/r1?step={step['id']}" for step in run["steps"])]:
        html = owner(path)
        assert "&lt;img src=x" in html, path
        assert not re.search("<img src=x|sk-never-shown|\u202e", html), path
    assert "readonly" in owner("/crew/helper/SOUL.md")
    version = re.search(r'name="version" value="(\w+)"', owner("/crew/helper/SOUL.md"))[1]
    assert "holds a secret" in owner("/crew/helper/SOUL.md", 400, text="[secret]", version=version)
    policy = server.http.get(server.url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_card_hides_no_character_and_no_replaced_file(server, model, owner):
    server.put("big.bin", b"\0" * 5000)
    sly = call("shell_run", command="echo \\\r\ntouch x; cp \u200f1\u00a02")
    model.script("go", use(sly, call("workspace_write", path="big.bin", content="tiny")))
    server.turn("go", "waiting")
    for shown in (owner("/approvals"), server.cli("approvals").stdout):
        assert "echo \\\\r\n" in shown and r"cp \u200f1\xa02" in shown
    assert "replaces an existing file of 5,000 bytes" in owner("/approvals")


def test_a_request_cut_off_half_way_changes_nothing(server):
    host, body = server.url.removeprefix("http://"), "request_id=once&text=the+first+half"
    head = f"POST /chats HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {server.token}\r\n"
    with socket.create_connection(host.split(":")) as connection:
        connection.sendall(f"{head}Content-Length: 5000\r\n\r\n{body}".encode())
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    assert server.get("runs")["runs"] == []


def test_markdown_loads_nothing_and_links_only_to_the_web():
    html = markdown(
        "![pixel](https://t.example/p.png) [a](javascript:alert(1)) [b](/logout) <script>x</script>"
        "\n\n| n |\n|--:|\n| 1 |\n\nnotes.md &#x202e; https://a.example/_b_"
    )
    assert re.findall(r'href="(.*?)"', html) == ["https://t.example/p.png", "https://a.example/_b_"]
    assert not re.search("<img|<script|style=|\u202e", html)


def test_a_table_cell_may_hold_a_line_break_and_no_other_markup():
    shown = markdown("| h |\n|-|\n| a<br>b <i>&lt;br&gt; `<br>` |\n\nc<br>d")
    assert "<td>a<br>b &lt;i&gt;&lt;br&gt; <code>&lt;br&gt;</code></td>" in shown
    assert "c&lt;br&gt;d" in shown


def test_only_plain_images_are_served_inline_and_only_from_the_workspace(server, owner, tmp_path):
    server.put("drawing.svg", "<svg onload='alert(1)'/>")
    server.put("disguised.png", "<html><script>alert(1)</script>")
    server.put("real.bin", b"\x89PNG\r\n\x1a\n")
    server.file("link").symlink_to(server.home / "token")

    def fetch(path):
        return server.http.get(f"{server.url}/files/master", params={"path": path})

    for name in ("drawing.svg", "disguised.png"):
        headers = fetch(name).headers
        assert headers["Content-Type"] == "application/octet-stream"
        assert headers["Content-Disposition"].startswith("attachment")
        assert headers["X-Content-Type-Options"] == "nosniff"
    assert fetch("real.bin").headers["Content-Type"] == "image/png"
    for path in ("link", "../../../token", str(server.home / "token"), ""):
        assert fetch(path).status_code == 404


def test_uploads_get_safe_names_replace_nothing_and_have_a_limit(server):
    def upload(name, content):
        options = {"params": {"name": name}, "headers": {"X-Crew-Script": "1"}}
        return server.request("POST", "/files/master", content=content, **options)

    assert upload("../../.bashrc", b"one").json() == {"path": "inbox/bashrc"}
    assert upload("bashrc", b"two").json() == {"path": "inbox/bashrc-2"}
    refused = upload("big", b"x" * (20 * 1024 * 1024 + 1))
    assert refused.status_code == 413 and "20 MB" in refused.json()["error"]["message"]


def test_streams_past_the_limit_are_refused_and_the_api_still_answers(server):
    headers = {"Authorization": f"Bearer {server.token}"}
    with ExitStack() as stack:
        streams = [
            stack.enter_context(
                server.http.stream("GET", f"{server.url}/api/events", headers=headers)
            )
            for _ in range(70)
        ]
        assert [stream.status_code for stream in streams] == [200] * 48 + [503] * 22
        server.turn("hi")


def test_a_revoked_grant_asks_again(server, model, owner):
    model.script("go", use(call("shell_run", command="true")), say("ok"))
    run_id = server.turn("go", "waiting")["id"]
    owner("/approvals/a1", decision="always")
    server.wait(run_id)
    server.turn("go", after=run_id)
    assert "/grants/g1/revoke" in owner("/approvals?tab=grants")
    owner("/grants/g1/revoke", sure="yes")
    server.send("go", after=run_id)
    assert server.approvals()[0]["id"] == "a2"


def test_reordering_routes_keeps_comments_and_refuses_a_stale_page(server, model, owner):
    text = "# mine\nroutes:\n- ollama:a  # fast\n- ollama:b\n"
    config = server.write("config.yaml", text.replace("\n", "\r\n"))
    version = re.search(r'name="version" value="(\w+)"', owner("/crew"))[1]
    assert "no provider" in owner("/settings/routes", 400, add="nowhere:c", version=version)
    owner("/settings/routes", up="ollama:b", version=version)
    reordered = config.read_bytes()
    assert re.fullmatch(
        rb"# mine\r\nroutes:\r\n *- ollama:b\r\n *- ollama:a +# fast\r\n", reordered
    )
    assert "has changed" in owner("/settings/routes", 409, remove="ollama:a", version=version)
    assert config.read_bytes() == reordered


def test_agents_that_cannot_be_added_or_deleted(server, model, owner):
    server.agent("busy")
    model.script("go", use(call("shell_run", command="true")))
    server.turn("go", "waiting", agent="busy")
    assert "letters, digits" in owner("/crew", 400, id="../escape")
    assert "already an agent" in owner("/crew", 409, id="Master")
    assert "Cancel that first" in owner("/crew/busy/delete", 409, sure="yes")
    assert "always exists" in owner("/crew/master/delete", 400, sure="yes")
    owner("/crew/busy/workspace", 404)


def test_costs_and_the_export_add_up_across_agents_and_routes(server, model, owner):
    server.configure(routes=["local:one", "local:two"])
    server.agent("helper")
    model.script("child job", by_model(one=fail(404), two=say("part", cost=0.25)))
    model.script(
        "go",
        use(call("delegate", agent="helper", task="child job"), cost=0.1),
        say("ok", cost=0.02),
    )
    server.turn("go")
    words = " ".join(re.sub(r"<[^>]+>", " ", owner("/costs")).split())
    for row in ("Today $0.37 / $5.00", "helper $0.25 1", "local:one $0.12 2", "$0.37 $0.50 By day"):
        assert row in words
    assert ">fallback<" in owner("/runs/r1")
    [step] = server.get("runs/r1/export")["children"][0]["steps"]
    assert (step["input"], step["reply"], step["route"]) == ("child job", "part", "local:two")


def test_a_long_conversation_is_paged(server, owner):
    first = server.turn("message 0")["id"]
    for number in range(1, 22):
        server.turn(f"message {number}", after=first)
    latest = owner("/chats/c1")
    earlier = owner("/chats/c1" + re.search(r'href="(\?before=\d+)"', latest)[1])
    bubbles = re.findall(r'class="bubble"[^>]*>message (\d+)', earlier + latest)
    assert bubbles == [str(number) for number in range(22)]


def test_the_page_speaks_vietnamese_and_the_api_does_not(server, model, owner):
    server.configure(language="vi")
    model.script("go", use(call("shell_run", command="true")))
    assert "your approval" in server.turn("go", "waiting")["why"]
    html = owner("/queue")
    assert '<html lang="vi">' in html and "Đã chờ bạn duyệt “Chạy " in html


def test_the_page_names_a_call_in_words_and_the_api_by_its_tool(server, model, owner):
    model.script("go", use(call("workspace_write", path="<b>.md", content="x")), say("Done."))
    assert "workspace_write “<b>.md”" in server.turn("go", "waiting")["why"]
    for path in ("/chats/c1", "/approvals"):
        assert "Write &lt;b&gt;.md</h3>" in (html := owner(path))
        assert "master wants to use workspace_write" in html and "allows workspace_write" in html
    assert "your approval of “Write &lt;b&gt;.md”" in owner("/queue")
    assert "<b>Write &lt;b&gt;.md</b>" in owner("/runs/r1")


OWN_TOOLS = '''
from crew import tool

@tool(read_only=True, words=lambda city: f"Check the sky over {city}")
def sky(city: str):
    """Look up."""

@tool(read_only=True)
def count_sheep(field: str):
    """Count."""
'''


def test_the_owners_tools_have_their_own_words_or_their_name(server, model, owner):
    server.write("tools/mine.py", OWN_TOOLS)
    calls = call("sky", city="Huế"), call("count_sheep", field="north"), call("no_such", a=[1])
    model.script("go", use(*calls), say("Done."))
    server.turn("go")
    html = owner("/chats/c1")
    assert re.findall("<summary>.*<b>(.*)</b>", html) == [
        "Check the sky over Huế",
        "Count sheep: north",
        "No such",
    ]
    assert ">count_sheep</code>" in html
