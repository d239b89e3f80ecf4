"""A turn that meets a refusal, a small balance and two fallbacks, and what must hold after it."""

import textwrap
from collections import Counter

from tests.crashes.every_step import TOOLS
from tests.crashes.playing import Play
from tests.support.model import by_model, call, fail, say, use
from tests.support.telegram import OWNER, TOKEN
from tests.workflows.flows.helpers import logged

PROTOCOLS = ("anthropic", "responses", "chat")
ODD_TOOL = "\n@tool(read_only=True)\ndef odd_one() -> None:\n    'Refused.'\n"


class Providers(Play):
    def _furnish(self):
        self.crew.configure(
            telegram={"allow": [OWNER], "api_url": self.telegram.url},
            providers={name: {"base_url": self.model.url, "protocol": name} for name in PROTOCOLS},
            routes=[f"{name}:{name}" for name in PROTOCOLS],
        )
        self.crew.write("env", f"TELEGRAM_BOT_TOKEN={TOKEN}").chmod(0o600)
        self.crew.tools(textwrap.dedent(TOOLS) + ODD_TOOL)
        self.billed = 0

    def _write_the_models_part(self):
        def billed(move):
            def counted(exchange):
                self.billed += 1
                move(exchange)

            return counted

        def refuses(body):
            is_odd = body["model"] == "anthropic" and "odd_one" in str(body["tools"])
            return "Invalid schema for function 'odd_one'" if is_odd else None

        def if_affordable(exchange):
            too_dear = fail(402, "You can only afford 1000.")
            (billed(say("All done.")) if "max_tokens" in exchange.body else too_dear)(exchange)

        self.model.refuses = refuses
        self.model.script(
            "begin",
            billed(use(call("memory_save", text="A note."), reasoning="Note it.")),
            by_model(
                anthropic=fail(402),
                responses=billed(use(call("mark", word="once"), reasoning="Mark.")),
            ),
            by_model(anthropic=fail(402), responses=fail(404), chat=if_affordable),
        )

    def _begin(self):
        self.telegram.write("begin")

    def _attend(self):
        """It needs nothing of the owner."""

    def _check(self):
        sql = self.crew.sql
        assert sql("SELECT status, reply FROM run") == [("done", "All done.")]
        assert set(Counter(logged(self.crew)).values()) <= {1}
        assert sql("SELECT count(*) FROM message WHERE text LIKE '%tool odd_one%'") == [(1,)]
        [(counted,)] = sql("SELECT count(*) FROM spend")
        assert self.billed <= counted <= 3 + self.kills
