"""One turn on another engine: peers.py ENGINE MODEL_URL FOLDER. Each has the same two steps."""

import json
import operator
import sqlite3
import sys
from pathlib import Path
from typing import Annotated, TypedDict

import httpx

ENGINE, URL, FOLDER = sys.argv[1], sys.argv[2], Path(sys.argv[3])
START = [{"role": "user", "content": "go"}]
# Without an httpx.Client around it, as in Crew, so that only the engines differ.
transport, CHAT = httpx.HTTPTransport(), httpx.URL(f"{URL}/chat/completions")


def ask_model(messages):
    request = httpx.Request("POST", CHAT, json={"model": "one", "messages": messages})
    return json.loads(transport.handle_request(request).read())["choices"][0]["message"]


def read_file(call):
    path = json.loads(call["function"]["arguments"])["path"]
    return {"role": "tool", "tool_call_id": call["id"], "content": (FOLDER / path).read_text()}


def loop(ask, read):
    messages = list(START)
    while (reply := ask(messages)).get("tool_calls"):
        messages += [reply, *map(read, reply["tool_calls"])]


def floor():
    database = sqlite3.connect(FOLDER / "floor.db", isolation_level=None)
    database.executescript(
        "PRAGMA journal_mode=wal; PRAGMA synchronous=full; CREATE TABLE step (x)"
    )

    def saved(message):
        database.execute("INSERT INTO step VALUES (?)", [json.dumps(message)])
        return message

    loop(lambda messages: saved(ask_model(messages)), lambda call: saved(read_file(call)))


def dbos():
    from dbos import DBOS

    url = f"sqlite:///{FOLDER}/dbos.db"
    DBOS(config={"name": "bench", "system_database_url": url, "log_level": "ERROR"})
    ask, read = DBOS.step()(ask_model), DBOS.step()(read_file)

    @DBOS.workflow()
    def turn():
        loop(ask, read)

    DBOS.launch()
    turn()
    DBOS.destroy()


def langgraph():
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, StateGraph

    class State(TypedDict):
        messages: Annotated[list, operator.add]

    def calls(state):
        return state["messages"][-1].get("tool_calls")

    graph = StateGraph(State)
    graph.add_node("model", lambda state: {"messages": [ask_model(state["messages"])]})
    graph.add_node("tools", lambda state: {"messages": list(map(read_file, calls(state)))})
    graph.set_entry_point("model")
    graph.add_conditional_edges("model", lambda state: "tools" if calls(state) else END)
    graph.add_edge("tools", "model")
    with SqliteSaver.from_conn_string(str(FOLDER / "langgraph.db")) as saver:
        options = {"configurable": {"thread_id": "1"}, "recursion_limit": 10_000}
        graph.compile(checkpointer=saver).invoke({"messages": START}, options, durability="sync")


{"floor": floor, "dbos": dbos, "langgraph": langgraph}[ENGINE]()
