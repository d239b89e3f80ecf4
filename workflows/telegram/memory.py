"""/memory, and the buttons of a proposal's card."""

import re

from crew.base.errors import BadInput
from crew.memory import store
from crew.memory.tables import MemoryProposal
from crew.text import status_word, t
from workflows.memory import proposals, upkeep
from workflows.telegram import sending
from workflows.telegram.chats import Heard

MOST_LISTED = 10
LONGEST_EDITED = 3800  # Telegram cuts a longer message, and drops the white space at each cut.
_WORDS = re.compile(r"(?is)(accept|reject|edit)\s+(p[0-9]+)\s*(.*)")


def command(heard: Heard, words: str) -> str | None:
    if words.lower() in ("consolidate", "wiki"):
        run = upkeep.start(heard.conversation.agent, words.lower())
        return t("Started as run {run}. Any proposal will come here.", run=run.ref)
    if given := _WORDS.fullmatch(words):
        return decide(heard, MemoryProposal.named(given[2]), given[1].lower(), given[3])
    waiting = proposals.pending()
    lines = [f"{each.ref}: {proposals.title_of(each)}" for each in waiting[:MOST_LISTED]]
    lines += [t("The page lists the rest.")] if waiting[MOST_LISTED:] else []
    usage = (
        "/memory accept ID, /memory edit ID, /memory reject ID, /memory consolidate, /memory wiki"
    )
    return "\n".join([*lines, usage])


def decide(heard: Heard, proposal: MemoryProposal, action: str, text: str = "") -> str:
    if action == "reject":
        decided = proposals.reject(proposal.ref)
    elif action == "accept" and not text:
        decided = proposals.accept(proposal.ref)
    else:
        store.require_agent(proposal.agent)
        first, *others = proposals.changes_of(proposal)
        if others or max(len(first.after), len(text)) > LONGEST_EDITED:
            raise BadInput(t("That is too much to edit here. Use the Memory page."))
        if action == "accept" or not text:
            sending.say(heard.chat, f"/memory edit {proposal.ref}\n{first.after}")
            return t("Copy that message, change it, and send it.")
        decided = proposals.accept(proposal.ref, {0: text})
    return f"{decided.ref}: {status_word(decided.status)}."
