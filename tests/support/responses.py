"""The stand-in's side of OpenAI's Responses. Scripts see every request as a chat one."""

import itertools
import json

PATH = "/v1/responses"
_ids = itertools.count(1)


def key_in(headers):
    return (headers["Authorization"] or "").removeprefix("Bearer ")


def error_json(status, message):
    return {"error": {"message": message, "type": "invalid_request_error", "code": None}}


def fault_in(body, headers):
    if body.get("store") is not False:
        return "the conversation would be stored"
    for tool in body.get("tools", ()):
        schema = tool["parameters"]
        if tool.get("strict", True) or schema.keys() & {"anyOf", "oneOf", "allOf"}:
            return f"Invalid schema for function '{tool['name']}'"
    thought = None
    for item, following in itertools.pairwise([*body["input"], {}]):
        if len(item.get("call_id", "")) > 64:
            return "Invalid 'call_id': string too long"
        if item.get("type") == "reasoning":
            thought = item["id"].removeprefix("rs_")
            if item.get("encrypted_content") != f"sealed {thought}":
                return f"Item with id '{item['id']}' not found. Items are not persisted"
            if f"_{thought}_" not in following.get("id", ""):
                return f"Item '{item['id']}' was provided without its required following item"
        elif "id" in item and f"_{thought}_" not in item["id"]:
            return f"Item '{item['id']}' was provided without its required 'reasoning' item"
    return None


def refusal_of(body):
    return None


def as_chat(body):
    messages = (
        [{"role": "system", "content": body["instructions"]}] if "instructions" in body else []
    )
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "message":
            messages.append({"role": item["role"], "content": item["content"]})
        elif kind == "function_call_output":
            messages.append(
                {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
            )
        elif kind == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            function = {"name": item["name"], "arguments": item["arguments"]}
            messages[-1].setdefault("tool_calls", []).append(
                {"id": item["call_id"], "function": function}
            )
    return {"model": body["model"], "messages": json.loads(json.dumps(messages))}


def events_for(body, thought, text, calls, finish):
    sequence = itertools.count()
    for event in _unnumbered(body, thought, text, calls, finish):
        yield event | {"sequence_number": next(sequence)}


def _unnumbered(body, thought, text, calls, finish):
    number, items = next(_ids), []
    if thought:
        is_asked = "reasoning.encrypted_content" in body.get("include", ())
        items.append(
            {
                "type": "reasoning",
                "id": f"rs_{number}",
                "summary": [{"type": "summary_text", "text": thought}],
            }
            | ({"encrypted_content": f"sealed {number}"} if is_asked else {})
        )
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"role": "assistant", "status": "completed", "content": content}
        items.append({"type": "message", "id": f"msg_{number}_0", **said})
    for at, (call_id, name, given) in enumerate(calls):
        made = {"call_id": call_id, "name": name, "arguments": given, "status": "completed"}
        items.append({"type": "function_call", "id": f"fc_{number}_{at}", **made})
    response = {"id": "resp_1", "object": "response", "created_at": 0, "model": body["model"]}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "output": []}
    yield {"type": "response.created", "response": response | {"status": "in_progress"}}
    for index, item in enumerate(items):
        for half in (text[:3], text[3:]) if item["type"] == "message" else ():
            where = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.output_text.delta", "delta": half, "logprobs": [], **where}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    usage["input_tokens_details"] = {"cached_tokens": 70, "cache_write_tokens": 20}
    usage["output_tokens_details"] = {"reasoning_tokens": 4}
    status = "incomplete" if finish == "length" else "completed"
    cut = {"incomplete_details": {"reason": "max_output_tokens"}} if finish == "length" else {}
    ended = response | {"status": status, "output": items, "usage": usage} | cut
    yield {"type": f"response.{status}", "response": ended}
