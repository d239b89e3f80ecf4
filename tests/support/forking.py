"""Starts `crew` in a process of its own, forked from one that has already done the imports.

Importing takes most of a start, and the suite starts Crew a thousand times. A fork has its own
environment, database connections and pid, and dies of SIGKILL like any other process.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
import warnings

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.support.preloaded"])


class Forked:
    """The part of Popen that the tests use. Its three streams are files."""

    def __init__(self, args, env, stdin, stdout, stderr):
        streams = [str(path) for path in (stdin, stdout, stderr)]
        self._process = _context.Process(target=_run, args=(args, env, streams))
        self._process.start()
        self.args, self.pid = args, self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()


def _run(args, env, streams):
    from crew.base.home import home
    from crew.cli.main import main

    for number, path in enumerate(streams):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY
        os.dup2(os.open(path, flags), number)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, mode, 1, "utf-8", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    warnings.simplefilter("error")
    home.__init__()
    if orders := env.get("CREW_TEST_FAULTS"):
        from tests.crashes import injection

        injection.install(orders)
    sys.argv = ["crew", *args]
    main()
