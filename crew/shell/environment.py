"""The variables that a command or a hook gets. Secrets are among them only by name."""

import os

from crew.agents import Agent
from crew.base import secrets

_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR")


def environment_for(agent: Agent) -> dict[str, str]:
    usual = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith("LC_")}
    passed = {name: secrets.variable(name) for name in agent.settings.shell_env}
    return usual | {name: value for name, value in passed.items() if value is not None}
