import json

import pytest

from tests.support.model import Hold, call, delta_event, events, fail, use


def test_everything_under_api_needs_the_token(server):
    assert server.http.get(f"{server.url}/healthz").status_code == 200
    assert (server.home / "token").stat().st_mode & 0o777 == 0o600
    for path in ("runs", "events", "no-such-route"):
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xe9"}):
            response = server.http.get(f"{server.url}/api/{path}", headers=headers)
            assert (response.status_code, response.json()["error"]["code"]) == (401, "Unauthorized")


def test_crew_token_takes_the_place_of_the_file(crew):
    crew.env["CREW_TOKEN"] = "chosen-by-the-owner"
    assert crew.start().get("runs") == {"runs": [], "next": None}


def test_a_foreign_host_or_origin_is_refused(server):
    refused = server.request("GET", "/api/runs", headers={"Host": "crew.example.com"})
    assert refused.status_code == 403 and "allowed_hosts" in refused.text
    server.configure(allowed_hosts="crew.example.com")
    assert server.request("GET", "/api/runs", headers={"Host": "crew.example.com"}).is_success
    for origin in ("https://evil.example", "null", "http://127.0.0.1:1"):
        sent = server.request(
            "POST", "/api/inbound", json={"text": "x"}, headers={"Origin": origin}
        )
        assert sent.status_code == 403
    assert server.get("runs")["runs"] == []


def test_the_login_cookie_opens_the_api_but_changes_need_the_pages_origin(server):
    login = server.http.get(server.link)
    assert (login.status_code, login.headers["Location"]) == (303, "/")
    assert (
        "HttpOnly" in login.headers["Set-Cookie"]
        and server.token not in login.headers["Set-Cookie"]
    )
    assert server.http.get(f"{server.url}/api/runs").is_success
    inbound = {"url": f"{server.url}/api/inbound", "json": {"text": "hi"}}
    assert server.http.post(**inbound).status_code == 403
    assert server.http.post(**inbound, headers={"Origin": server.url}).status_code == 202


def test_bad_requests_get_an_error_that_names_the_cause(server):
    for body, status, told in (
        ("{", 400, "not valid JSON"),
        ("[1]", 400, "JSON object"),
        ({}, 400, "text: Field required"),
        ({"text": " "}, 400, "empty"),
        ({"text": "x", "if_busy": "wait"}, 400, "'queue' or 'steer'"),
        ({"text": "x", "agnt": "a"}, 400, "The fields are text, agent"),
        ({"text": "x", "agent": "../agents"}, 404, "no agent"),
        ({"text": "x", "conversation_id": "c99"}, 404, "no conversation c99"),
    ):
        content = body if isinstance(body, str) else json.dumps(body)
        response = server.request("POST", "/api/inbound", content=content)
        assert response.status_code == status
        assert told in response.json()["error"]["message"]
    for query in ({"limit": "0"}, {"limit": "x"}, {"cursor": "'"}, {"status": "wating"}):
        assert server.get("runs", 400, **query)["error"]["code"] == "BadInput"
    assert "no run id" in server.get("runs/s1", 404)["error"]["message"]
    assert server.get("approvals/a1", 405)["error"]["code"] == "MethodNotAllowed"
    assert server.get("runs")["runs"] == []


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_one_megabyte_gets_413(server, chunked):
    for size, status in ((5_000_000, 413), (1_000_000, 413), (999_000, 202)):
        body = json.dumps({"text": "x" * size}).encode()
        response = server.request("POST", "/api/inbound", content=iter([body]) if chunked else body)
        assert response.status_code == status


def test_listings_are_paged_with_stuck_steps_first(server, model):
    def pages(name, key, **query):
        page = server.get(name, limit=2, **query)
        following = pages(name, key, **query | {"cursor": page["next"]}) if page["next"] else []
        return [item.get("run_id", item["id"]) for item in page[key]] + following

    server.agent("helper")
    model.script("gated", use(call("shell_run", command="true")))
    model.script("broken", fail(400))
    waiting = [server.turn("gated", "waiting")["id"] for _ in range(3)]
    failed = [server.turn("broken", "failed", agent="helper")["id"] for _ in range(3)]
    assert pages("runs", "runs") == (waiting + failed)[::-1]
    assert (
        pages("runs", "runs", agent="helper")
        == pages("runs", "runs", status="failed")
        == failed[::-1]
    )
    assert pages("approvals", "approvals") == waiting
    assert pages("queue", "steps") == failed + waiting
    assert pages("queue", "steps", stuck=1) == failed
    assert "steps" not in server.get("runs")["runs"][0]


def test_streamed_text_holds_back_secrets_and_tool_markup(server, model):
    server.write("env", "MY_KEY=sk-split-in-two")
    pauses = [Hold() for _ in range(3)]
    pieces = [
        delta_event({"content": text}) for text in ("It is sk-spl", "it-in-two! <tool_", "call>x")
    ]
    model.script(
        "go", events(*(part for pair in zip(pieces, pauses, strict=True) for part in pair))
    )
    server.send("go")
    headers = {"Authorization": f"Bearer {server.token}"}
    with server.http.stream(
        "GET", f"{server.url}/api/events?conversation=c1", headers=headers
    ) as stream:
        drafts = (json.loads(line[5:]) for line in stream.iter_lines() if '"text"' in line)
        assert next(drafts)["text"] == "It is "
        pauses[0].release()
        assert next(drafts)["text"] == "It is [secret]! "
