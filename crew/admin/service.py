"""The systemd unit and the launchd agent that keep `crew serve` running."""

import getpass
import os
import plistlib
import sys
from dataclasses import dataclass
from pathlib import Path

from crew.base.errors import BadInput
from crew.base.home import home

STOP_SECONDS = 20  # Twice what a clean stop may take.
# launchd cannot be told to leave one exit code alone, so under it a config error exits with 0.
UNDER_LAUNCHD = "CREW_UNDER_LAUNCHD"
_LABEL = "local.crew"
_UNIT = """\
[Unit]
Description=Crew
# A step that kills the server is set aside after seven restarts, so those must all be allowed.
StartLimitIntervalSec=0

[Service]
ExecStart={command}
Environment={environment}
Restart=on-failure
RestartSec=2
# Exit code 2 is a config error, which a restart cannot mend.
RestartPreventExitStatus=2
# Commands outlive the server, and its next start takes their results.
KillMode=process
OOMPolicy=continue
TimeoutStopSec={stop_seconds}

[Install]
WantedBy=default.target
"""


@dataclass(frozen=True)
class Service:
    path: Path
    text: str
    start: list[list[str]]
    stop: list[list[str]]
    status: list[str]
    log: str
    busy: tuple[int, ...] = ()  # Exit codes of `start` while the last server is still stopping.


def for_this_machine(serve_options: list[str]) -> Service:
    command = [sys.executable, "-P", "-m", "crew.cli", "serve", *serve_options]
    environment = {"PATH": os.environ.get("PATH", os.defpath), "CREW_HOME": str(home.root)}
    if not all(word.isprintable() for word in (*command, *environment.values())):
        raise BadInput("PATH, CREW_HOME or an option holds a control character. Remove it.")
    return (launchd if sys.platform == "darwin" else systemd)(command, environment)


def systemd(command: list[str], environment: dict[str, str]) -> Service:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    text = _UNIT.format(
        command=" ".join(
            [quoted(command[0]), *(quoted(w.replace("$", "$$")) for w in command[1:])]
        ),
        environment=" ".join(quoted(f"{name}={value}") for name, value in environment.items()),
        stop_seconds=STOP_SECONDS,
    )
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    ctl = ["systemctl", "--user"]
    return Service(
        path=folder / "systemd/user/crew.service",
        text=text,
        start=[
            [*ctl, "daemon-reload"],
            [*ctl, "enable", "crew.service"],
            [*ctl, "restart", "crew.service"],
            ["loginctl", "enable-linger", getpass.getuser()],  # Starts it at boot, not at login.
        ],
        stop=[[*ctl, "disable", "--now", "crew.service"]],
        status=[*ctl, "--no-pager", "status", "crew.service"],
        log="journalctl --user -u crew",
    )


def launchd(command: list[str], environment: dict[str, str]) -> Service:
    path, log = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist", str(home.root / "serve.log")
    agent = {
        "Label": _LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment | {UNDER_LAUNCHD: "1"},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "AbandonProcessGroup": True,
        "ExitTimeOut": STOP_SECONDS,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    domain = f"gui/{os.getuid()}"
    return Service(
        path=path,
        text=plistlib.dumps(agent).decode(),
        start=[["launchctl", "bootstrap", domain, str(path)]],
        stop=[["launchctl", "bootout", f"{domain}/{_LABEL}"]],
        status=["launchctl", "print", f"{domain}/{_LABEL}"],
        log=f"tail {log}",
        busy=(5, 37),  # bootout returns before the agent is gone.
    )
