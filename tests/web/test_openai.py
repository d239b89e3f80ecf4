"""Each agent as a model, through OpenAI's own client."""

import base64
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.support.crew import until
from tests.support.model import Hold, call, say, use


@pytest.fixture
def client(crew):
    crew.keep_one_port()
    crew.start()
    with openai.OpenAI(base_url=f"{crew.url}/v1", api_key=crew.token, max_retries=0) as made:
        yield made


def ask(client, *texts, **more):
    roles = ("user", "assistant") * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return client.chat.completions.create(model="master", messages=messages, **more)


def history(model):
    said = (m for m in model.requests[-1]["messages"][1:] if m["role"] != "tool" and m["content"])
    return [each["content"].split()[0] for each in said]


def test_a_resent_history_continues_and_an_edited_one_branches(crew, client, model):
    assert [each.id for each in client.models.list()] == ["master"]
    model.script("one", use(call("workspace_list")), say("First."))
    answer = ask(client, "one")
    assert answer.choices[0].message.content == "First." and answer.usage.total_tokens > 0
    ask(client, "one", "First.", "two")
    assert any(m["role"] == "tool" for m in model.requests[-1]["messages"])
    ask(client, "one", "First.", "other")
    assert history(model) == ["one", "First.", "other"]
    ask(client, "never", "Said.", "here")
    assert history(model) == ["never", "Said.", "here"]
    assert crew.sql("SELECT conversation_id FROM run") == [(1,), (1,), (2,), (3,)]
    assert ask(client, "one").id != answer.id


def test_a_stream_says_where_to_approve_and_the_turn_outlasts_a_hang_up(crew, client, model):
    model.script(
        "write", use(call("workspace_write", path="a", content="x")), say("It is written.")
    )
    with ask(client, "write", stream=True) as stream:
        said = next(text for chunk in stream if (text := chunk.choices[0].delta.content))
    assert "workspace_write" in said and f"{crew.url}/approvals" in said
    crew.decide(crew.approvals()[0])
    assert crew.wait("r1")["reply"] == "It is written."
    *chunks, last = ask(client, "hello", stream=True, stream_options={"include_usage": True})
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == "Hello."
    assert chunks[-1].choices[0].finish_reason == "stop" and last.usage.total_tokens > 0


def test_the_clients_own_retry_after_a_kill_starts_nothing_new(crew, client, model):
    model.script("slow", held := Hold())
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ask, client.with_options(max_retries=20), "slow")
        until(lambda: held.arrivals)
        crew.kill()
        model.script("slow", say("At last."))
        crew.start()
        assert asked.result().choices[0].message.content == "At last."
    assert crew.sql("SELECT count(*) FROM run") == [(1,)]


def test_a_file_is_attached_and_errors_have_openais_shape(crew, client, model):
    data = f"data:text/plain;base64,{base64.b64encode(b'Tea').decode()}"
    file = {"type": "file", "file": {"filename": "a.txt", "file_data": data}}
    answer = ask(client, first := [{"type": "text", "text": "Read"}, file]).choices[0].message
    assert crew.file("inbox/a.txt").read_text() == "Tea"
    crew.put("inbox/a.txt", "Coffee")
    ask(client, first, answer.content, "Go on")
    assert crew.sql("SELECT conversation_id FROM run") == [(1,), (1,)]
    assert [each.name for each in crew.file("inbox").iterdir()] == ["a.txt"]
    with pytest.raises(openai.NotFoundError) as caught:
        client.chat.completions.create(model="gpt", messages=[{"role": "user", "content": "x"}])
    assert (caught.value.code, caught.value.type) == ("model_not_found", "invalid_request_error")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    for texts in ([""], ["a", "b"], [[{"type": "image_url", "image_url": {"url": "https://a.b"}}]]):
        with pytest.raises(openai.BadRequestError):
            ask(client, *texts)
    crew.configure(routes=[])
    with pytest.raises(openai.InternalServerError, match="/runs/r3"):
        ask(client, "hello")


def test_chats_that_begin_alike_are_kept_apart_also_after_a_restart(crew, client, model):
    def ask_in(language, *more):
        said = [("system", f"Speak {language}"), ("user", "hi"), *more]
        messages = [{"role": role, "content": text} for role, text in said]
        return client.chat.completions.create(model="master", messages=messages).id

    first, _ = ask_in("French"), ask_in("German")
    ask_in("French", ("assistant", "Hello."), ("user", "more"))
    assert "German" not in str(model.requests[-1])
    ask_in("German", ("assistant", "Changed. Hello."), ("user", "more"))
    assert "Changed." in str(model.requests[-1])
    crew.kill()
    crew.start()
    assert ask_in("French") != first
