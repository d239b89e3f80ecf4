"""Whether a definition can run to an end. Each fault comes with its place in the file."""

import ast
from collections.abc import Iterator
from graphlib import CycleError

from crew.base.errors import suggest
from crew.config.reader import Location
from crew.flows.definition import INPUTS, Definition, Role, Worker
from crew.flows.fields import Field
from crew.text import t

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
        yield (
            ("artifacts", INPUTS),
            t("'{inputs}' stands for the flow's inputs. Rename this kind", inputs=INPUTS),
        )
    for name, role in flow.roles.items():
        if role.makes not in flow.artifacts:
            yield ("roles", name, "makes"), _no_kind(flow, role.makes)
        elif makers.setdefault(role.makes, name) != name:
            yield (
                ("roles", name, "makes"),
                t("{makers} makes '{makes}' already", makers=makers[role.makes], makes=role.makes),
            )
    for name, role in flow.roles.items():
        at = ("roles", name, "watches")
        if not role.watches:
            yield (
                at,
                t(
                    "this role is unreachable: it watches nothing. Try watches: [{inputs}]",
                    inputs=INPUTS,
                ),
            )
        for kind in (kind for kind in role.watches if kind != INPUTS):
            if kind not in flow.artifacts:
                yield at, _no_kind(flow, kind)
            elif kind not in makers:
                yield at, t("this role is unreachable: no role makes '{kind}'", kind=kind)


def _no_kind(flow: Definition, kind: str) -> str:
    if kind in flow.roles:
        return t(
            "'{kind}' is a role. Name the kind that it makes, '{makes}'",
            kind=kind,
            makes=flow.roles[kind].makes,
        )
    return t(
        "unknown kind '{kind}'. {hint}", kind=kind, hint=suggest(kind, [*flow.artifacts, INPUTS])
    )


def _cycles(flow: Definition) -> Iterator[Fault]:
    try:
        flow.in_order()
    except CycleError as error:
        cycle = error.args[1]
        yield (
            ("roles", cycle[0], "watches"),
            t(
                "{names} is an unbounded cycle. To send work back, give a check `revise`, which "
                "`attempts` bounds",
                names=" → ".join(cycle),
            ),
        )


def _roles(flow: Definition) -> Iterator[Fault]:
    for name, role in flow.roles.items():
        at = ("roles", name)
        if role.for_each and not _fans_out_over_a_list(flow, role):
            yield (
                (*at, "for_each"),
                t("give kind.field: a list in an artifact that this role watches"),
            )
        if role.output == "result" and not (role.command and flow.takes_command_result(role.makes)):
            needs = t("a command, and an artifact of exit_code (integer) and output (code)")
            yield (*at, "output"), t("`result` needs {needs}", needs=needs)
        for number, check in enumerate(role.checks):
            if check.revise == INPUTS or check.revise not in (None, role.makes, *role.watches):
                yield (*at, "checks", number, "revise"), t("name a kind that this role watches")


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
                near = suggest(worker.function, defined) if defined else t("Write it there")
                advice = t(
                    "{code_file} defines no function '{function}'. {near}",
                    code_file=code_file,
                    function=worker.function,
                    near=near,
                )
                yield ("roles", name, *within, "function"), advice


def _ending(flow: Definition) -> Iterator[Fault]:
    for key, reference in flow.report.items():
        if _field_at(flow, reference) is None:
            yield ("report", key), t("give kind.field, of an artifact that a role makes")
    if flow.publish is None:
        return
    if (field := _field_at(flow, flow.publish.content)) is None or field.type != "text":
        yield ("publish", "content"), t("give kind.field: a text in an artifact that a role makes")
    redoable = [r.makes for r in flow.roles.values() if not (r.instructions or r.command)]
    for kind in flow.publish.recheck:
        if kind not in redoable or flow.roles[flow.maker_of(kind)].for_each:
            yield (
                ("publish", "recheck"),
                t("'{kind}' must be made by one call of a function", kind=kind),
            )
    if flow.publish.approval.lower() not in YES + NO and flow.publish.approval not in flow.inputs:
        yield ("publish", "approval"), t("give true, false or the name of an input")


def _inputs(flow: Definition) -> Iterator[Fault]:
    for name, given in flow.inputs.items():
        if given.choices and given.default not in (None, *given.choices):
            yield ("inputs", name, "default"), t("give one of its choices")
