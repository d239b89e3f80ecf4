"""Making a history fit: old results become stubs, and then old messages give way to a summary."""

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from crew.db.enums import MessageRole
from crew.models.history import Entry, History, Trim
from crew.text import excerpt, first_bytes, last_bytes

# A trim goes well below the limit, so that the cached prefix then holds for many calls.
GOAL = 0.6
LONGEST_SUMMARY = 8000
SHORTEST_CLIP = 200


def summary_room(room: int) -> int:
    return max(min(room // 6, LONGEST_SUMMARY), 0)


def trim_to_fit(entries: list[Entry], trim: Trim, run_id: int, route: str, room: int) -> Trim:
    """The marks for `room` bytes. If `dropped_to` has moved, the summary is still to be written."""
    ids = [entry.message.id for entry in entries if entry.message.id > trim.dropped_to]
    if not ids:
        return trim
    newest = next(
        (e.message.id for e in reversed(entries) if e.message.role != MessageRole.POSTED), 0
    )
    older = [each for each in ids if each < newest]

    def size(candidate: Trim) -> int:
        if candidate.dropped_to != trim.dropped_to:
            candidate = replace(candidate, summary="x" * summary_room(room))
        return History(run_id, route, candidate, entries).size

    def least(choices: list[int], make: Callable[[int], Trim], goal: float) -> Trim:
        at = bisect_left(choices, True, key=lambda choice: size(make(choice)) <= goal)
        return make(choices[min(at, len(choices) - 1)])

    if size(trim) <= room:
        return trim
    stubs = [trim.stubbed_to, *(each for each in older if each > trim.stubbed_to)]
    stubbed = least(stubs, lambda to: replace(trim, stubbed_to=to), room * GOAL)
    drops = [trim.dropped_to, *older]
    dropped = least(drops, lambda to: replace(stubbed, dropped_to=to), room * GOAL)
    # A summary costs a call, which is not worth making for a small gain.
    is_enough = size(stubbed) <= room and size(stubbed) - size(dropped) < room / 5
    best = stubbed if is_enough else min(stubbed, dropped, key=size)
    if size(best) <= room:
        return best
    lengths = list(range(max(room, SHORTEST_CLIP), SHORTEST_CLIP - 1, -50))
    clipped = least(lengths, lambda n: replace(best, clipped=newest, clip_chars=n), room)
    if size(clipped) <= room:
        return clipped
    if size(all_stubs := replace(clipped, stubbed_to=newest)) <= room:
        return all_stubs
    bare = replace(best, dropped_to=max(newest, trim.dropped_to))
    return bare if size(bare) <= room else min(trim, clipped, key=size)


def request_size(entries: list[Entry], run_id: int, route: str) -> int:
    """What no trim can take away."""
    return History(run_id, route, Trim(dropped_to=2**62), entries).size


def transcript(entries: list[Entry], room: int) -> str:
    """The entries as plain text. Long pieces are cut first, and then the oldest."""
    pieces = [piece for entry in entries for piece in _pieces(entry)]

    def cut_to(length: int) -> str:
        return "\n".join(excerpt(piece, length) for piece in pieces)

    lengths = (8000, 4000, 2000, 1000, 500, 250, 120)
    fitting = (text for text in map(cut_to, lengths) if len(text.encode()) <= room)
    return next(fitting, None) or last_bytes(cut_to(lengths[-1]), room)


def digest_without_model(earlier: str, entries: list[Entry], room: int) -> str:
    said = transcript([Entry(e.message, []) for e in entries], room * 2 // 3 if earlier else room)
    tools = ", ".join(dict.fromkeys(call.tool for entry in entries for call in entry.calls))
    done = f"Calls to {tools} were made, and are left out." if tools else ""
    recent = last_bytes("\n".join(filter(None, [said, done])), room)
    return f"{first_bytes(earlier, room - len(recent.encode()) - 1)}\n{recent}".strip()


def _pieces(entry: Entry) -> list[str]:
    speaker = {MessageRole.USER: "Owner", MessageRole.ASSISTANT: "You"}.get(
        entry.message.role, "A scheduled job"
    )
    pieces = [f"{speaker}: {entry.message.text}"] if entry.message.text else []
    for call in entry.calls:
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        pieces += [f"You called {call.tool} {arguments}", f"Result: {call.result}"]
    return pieces
