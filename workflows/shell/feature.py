from workflows.seams import Equipment, Feature
from workflows.shell.running import stop_command
from workflows.shell.tool import risky_commands_ask, shell_run
from workflows.shell.watcher import watching_commands


def _equip(equipment: Equipment) -> None:
    equipment.rules_by_tool.setdefault(shell_run.name, []).append(risky_commands_ask)


SHELL = Feature(
    tools=[shell_run], steps=[stop_command], equip=_equip, while_running=watching_commands
)
