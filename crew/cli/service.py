"""crew service"""

import os
import shlex
import subprocess
import sys
from contextlib import suppress

import click
from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_delay, wait_fixed

from crew.admin import service as services
from crew.base import secrets
from crew.base.errors import CrewError
from crew.base.files import write_file
from crew.base.home import home
from crew.cli.terminal import say, warn
from crew.config.settings import config
from tasks.lock import home_lock
from workflows.server.check import require_readable_settings


@click.group()
def service() -> None:
    """Keep `crew serve` running: from boot, and after a crash."""


@service.command()
@click.option("--host", help="As for `crew serve`.")
@click.option("--port", type=click.IntRange(1, 65535), help="As for `crew serve`.")
@click.option("--print", "only_print", is_flag=True, help="Print the unit, and change nothing.")
def install(host: str | None, port: int | None, only_print: bool) -> None:
    """Install and start a systemd user unit or, on macOS, a launchd agent."""
    options = [*(["--host", host] if host else []), *(["--port", str(port)] if port else [])]
    unit = services.for_this_machine(options)
    if only_print:
        click.echo(unit.text, nl=False)
    else:
        set_up(unit)


def set_up(unit: services.Service) -> None:
    home.open()
    require_readable_settings()
    if unit.path.exists():
        with suppress(CrewError):
            _run(unit.stop)
    if (holder := home_lock.holder()) and holder.command == "serve" and not unit.path.exists():
        raise CrewError(f"`crew serve` is running already (pid {holder.pid}). Stop it first.")
    names = [provider.api_key_env for provider in config().providers.values()]
    for name in filter(None, [*names, config().telegram.token_env, "CREW_TOKEN"]):
        if os.environ.get(name) and not secrets.is_in_env_file(name):
            warn(
                f"{name} is set only in this shell. Add it to {home.env}, or the service lacks it."
            )
    write_file(unit.path, unit.text.encode())
    say(f"Wrote {unit.path}")
    _run(unit.start, unit.busy)
    say(f"Crew is installed and started. Its login link is in its log: {unit.log}")


@service.command()
def status() -> None:
    """Say whether the service is running."""
    unit = services.for_this_machine([])
    if not unit.path.exists():
        raise CrewError("The service is not installed. Run `crew service install`.")
    result = _try(unit.status)
    say((result.stdout + result.stderr).rstrip())
    sys.exit(1 if result.returncode else 0)


@service.command()
def uninstall() -> None:
    """Stop the service and remove it. The home stays as it is."""
    unit = services.for_this_machine([])
    if not unit.path.exists():
        say("The service is not installed.")
        return
    try:
        _run(unit.stop)
    except CrewError as error:
        warn(str(error))
    unit.path.unlink()
    say(f"Removed {unit.path}")


def _run(commands: list[list[str]], busy: tuple[int, ...] = ()) -> None:
    def announce(state: RetryCallState) -> None:
        if state.attempt_number == 1:
            say("Waiting for the last server to stop…")

    patiently = Retrying(
        retry=retry_if_result(lambda result: result.returncode in busy),
        wait=wait_fixed(0.5),
        stop=stop_after_delay(services.STOP_SECONDS + 10),
        before_sleep=announce,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    for position, command in enumerate(commands):
        if (result := patiently(_try, command)).returncode:
            left = " && ".join(map(shlex.join, commands[position:]))
            raise CrewError(
                f"{command[0]} failed: {result.stderr.strip()}\nOnce that is mended, run: {left}"
            )


def _try(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
