import codecs

import pytest

from crew import agents
from crew.base import secrets
from crew.base.errors import ConfigError
from crew.config.editor import change_config
from crew.config.schema import ASK_PATTERNS
from crew.config.settings import config, parse_config
from workflows.server.check import check_home

CLEAN = """\
providers:
  local: {base_url: "http://127.0.0.1:1/v1"}
routes: ["local:llama3:8b"]
max_steps: 12
autonomous: false
cost_cap_usd: null
shell_ask_patterns: ["rm -rf"]
"""
SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_read_the_same_from_any_editor(home, save):
    write(home / "config.yaml", save(CLEAN))
    write(home / "env", save("A_KEY=first-value\nexport B_KEY='second value'\n"))
    write(home / "agents/master/SOUL.md", save("Xin chào.\nBe brief.\n"))
    assert config() == parse_config(CLEAN)
    assert (secrets.variable("A_KEY"), secrets.variable("B_KEY")) == ("first-value", "second value")
    assert agents.agent("master").soul == "Xin chào.\nBe brief."


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (" 12", ' "12"'),
        ("false", "off"),
        ("false", "No"),
        ("null", "off"),
        ('["local:llama3:8b"]', "local:llama3:8b"),
        ('["local:llama3:8b"]', "\n  - local: llama3:8b"),
        ('["rm -rf"]', "rm -rf"),
        ('"rm -rf"', "“rm -rf”"),
        ("/v1", "/v1/chat/completions"),
        ("  local", "\u00a0\u00a0local"),
        (" 12", "\t12\t"),
    ],
)
def test_other_spellings_are_read_as_meant(home, clean, typed):
    assert parse_config(CLEAN.replace(clean, typed)) == parse_config(CLEAN)


def test_empty_sections_change_nothing(home):
    empty = parse_config(
        "providers:\nroutes:\ntelegram:\nprices:\ntimezone:\nshell_ask_patterns:\n"
    )
    assert empty.model_dump() == parse_config("# only a comment").model_dump()
    assert empty.shell_ask_patterns == ASK_PATTERNS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("workers: 2\nmax_step: 3", ":2: max_step: unknown key. Did you mean 'max_steps'?"),
        ("telegram:\n  alow: [1]", ":2: telegram.alow: unknown key. Did you mean 'allow'?"),
        ("workers: 2\nworkers: 3", ":2: workers: this key is repeated (first on line 1)"),
        ("max_steps: many", ":1: max_steps: give a whole number"),
        ("max_steps: true", ":1: max_steps: give a whole number"),
        ("cost_cap_usd:", ":1: cost_cap_usd: it has no value"),
        ("cost_cap_usd: nan", ":1: cost_cap_usd: give a number"),
        ("approval_ttl_seconds: 0", "greater than or equal to 1"),
        ("routes:\n  - ollama:a\n  - opnrouter:b", ":3: routes: there is no provider 'opnrouter'"),
        ("routes: openai/gpt:free", "a route is provider:model"),
        ("timezone: Vancover", "Did you mean 'America/Vancouver'?"),
        ("providers:\n  mine: {}", ":2: providers.mine.base_url: this key is missing"),
        ("telegram:\n\tallow: 1", ":2: not valid YAML"),
        ("tools: [shell_run]", "this key belongs in an agent's agent.yaml"),
        ("- a list", "key: value lines"),
    ],
)
def test_a_mistake_gives_file_key_and_suggestion(home, text, message):
    with pytest.raises(ConfigError) as error:
        parse_config(text)
    assert str(error.value).startswith(str(home / "config.yaml"))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "entry",
    [
        "api_key: sk-hunter2",
        "api_key_env: sk-hunter2",
        "base_url: 'http://a:sk-hunter2@b'",
        "'sk-hunter2",
    ],
)
def test_a_key_pasted_into_the_config_is_not_echoed(home, entry):
    with pytest.raises(ConfigError) as error:
        parse_config(f"providers:\n  openrouter:\n    {entry}")
    assert "hunter2" not in str(error.value)


def test_an_agent_takes_the_defaults_that_it_does_not_set(home):
    write(home / "config.yaml", CLEAN)
    write(home / "agents/007/agent.yaml", "name: no\ncost_cap_usd: $2\ntools: shell_run, ask_user")
    settings = agents.agent("007").settings
    assert (settings.name, settings.cost_cap_usd, settings.max_steps) == ("no", 2, 12)
    assert (settings.routes, settings.tools) == (["local:llama3:8b"], ["shell_run", "ask_user"])


def test_check_names_what_is_missing_or_broken(home):
    write(home / "config.yaml", "routes: openrouter:a/b\nmcp_servers: {a: {command: b}}")
    write(home / "agents/a/agent.yaml", "tools: [shell_rn]\ndelegates: [b]")
    write(home / "tools/bad.py", "x = 1\nimport no_such_module")
    write(home / "tools/clash.py", "from crew import tool\n@tool\ndef shell_run(): ...")
    findings = check_home()
    expected = ("bad.py:2", "already a tool", "OPENROUTER_API_KEY", "mean 'shell_run'", "no 'b'")
    assert all(words in error for words, error in zip(expected, findings.errors, strict=True))
    write(home / "agents/a/agent.md", "Misnamed.")
    assert "Rename it to AGENTS.md" in check_home().warnings[0]
    write(home / "agents/a/agent.yaml", "private: true")
    assert "only models on this machine" in check_home().errors[-1]


def test_changing_the_config_keeps_each_comment_with_what_it_is_about(home):
    first, second = "  # cheap\n  - ollama:a  # fast\n", "  # for outages\n  - ollama:b\n"
    rest = "\n# Never raise this.\nworkers: 3  # few\n"
    write(home / "config.yaml", f"# mine\nroutes:\n{first}{second}{rest}")
    for routes, listed in (
        (["ollama:b", "ollama:a"], second + first),
        (["ollama:b", "ollama:c"], second + '  - "ollama:c"\n'),
    ):
        change_config({"routes": routes})
        assert (home / "config.yaml").read_text() == f"# mine\nroutes:\n{listed}{rest}"
    write(home / "config.yaml", f"routes: [ollama:a]  # mine\n{rest}")
    change_config({"routes": ["ollama:b"], "telegram": {"allow": [1]}})
    assert config().routes == ["ollama:b"]
    assert "# mine\n" + rest in (home / "config.yaml").read_text()


@pytest.mark.parametrize("pasted", ["  sk-abc123 ", "\u200bsk-abc\u200d123\u00a0", "“sk-abc123”"])
def test_a_pasted_key_is_trimmed(home, pasted):
    write(home / "env", f"MY_KEY={pasted}\n")
    assert secrets.key("MY_KEY") == "sk-abc123"


def test_a_stray_character_inside_a_key_is_named_without_the_key(home):
    with pytest.raises(ConfigError, match=r"position 7: EN DASH \(U\+2013\)") as error:
        secrets.clean_key("MY_KEY", "sk-abc\u2013123")
    assert "sk-abc" not in str(error.value)


def test_the_real_environment_wins_and_a_bad_env_line_is_not_echoed(home, monkeypatch):
    write(home / "env", "MY_KEY=from-the-file\n")
    monkeypatch.setenv("MY_KEY", "from-the-shell")
    assert secrets.key("MY_KEY") == "from-the-shell"
    write(home / "env", "A=1\n\nsk-or-pasted-alone\n")
    assert secrets.env_problem() == f"{home}/env:3: write this line as NAME=value."


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("EN", "en"), ("en_US.UTF-8", "en"), ("", "en"), ("vi-VN", "vi"), ("Tiếng Việt", "vi")],
)
def test_a_language_is_read_by_its_code_locale_or_name(home, typed, meant):
    assert parse_config(f"language: {typed}").language == meant
