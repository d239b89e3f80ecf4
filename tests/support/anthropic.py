"""The stand-in's side of Anthropic's Messages. Scripts see every request as a chat one."""

import hashlib
import json
import re

PATH = "/v1/messages"


def key_in(headers):
    return headers["x-api-key"]


def error_json(status, message):
    kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
    error = {"type": kinds.get(status, "invalid_request_error"), "message": message}
    return {"type": "error", "error": error}


def fault_in(body, headers):
    if not headers["anthropic-version"] or not body.get("max_tokens"):
        return "anthropic-version and max_tokens are required"
    if json.dumps(body).count('"cache_control"') > 4:
        return "A maximum of 4 blocks with cache_control may be provided"
    for at, tool in enumerate(body.get("tools", ())):
        schema = tool["input_schema"]
        if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
            return f"tools.{at}.custom.input_schema: only an object is supported at the top level"
    deferred = {tool["name"] for tool in body.get("tools", ()) if tool.get("defer_loading")}
    asked, referred = [], set()
    for at, message in enumerate(body["messages"]):
        blocks = message["content"]
        if message["role"] != ("user", "assistant")[at % 2] or not blocks:
            return f"messages.{at}: roles must alternate, and content must not be empty"
        if [block.get("tool_use_id") for block in blocks[: len(asked)]] != asked:
            return f"messages.{at}: tool_use ids were found without tool_result blocks right after"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]+", each) for each in asked):
            return f"messages.{at}: tool_use.id: String should match pattern"
        if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            return f"messages.{at}: text content blocks must contain non-whitespace text"
        listed = (block["content"] for block in blocks if isinstance(block.get("content"), list))
        referred |= {part["tool_name"] for content in listed for part in content}
    return None if referred == deferred else "a deferred tool and its reference do not match"


def refusal_of(body):
    """What a sound client can run into: thinking is bound to all that came before it."""
    for at, message in enumerate(body["messages"]):
        for block in message["content"]:
            if block["type"] == "thinking" and block["signature"] != _sign(
                body, at, block["thinking"]
            ):
                return f"messages.{at}.content.0: Invalid `signature` in `thinking` block."
    return None


def _sign(body, position, thought):
    tools = [tool for tool in body.get("tools", ()) if not tool.get("defer_loading")]
    earlier = [b for m in body["messages"][:position] for b in m["content"] if "signature" not in b]
    return hashlib.sha256(
        json.dumps([body.get("system"), tools, earlier, thought]).encode()
    ).hexdigest()


def as_chat(body):
    messages = [{"role": "system", "content": block["text"]} for block in body.get("system", ())]
    for message in body["messages"]:
        blocks = message["content"]
        messages += [
            {"role": "tool", "tool_call_id": b["tool_use_id"], "content": str(b["content"])}
            for b in blocks
            if b["type"] == "tool_result"
        ]
        calls = [
            {"id": b["id"], "function": {"name": b["name"], "arguments": json.dumps(b["input"])}}
            for b in blocks
            if b["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        if text or calls:
            messages.append({"role": message["role"], "content": text, "tool_calls": calls})
    return {"model": body["model"], "messages": messages}


def events_for(body, thought, text, calls, finish):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
    yield {
        "type": "message_start",
        "message": message | {"content": [], "usage": usage | {"output_tokens": 1}},
    }
    blocks = []
    if thought:
        signature = _sign(body, len(body["messages"]), thought)
        deltas = [("thinking", "thinking", thought), ("signature", "signature", signature)]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        blocks.append(({"type": "redacted_thinking", "data": "sealed"}, []))
    if text:
        halves = text[:3], text[3:]
        blocks.append(({"type": "text", "text": ""}, [("text", "text", half) for half in halves]))
    for call_id, name, given in calls:
        deltas = [("input_json", "partial_json", half) for half in (given[:3], given[3:])]
        blocks.append(
            ({"type": "tool_use", "id": f"toolu_{call_id}", "name": name, "input": {}}, deltas)
        )
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for kind, key, piece in deltas:
            delta = {"type": f"{kind}_delta", key: piece}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = {"length": "max_tokens", "tool_calls": "tool_use"}.get(finish, "end_turn")
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": 10},
    }
    yield {"type": "message_stop"}
