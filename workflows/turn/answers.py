"""A model may write its answer beside a last call, such as a note to itself, and then add nothing.

The page shows every message. A channel, `crew ask` and a parent get only the answer, so this
tells what belongs to it from the chatter that leads up to a call.
"""

import re

from crew.db import compiled
from crew.db.compiled import Query
from crew.db.enums import CallStatus, MessageRole
from crew.db.tables import Call, Message, Run
from crew.text.silence import is_silent

# Stands for an ending that said nothing, since providers refuse an empty message in a history.
ANSWERED_ABOVE = "[Answered above.]"
ROUNDS_SEARCHED = 3
LONGEST_RECEIPT = 300  # A write's result that is longer has told the model something new.
LONGEST_ACKNOWLEDGEMENT = 80
SHORTEST_UNMISTAKABLE = 300

_SENTENCE = re.compile(r"[^.!?\n]+(?:[.!?](?=\S)[^.!?\n]*)*")
_LEAD_IN = re.compile(
    r"\W*((ok(ay)?|sure|great|good|alright|got it|of course|certainly|now|first|next|then"
    r"|được|vâng|dạ|rồi|bây giờ|trước tiên)\b\W*)*"
    r"($|(let me|let['’]s|i['’]ll|i will|i need to|i['’]m going to|i am going to|one moment"
    r"|(i['’]m |i am )?(check|look|sav|writ|runn|search|read|creat|updat|not|fetch|edit|work)ing"
    r"|để (tôi|mình|em)|(tôi|mình|em) (sẽ|đang|cần)|đang|chờ)\b)",
    re.IGNORECASE,
)


def said_before(run: Run, ending: str) -> list[Message]:
    """The messages of the last rounds that belong to an answer which ends like this."""
    is_empty = not ending
    ending = "" if is_silent(ending) and len(ending) < LONGEST_ACKNOWLEDGEMENT else ending
    found: list[Message] = []
    for message in _latest(run.id):
        calls = Call.of_message(message.id)
        if not calls or any(call.tool == "ask_user" for call in calls):
            break  # What came before that has been heard.
        text, only_keeps = message.text, all(map(_only_keeps, calls))
        if is_substance(text) and text not in ending and not any(text in m.text for m in found):
            if only_keeps:
                belongs = len(ending) <= max(len(text), LONGEST_ACKNOWLEDGEMENT)
            else:
                belongs = is_empty and len(text) >= SHORTEST_UNMISTAKABLE
            found += [message] if belongs else []
        if not only_keeps:
            break
    return found[::-1]


def is_substance(text: str) -> bool:
    """Whether it does more than announce what comes next."""
    if len(text) >= SHORTEST_UNMISTAKABLE:
        return True
    is_lead_in = text.endswith((":", "…", "...")) or is_silent(text)
    return not is_lead_in and not all(map(_LEAD_IN.match, _SENTENCE.findall(text)))


def _only_keeps(call: Call) -> bool:
    """Whether it can have told the model nothing that an answer had to wait for."""
    has_output = len(call.result or "") > LONGEST_RECEIPT or "exit_code" in call.data or call.source
    reads_nothing = call.writes or call.status == CallStatus.REFUSED or call.tool == "progress_note"
    return reads_nothing and not has_output


@compiled.rows
def _latest(run_id: int) -> Query[Message]:
    said = Message.run_id == run_id, Message.role.in_([MessageRole.USER, MessageRole.ASSISTANT])
    return Message.select().where(*said).order_by(Message.id.desc()).limit(ROUNDS_SEARCHED)
