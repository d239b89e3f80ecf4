import pytest
import yaml

from tests.support.model import by_model, call, fail, say, use

CONFIRMS = use(call("confirm_setup", word="ready"))


def listed(model_id, price, tools=True, images=False, window=128_000):
    return {
        "id": model_id,
        "context_length": window,
        "pricing": {"prompt": price, "completion": price},
        "supported_parameters": ["tools"] if tools else [],
        "architecture": {"input_modalities": ["text", "image"] if images else ["text"]},
    }


def saved(crew):
    return yaml.safe_load((crew.home / "config.yaml").read_text())


def test_init_proposes_tests_and_saves_routes_and_the_key(crew, model):
    crew.write("config.yaml", f"# mine\nproviders:\n  openrouter: {{base_url: '{model.url}'}}\n")
    model.key = "sk-or-good-key"
    model.listing = [
        listed("a/no-tools", "0.00000001", tools=False),
        listed("a/tiny-window", "0.00000001", window=8000),
        listed("a/model:free", "0"),
        listed("openrouter/auto", "-1"),
        listed("c/sees:batch", "0.000002", images=True),
        listed("c/sees", "0.000004", images=True),
        listed("a/sibling", "0.0000002"),
        listed("a/cheap", "0.0000001"),
        listed("b/other", "0.0000003"),
    ]
    model.script("confirm_setup", CONFIRMS)

    refused = crew.cli("init", stdin="\nsk-or-wrong-key\n\n", expect=1)
    assert "refused the key" in refused.stderr and "wrong-key" not in refused.stderr
    assert "routes" not in saved(crew) and not (crew.home / "env").exists()

    done = crew.cli("init", stdin="\n \u200bsk-or-good-key \n\n")
    assert "good-key" not in done.stdout + done.stderr
    assert saved(crew)["routes"] == ["openrouter:a/cheap", "openrouter:b/other"]
    assert saved(crew)["vision_routes"] == ["openrouter:c/sees"]
    assert (crew.home / "config.yaml").read_text().startswith("# mine\n")
    assert (crew.home / "env").read_text() == "OPENROUTER_API_KEY=sk-or-good-key\n"
    assert (crew.home / "env").stat().st_mode & 0o777 == 0o600
    assert crew.cli("ask", "hi").stdout == "Hello.\n"


def test_init_with_a_local_server_keeps_only_routes_that_call_tools(crew, model):
    (crew.home / "config.yaml").unlink()
    model.listing = [{"id": "embedder"}, {"id": "talker"}, {"id": "doer"}]
    model.script("confirm_setup", by_model(talker=say("ready"), doer=CONFIRMS))
    crew.cli("init", "--yes", "--url", model.url.removesuffix("/v1"))
    assert saved(crew) == {
        "providers": {"local": {"base_url": model.url}},
        "routes": ["local:doer"],
        "distrust_outside_text": True,
    }


@pytest.mark.parametrize(
    ("name", "paths", "protocol", "models"),
    [
        ("Anthropic", ["/v1/messages"], "anthropic", ["claude-opus-9", "claude-haiku-9"]),
        ("openai", ["/v1/responses"], "responses", ["gpt-9-mini-tts", "gpt-9", "gpt-9-mini"]),
        ("openai", ["/v1/chat/completions"], "chat", ["gpt-9-mini"]),
        ("gemini", ["/v1/chat/completions"], None, ["models/x", "models/gemini-flash-latest"]),
    ],
)
def test_a_provider_by_name_gets_its_protocol_and_a_cheap_model(
    crew, model, name, paths, protocol, models
):
    model.key, model.paths, model.listing = (
        "the-right-key",
        paths,
        [{"id": each} for each in models],
    )
    model.script("confirm_setup", CONFIRMS)
    done = crew.cli("init", "--provider", name, "--url", model.url, stdin="the-right-key\n\n")
    assert saved(crew)["routes"] == [f"{name.lower()}:{models[-1].removeprefix('models/')}"]
    assert saved(crew)["providers"][name.lower()].get("protocol") == protocol
    assert "no cost cap covers it" in done.stderr
    assert crew.sql("SELECT agent FROM spend") == [("(set-up)",)] * 2
    assert crew.cli("ask", "hi").stdout == "Hello.\n"


def test_a_vision_route_that_fails_its_test_is_not_saved(crew, model):
    model.listing = [
        listed("a/cheap", "0.1"),
        listed("b/next", "0.2"),
        listed("c/gone", "1", images=True),
    ]
    model.script(
        "confirm_setup", lambda e: (fail(404) if "gone" in e.body["model"] else CONFIRMS)(e)
    )
    assert "c/gone, with an image: error 404" in crew.cli("init", "-y", "--url", model.url).stdout
    assert "vision_routes" not in saved(crew)


def test_a_new_address_does_not_get_the_old_ones_key(crew, model):
    crew.configure(providers={"local": {"base_url": "http://127.0.0.1:1/v1", "api_key_env": "OLD"}})
    crew.write("env", "OLD=old-servers-key")
    model.script("confirm_setup", CONFIRMS)
    crew.cli("init", "--yes", "--url", model.url)
    crew.cli("ask", "hi")
    assert set(model.keys) == {None}


def test_check_contacts_nothing_unless_told_to(crew, model):
    assert "is in order" in crew.cli("check").stdout
    assert model.requests == []
    model.key = "needed"
    assert "refused the key" in crew.cli_json("check", "--online", expect=2)["errors"][0]


def test_the_demo_survives_its_kills_and_leaves_the_real_home_alone(crew, model):
    before = sorted(crew.home.rglob("*"))
    shown = (done := crew.cli("demo")).stdout
    assert "price" not in done.stderr
    assert shown.count("Killed with SIGKILL") == 2
    assert "Scripted demo model" in shown and "Times the command ran: 1." in shown
    assert (sorted(crew.home.rglob("*")), model.requests) == (before, [])
