"""One turn on another engine: peers.py ENGINE MODEL_URL FOLDER. Each has the same two steps."""

import json
import operator
import os
import sqlite3
import sys
from contextlib import closing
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


def write_file(call):
    """As Crew's tool does it: whole or not at all, and on disk before the step ends."""
    given, draft = json.loads(call["function"]["arguments"]), FOLDER / "draft"
    with draft.open("w") as file:
        file.write(given["content"])
        file.flush()
        os.fsync(file.fileno())
    draft.replace(FOLDER / given["path"])
    os.fsync(folder := os.open(FOLDER, os.O_RDONLY))
    os.close(folder)
    said = f"Wrote {len(given['content'])} characters to {given['path']}."
    return {"role": "tool", "tool_call_id": call["id"], "content": said}


def loop(ask, write):
    messages = list(START)
    while (reply := ask(messages)).get("tool_calls"):
        messages += [reply, *map(write, reply["tool_calls"])]


def floor():
    database = sqlite3.connect(FOLDER / "floor.db", isolation_level=None)
    database.executescript(
        "PRAGMA journal_mode=wal; PRAGMA synchronous=full; CREATE TABLE step (x)"
    )

    def saved(message):
        database.execute("INSERT INTO step VALUES (?)", [json.dumps(message)])
        return message

    loop(lambda messages: saved(ask_model(messages)), lambda call: saved(write_file(call)))


def dbos():
    from dbos import DBOS

    # It leaves the journal as it finds it, and SQLite's default is several times slower.
    with closing(sqlite3.connect(FOLDER / "dbos.db")) as database:
        database.execute("PRAGMA journal_mode=wal")
    url = f"sqlite:///{FOLDER}/dbos.db"
    DBOS(config={"name": "bench", "system_database_url": url, "log_level": "ERROR"})
    ask, write = DBOS.step()(ask_model), DBOS.step()(write_file)

    @DBOS.workflow()
    def turn():
        loop(ask, write)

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
    graph.add_node("tools", lambda state: {"messages": list(map(write_file, calls(state)))})
    graph.set_entry_point("model")
    graph.add_conditional_edges("model", lambda state: "tools" if calls(state) else END)
    graph.add_edge("tools", "model")
    with SqliteSaver.from_conn_string(str(FOLDER / "langgraph.db")) as saver:
        options = {"configurable": {"thread_id": "1"}, "recursion_limit": 10_000}
        graph.compile(checkpointer=saver).invoke({"messages": START}, options, durability="sync")


{"floor": floor, "dbos": dbos, "langgraph": langgraph}[ENGINE]()
