"""What the recordings N-waits and N-cuts hold, and the model's part in them."""

import json

from tests.support.crew import until
from tests.support.model import Hold, call, echo, fail, say, text_of, use
from tests.support.telegram import OWNER, TOKEN, Refusal
from tests.workflows.flows.helpers import answer, role, text_kinds

FAR = 10**9  # Seconds. Such a wait is never over when a test runs,
SOON = 30  # and such a one always is (see long_ago.py).
FAR_DAY = "2090-01-01"
GROUP = -100  # Not the owner's own chat, which gets whatever has lost its way.
PAYING, SCHEDULING, UNSENT = 7, 8, 9  # Its topics.

COUNTING = "store('n', load('n', 0) + 1)\nprint('Count', load('n'))"
DELEGATING = "n = 20\nprint('Before')\nprint(n + 1, tools.delegate(agent='master', task='pay Sam'))"
READING = """
print('Before')
try:
    print('Read', repr(tools.workspace_read(path={!r})))
except RuntimeError as error:
    print('Caught', error)
"""


def pay(name):
    """A call that asks, and leaves one line for each time that it runs."""
    return call("shell_run", command=f"echo paid >> {name}; echo {name} is paid")


def repeat(exchange):
    say(text_of(exchange.body["messages"][-1]))(exchange)


def teach(model):
    def once(keyword, *calls):
        model.script(keyword, use(*calls), echo)

    # These come first, since their messages quote other keywords.
    for keyword in ("Background job", "sleep is over", "woke you early"):
        model.script(keyword, repeat)
    model.script("has grown too long", say("It was wordy."))
    model.script("It was wordy.", say("The story is told."))
    model.script("long-term memory of an assistant", say("Remembered."))
    model.script("the poet", answer(text="Roses"))

    for name in ("Ann", "Bob", "Joe", "Sam", "Sue"):
        once(f"pay {name}", pay(name))
    once("ask me", call("ask_user", question="Which?", options=["Red", "Blue"]))
    once("sleep long", call("sleep", seconds=FAR - 60))
    once("sleep briefly", call("sleep", seconds=SOON))
    once("run a command", call("shell_run", command="echo x >> started; echo early; sleep 600"))
    once("run a script", call("tool_script", script=DELEGATING))
    once("start a child", call("delegate", agent="master", task="pay Bob"))
    once("start a job", call("delegate", agent="master", task="pay Joe", background=True))
    once("start a short job", call("delegate", agent="short", task="look around", background=True))
    once("pass a hook", pay("Hal"), call("workspace_write", path="hooked", content="written"))
    once("schedule it", call("schedule_create", id="rent", prompt="pay Sue", at=FAR_DAY))
    for name in ("missing", "empty"):
        once(f"read the {name} file", call("tool_script", script=READING.format(name)))
    model.script("look around", use(call("workspace_list")), say("Seen it all."))
    model.script("be wordy", use(call("workspace_list"), content="Words. " * 600))
    model.script("wait in line", say("My turn."))
    model.script("get through", say("Got through."))


def configure(crew, telegram):
    """The two files that no recording holds, since they have addresses and a token."""
    bot = {"allow": [OWNER], "api_url": telegram.url, "approval_ttl_seconds": FAR}
    crew.configure(telegram=bot, approval_ttl_seconds=FAR, prune_after_days="off", timezone="UTC")
    crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}\n").chmod(0o600)


def park_waits(crew, model, telegram):
    teach(model)
    configure(crew, telegram)
    rules = {"shell_run": "ask", "workspace_write": "allow"}
    crew.agent("master", script_calls="gated", permissions=rules)
    crew.agent("short", tools=["workspace_list"], cost_cap_usd=0.001)
    crew.agent("terse", tools=["workspace_list"], context_window=3000, script_calls="none")
    hook = {"matcher": "Write", "hooks": [{"type": "command", "command": "echo ran >> hook.log"}]}
    crew.write(".agents/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    crew.start()
    for park in (_park_schedules, _park_turns, _park_flows, _park_what_is_soon_due):
        park(crew, model, telegram)
    assert all(each["expires_at"] > "2050" for each in crew.approvals())
    crew.kill()


def _park_schedules(crew, model, telegram):
    telegram.write("schedule it", chat=GROUP, topic=SCHEDULING)
    crew.decide(crew.approvals()[0])
    crew.wait("r1")
    crew.cli("schedule", "add", "--id", "count", "--script", COUNTING, "--at", FAR_DAY)
    for name in ("Stretch", "Drink"):
        crew.cli("schedule", "add", "--id", name, "--message", name, "--at", FAR_DAY)
    for name, told in {"rent": "Sue", "count": "Count 1", "Stretch": "", "Drink": ""}.items():
        crew.post(f"schedules/{name}/run")
        telegram.expect(told or name)
    crew.write("agents/master/memory/2020-01-01.md", "- An old note\n")
    crew.wait(crew.post("memory/upkeep", 202, kind="consolidate")["run_id"])


def _park_turns(crew, model, telegram):
    telegram.write("pay Ann", chat=GROUP, topic=PAYING)
    telegram.expect("Ann is paid")
    telegram.write("wait in line", chat=GROUP, topic=PAYING)
    telegram.expect("Your message is queued")
    crew.turn("run a command", "waiting")
    crew.decide(crew.approvals()[-1])
    until(crew.file("started").exists)
    for text in ("ask me", "run a script", "start a child", "pass a hook"):
        _await_one_more_approval(crew, crew.send, text)
    for text in ("start a job", "start a short job"):
        _await_one_more_approval(crew, crew.turn, text)
    crew.turn("sleep long", "waiting")
    model.script("has grown too long", held := Hold())
    crew.send("be wordy", agent="terse")
    until(lambda: held.arrivals)


def _park_flows(crew, model, telegram):
    poet = role("inputs", "poem", instructions="Write.")
    publish = {"content": "poem.text", "approval": "ask"}
    _define(crew, {"poet": poet}, inputs={"ask": "Whether to ask."}, publish=publish)
    asking = {"name": "poem", "inputs": {"ask": "yes"}, "output": "approved.md"}
    _await_one_more_approval(crew, crew.post, "flows", 202, **asking)
    model.script("the poet", held := Hold())
    crew.post("flows", 202, name="poem", inputs={"ask": "no"}, output="unasked.md")
    until(lambda: held.arrivals)


def _park_what_is_soon_due(crew, model, telegram):
    def refuse(params):
        if params.get("message_thread_id") == str(UNSENT):
            raise Refusal(429, "Too Many Requests", retry_after=SOON)

    crew.cli("schedule", "add", "--id", "tea", "--message", "Tea is ready", "--at", f"in {SOON}s")
    crew.turn("sleep briefly", "waiting")
    model.script("try again", fail(503, retry_after=SOON))
    crew.turn("try again", "waiting")
    telegram.before["sendMessage"] = refuse
    telegram.write("get through", chat=GROUP, topic=UNSENT)
    unsent = "SELECT status, cause FROM step WHERE kind = 'deliver' AND ended_at IS NULL"
    until(lambda: crew.sql(unsent) == [("waiting", "retry")])


def cut_after_calls(crew, model, telegram):
    """Three steps whose nested call has its result. With no server, a command runs only its own."""

    def cut(*command):
        # The second commit of a tool_call ends the nested call. The first parks a step.
        orders = {"log": "/dev/null", "die": ["after", "commit tool_call 2"]}
        crew.env["CREW_TEST_FAULTS"] = json.dumps(orders)
        crew.cli(*command, expect=-9)

    teach(model)
    crew.put("empty", "")
    printing = """echo x >> started; sleep 1; echo '{"text": "Violets"}'"""
    _define(crew, {"printer": role("inputs", "poem", command=printing)})
    cut("ask", "read the missing file")
    cut("ask", "read the empty file")
    cut("flow", "run", "poem", "--autonomous")
    nested = "SELECT call.status FROM call JOIN step ON step.id = caller_id WHERE ended_at IS NULL"
    assert crew.sql(f"{nested} ORDER BY call.id") == [("error",), ("ok",), ("ok",)]
    for name in ("missing", "empty"):
        crew.put(name, "Only a second read would see this.\n")


def _define(crew, roles, **rest):
    flow = {"artifacts": text_kinds("poem"), "roles": roles, **rest}
    crew.write("flows/poem.yaml", json.dumps(flow) + "\n")


def _await_one_more_approval(crew, act, *args, **options):
    before = len(crew.approvals())
    act(*args, **options)
    crew.approvals(before + 1)
