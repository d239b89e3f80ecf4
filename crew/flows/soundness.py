"""Whether a definition can run to an end. Each fault comes with its place in the file."""

import ast
from collections.abc import Iterator
from graphlib import CycleError

from crew.base.errors import suggest
from crew.config.reader import Location
from crew.flows.definition import INPUTS, Definition, Role, Worker
from crew.flows.fields import Field

Fault = tuple[Location, str]
YES, NO = ("true", "yes", "on"), ("false", "no", "off")


def faults_in(flow: Definition, code: ast.Module, code_file: str) -> list[Fault]:
    # The later rounds look up kinds and their makers, so the first must have passed.
    return (
        list(_kinds(flow))
        or list(_cycles(flow))
        or [*_roles(flow), *_functions(flow, code, code_file), *_ending(flow), *_inputs(flow)]
    )


def _kinds(flow: Definition) -> Iterator[Fault]:
    makers: dict[str, str] = {}
    if INPUTS in flow.artifacts:
        yield ("artifacts", INPUTS), f"'{INPUTS}' stands for the flow's inputs. Rename this kind"
    for name, role in flow.roles.items():
        if role.makes not in flow.artifacts:
            yield ("roles", name, "makes"), _no_kind(flow, role.makes)
        elif makers.setdefault(role.makes, name) != name:
            yield ("roles", name, "makes"), f"{makers[role.makes]} makes '{role.makes}' already"
    for name, role in flow.roles.items():
        at = ("roles", name, "watches")
        if not role.watches:
            yield at, f"this role is unreachable: it watches nothing. Try watches: [{INPUTS}]"
        for kind in (kind for kind in role.watches if kind != INPUTS):
            if kind not in flow.artifacts:
                yield at, _no_kind(flow, kind)
            elif kind not in makers:
                yield at, f"this role is unreachable: no role makes '{kind}'"


def _no_kind(flow: Definition, kind: str) -> str:
    if kind in flow.roles:
        return f"'{kind}' is a role. Name the kind that it makes, '{flow.roles[kind].makes}'"
    return f"unknown kind '{kind}'. {suggest(kind, [*flow.artifacts, INPUTS])}"


def _cycles(flow: Definition) -> Iterator[Fault]:
    try:
        flow.in_order()
    except CycleError as error:
        cycle = error.args[1]
        yield (
            ("roles", cycle[0], "watches"),
            f"{' → '.join(cycle)} is an unbounded cycle. "
            "To send work back, give a check `revise`, which `attempts` bounds",
        )


def _roles(flow: Definition) -> Iterator[Fault]:
    for name, role in flow.roles.items():
        at = ("roles", name)
        if role.for_each and not _fans_out_over_a_list(flow, role):
            yield (*at, "for_each"), "give kind.field: a list in an artifact that this role watches"
        if role.output == "result" and not (role.command and flow.takes_command_result(role.makes)):
            needs = "a command, and an artifact of exit_code (integer) and output (code)"
            yield (*at, "output"), f"`result` needs {needs}"
        for number, check in enumerate(role.checks):
            if check.revise == INPUTS or check.revise not in (None, role.makes, *role.watches):
                yield (*at, "checks", number, "revise"), "name a kind that this role watches"


def _fans_out_over_a_list(flow: Definition, role: Role) -> bool:
    field = _field_at(flow, role.for_each or "")
    return bool(field and field.is_list and str(role.for_each).partition(".")[0] in role.watches)


def _field_at(flow: Definition, reference: str) -> Field | None:
    kind, _, key = reference.partition(".")
    is_made = any(role.makes == kind for role in flow.roles.values())
    return flow.fields_of(kind).get(key) if is_made else None


def _functions(flow: Definition, code: ast.Module, code_file: str) -> Iterator[Fault]:
    defined = [n.name for n in code.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    for name, role in flow.roles.items():
        workers: list[tuple[Location, Worker]] = [((), role)]
        workers += [(("checks", number), check) for number, check in enumerate(role.checks)]
        for within, worker in workers:
            if worker.function and worker.function not in defined:
                near = suggest(worker.function, defined) if defined else "Write it there"
                advice = f"{code_file} defines no function '{worker.function}'. {near}"
                yield ("roles", name, *within, "function"), advice


def _ending(flow: Definition) -> Iterator[Fault]:
    for key, reference in flow.report.items():
        if _field_at(flow, reference) is None:
            yield ("report", key), "give kind.field, of an artifact that a role makes"
    if flow.publish is None:
        return
    if (field := _field_at(flow, flow.publish.content)) is None or field.type != "text":
        yield ("publish", "content"), "give kind.field: a text in an artifact that a role makes"
    redoable = [r.makes for r in flow.roles.values() if not (r.instructions or r.command)]
    for kind in flow.publish.recheck:
        if kind not in redoable or flow.roles[flow.maker_of(kind)].for_each:
            yield ("publish", "recheck"), f"'{kind}' must be made by one call of a function"
    if flow.publish.approval.lower() not in YES + NO and flow.publish.approval not in flow.inputs:
        yield ("publish", "approval"), "give true, false or the name of an input"


def _inputs(flow: Definition) -> Iterator[Fault]:
    for name, given in flow.inputs.items():
        if given.choices and given.default not in (None, *given.choices):
            yield ("inputs", name, "default"), "give one of its choices"
