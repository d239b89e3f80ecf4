"""Plays a scenario's owner against the real server, and restarts that when it is killed."""

import json
import re
import sqlite3
import time
from contextlib import ExitStack, closing, suppress

import httpx

from tests.support.crew import Crew
from tests.support.model import Model
from tests.support.telegram import Telegram

PATIENCE_SECONDS = 60


class Play(ExitStack):
    """A scenario adds _furnish, _write_the_models_part, _begin, _attend and _check."""

    def __init__(self, folder):
        super().__init__()
        self.model = self.enter_context(closing(Model()))
        self.telegram = self.enter_context(closing(Telegram()))
        self.crew = self.enter_context(closing(Crew(folder, self.model)))
        self.points_file, self.kills = folder / "points", 0
        self._furnish()
        self._write_the_models_part()

    def play(self, **faults):
        """Plays the owner, and restarts the server when it dies, until nothing is left to do."""
        crew, deadline = self.crew, time.monotonic() + PATIENCE_SECONDS
        self._begin()
        crew.env["CREW_TEST_FAULTS"] = json.dumps(faults | {"log": str(self.points_file)})
        crew.start(may_die=True)
        # A sabotage stays, and the kill does not.
        crew.env["CREW_TEST_FAULTS"] = json.dumps(faults | {"log": "/dev/null", "die": None})
        while not self._is_over() or (faults.get("die") and self._dies_at_the_end()):
            assert time.monotonic() < deadline, f"It did not finish: {crew.cli('queue').stdout}"
            if crew.process.poll() is not None:
                assert (crew.process.poll(), self.kills) == (-9, 0), crew.log.read_text()
                self.kills += 1
                crew.start()
            with suppress(httpx.TransportError):
                for step in crew.queue():
                    assert step["why"], f"It cannot say why: {step}"
                self._attend()
            time.sleep(0.05)
        crew.kill()
        return self

    def _dies_at_the_end(self):
        """The last commit can be read a moment before the kill that follows it."""
        deadline = time.monotonic() + 2
        while not self.kills and self.crew.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        return self.crew.process.poll() is not None

    def _is_over(self):
        with suppress(sqlite3.OperationalError):  # The tables may not be there yet.
            unfinished = "SELECT count(*), count(*) - count(ended_at) FROM step"
            [(total, open_steps)] = self.crew.sql(unfinished)
            return total and not open_steps and not self.telegram.unconfirmed
        return False

    @property
    def points(self):
        return self.points_file.read_text().splitlines()

    def _told(self):
        """A slow restart makes a job late, which its message then says."""
        return [re.sub(r"\s+\(late: .*\)$", "", text) for text in self.telegram.texts()]

    def check(self):
        self._check()
        assert self.crew.sql("SELECT count(*) FROM signal") == [(0,)]
        assert self.model.faults == self.telegram.faults == []
        assert self.crew.sql("PRAGMA integrity_check") == [("ok",)]
        assert "Traceback" not in self.crew.log.read_text()
