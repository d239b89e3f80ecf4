"""crew backup, crew restore and crew prune"""

from pathlib import Path

import click

from crew.admin import backup as backups
from crew.base.errors import BadInput
from crew.base.home import home
from crew.cli.terminal import say, warn
from tasks.lock import home_lock
from workflows.runs.queries import unfinished_runs
from workflows.server import process, pruning


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--secrets", "with_secrets", is_flag=True, help="Include the env file, tokens and sign-ins."
)
def backup(file: Path, with_secrets: bool) -> None:
    """Copy the home into FILE, a .tar.gz. The server may keep running."""
    if not (home.database.exists() or home.config.exists()):
        raise BadInput(f"There is no Crew home at {home.root}. Check CREW_HOME.")
    process.open_home()
    backups.back_up(file, with_secrets)
    kept = "with your keys" if with_secrets else "without env and token (--secrets adds them)"
    say(f"Saved {home.root} to {file}, {kept}.")
    for link in filter(Path.is_symlink, [*home.root.iterdir(), *home.agents.glob("*")]):
        warn(f"{link} is a link, so what it leads to is not in the backup.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Move what the home holds to its trash first.")
def restore(file: Path, replace: bool) -> None:
    """Bring back a backup. Stop the server first."""
    home.open()
    if not home_lock.acquire("restore"):
        raise BadInput(f"Crew is running in {home.root}. Stop it, and try again.")
    try:
        aside = backups.restore(file, replace)
        process.open_home()
    finally:
        home_lock.release()
    unfinished = len(unfinished_runs())
    say(f"Restored {home.root}." + (f" What it held is in {aside}." if aside else ""))
    warn(
        f"Warning: work done since this backup may run again. {unfinished} unfinished turn(s) and "
        "any schedules go on when `crew serve` starts. Look at `crew queue` first: `crew cancel` "
        "stops a turn that is already done, and `crew schedule pause` a schedule."
    )
    if not home.env.exists():
        warn(f"The backup has no keys. Put yours in {home.env}, or run `crew init`.")


@click.command()
def prune() -> None:
    """Drop the payloads of old steps now. A server does this every hour."""
    process.open_home()
    say(f"Pruned {pruning.prune()} run(s).")
