import html
import re
import subprocess
import tarfile

import pytest

from tests.support.crew import until, unused_port
from tests.support.tools import result_of
from tests.workflows.mcp.vault import consent, vault, visit


def printed_address(stream):
    return next(found[0] for line in stream if (found := re.search(r"http://\S+", line)))


def log_in(crew):
    crew.env["BROWSER"] = "true"
    login = crew.spawn("mcp", "login", "vault", stderr=subprocess.PIPE)
    visit(consent(printed_address(login.stderr)))
    assert "Signed in to vault. Its tools: 2." in login.communicate()[0]


def begin_on_page(server):
    asked = {"data": {"server": "vault"}, "headers": {"Origin": server.url}}
    answer = server.request("POST", "/connections/mcp/sign-in", follow_redirects=True, **asked)
    link = re.search(r'href="([^"]+)"[^>]*>Go on to', answer.text)
    return html.unescape(link[1] if link else answer.text)


def come_back(server, address):
    return server.request("GET", address.removeprefix(server.url), follow_redirects=True).text


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_sign_in_in_the_terminal_is_refreshed_and_outlives_a_kill(crew, transport):
    with vault(crew, transport) as far:
        assert "crew mcp login vault" in result_of(crew.start(), "mcp__vault__whoami")
        assert not (crew.home / ".sign-ins").exists() and not (crew.home / "env").exists()
        log_in(crew)
        assert result_of(crew, "mcp__vault__whoami") == "[secret] may read"
        for count, before_call in ((4, lambda: None), (6, crew.restart)):
            far.control("access")
            before_call()
            assert result_of(crew, "mcp__vault__whoami") == "[secret] may read"
            assert len(far.control()["issued"]) == count
        assert re.search(rf"vault\s+{transport}\s+connected", crew.cli("mcp", "list").stdout)

        issued = far.control("access", "refresh")["issued"]
        refused = result_of(crew, "mcp__vault__whoami")
        assert "crew mcp login vault" in refused and "unknown" not in refused
        until(lambda: "needs sign-in" in crew.request("GET", "/connections").text)
    files = [crew.log, *filter(lambda path: path.is_file(), crew.home.rglob("*"))]
    stored = b"".join(path.read_bytes() for path in files) + str(crew.model.requests).encode()
    assert [token for token in issued if token.encode() in stored] == []


def test_a_pasted_sign_in_stays_out_of_backups_and_is_revoked_on_logout(crew, tmp_path):
    with vault(crew) as far:
        login = crew.spawn("mcp", "login", "vault", "--paste", stdin=subprocess.PIPE)
        back = consent(printed_address(login.stdout))
        assert "Signed in to vault." in login.communicate(f" {back}\n")[0]
        crew.cli("backup", str(tmp_path / "backup.tgz"))
        with tarfile.open(tmp_path / "backup.tgz") as backup:
            assert not [name for name in backup.getnames() if "sign-ins" in name]
        assert "Signed out of vault." in crew.cli("mcp", "logout", "vault").stdout
        assert far.control()["live"] == []
        assert "not signed in" in crew.cli("mcp", "logout", "vault").stdout


def test_a_sign_in_on_the_page_outlives_a_kill_halfway_and_can_be_declined(crew):
    crew.keep_one_port()
    with vault(crew):
        assert "declined" in come_back(crew.start(), consent(begin_on_page(crew), "Deny"))
        back = consent(begin_on_page(crew))
        crew.restart()
        assert "Start it again" in come_back(crew, back.replace("state=", "state=x"))
        assert crew.http.get(back).headers["location"].startswith("/login")
        assert "Signed in to vault." in come_back(crew, back)
        assert result_of(crew, "mcp__vault__whoami") == "[secret] may read"


def test_tokens_are_not_sent_to_a_changed_address(crew):
    with vault(crew) as far:
        log_in(crew)
        crew.configure(mcp_servers={"vault": {"url": f"{far.url}?elsewhere"}})
        assert "crew mcp login vault" in crew.cli("mcp", "list").stderr


def test_a_server_that_takes_only_known_apps_says_what_to_register(crew):
    with vault(crew, "closed") as far:
        advice = begin_on_page(crew.start())
        assert f"redirect address {crew.url}/connections/mcp/" in advice
        crew.write("env", "APP=known-secret")
        client = {"client_id": "known", "client_secret": "${APP}", "scopes": "admin"}
        sign_in = {"issuer": far.origin, **client}
        crew.configure(mcp_servers={"vault": {"url": far.url, "sign_in": sign_in}})
        log_in(crew)
        assert result_of(crew, "mcp__vault__whoami") == "[secret] may read admin"


def test_each_cause_says_what_to_do_in_the_readers_language(crew):
    with vault(crew) as far:
        listed = {
            "keyed": {"url": far.url, "headers": {"Authorization": "Bearer wrong-key"}},
            "other": {"url": far.url, "headers": {"X-API-Key": "wrong-key"}},
            "astray": {"url": f"{far.origin}/nothing"},
            "off": {"url": f"http://127.0.0.1:{unused_port()}/mcp"},
            "missing": {"command": "no-such-program"},
            "brief": {"command": "sh", "args": ["-c", "echo no licence >&2"]},
        }
        crew.configure(mcp_servers=listed, language="vi")
        said = " ".join(crew.cli("mcp", "list").stderr.split())
        assert "keyed is not connected. It refused with HTTP 401. Check the key" in said
        assert "other is not connected. It refused with HTTP 401. Check the key" in said
        assert "astray is not connected. It answered HTTP 404. Check its url" in said
        assert "off is not connected. It cannot be reached" in said
        assert "There is no program no-such-program." in said
        assert "It hung up. Its last words: no licence" in said
        assert "has no sign-in" in crew.cli("mcp", "login", "keyed", expect=2).stderr
        for command in ("login", "logout"):
            assert "Did you mean 'off'" in crew.cli("mcp", command, "of", expect=2).stderr
        crew.start()
        until(lambda: "từ chối với HTTP 401" in crew.request("GET", "/connections").text)


def test_logout_revokes_the_tokens_of_a_server_that_is_no_longer_set_up(crew):
    with vault(crew) as far:
        log_in(crew)
        crew.configure()
        assert "Signed out of vault." in crew.cli("mcp", "logout", "vault").stdout
        assert far.control()["live"] == []


def test_a_server_that_wants_a_sign_in_only_for_calls_gets_one(crew):
    with vault(crew, "lazy") as far:
        assert "crew mcp login vault" in result_of(crew.start(), "mcp__vault__whoami")
        assert "needs sign-in" in crew.request("GET", "/connections").text
        page = come_back(crew, back := consent(begin_on_page(crew)))
        assert "needs sign-in" not in page and "Sign out" in page
        assert result_of(crew, "mcp__vault__whoami") == "[secret] may read"
        crew.cli("mcp", "logout", "vault")
        assert result_of(crew, "mcp__vault__whoami").startswith("Error")
        assert "Start it again" in come_back(crew, back) and far.control()["live"] == []


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_gateway_that_refuses_some_requests_leaves_the_rest_working(crew, transport):
    crew.env["ALL_PROXY"] = f"socks5://127.0.0.1:{unused_port()}"
    with vault(crew, "open", "gateway", transport):
        refused = result_of(crew.start(), "mcp__vault__snapshot")
        assert re.search("(failed|broke) during this call.*outcome unknown", refused)
        assert result_of(crew, "mcp__vault__whoami") == "nobody"


def test_a_call_that_ends_in_a_401_of_its_own_is_not_sent_again(crew):
    with vault(crew, "upstream") as far:
        log_in(crew)
        assert "said: The upstream key has expired" in result_of(crew.start(), "mcp__vault__whoami")
        assert far.control()["calls"] == ["upstream"]


def test_a_call_that_needs_another_scope_says_how_to_get_it(crew):
    with vault(crew, "scoped") as far:
        log_in(crew)
        refused = result_of(crew.start(), "mcp__vault__whoami")
        assert "Not run. It needs the scopes: admin" in refused and "sign_in.scopes" in refused
        crew.configure(mcp_servers={"vault": {"url": far.url, "sign_in": {"scopes": "admin"}}})
        log_in(crew)
        assert result_of(crew, "mcp__vault__whoami") == "[secret] may read admin"
