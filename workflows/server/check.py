"""Everything that is wrong with a home, found without contacting anyone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import product
from pathlib import Path

from crew import agents, schedules, workspace
from crew.agents import templates
from crew.agents.kit_agents import kit_agents
from crew.base import clock, secrets
from crew.base.errors import ConfigError, CrewError, suggest
from crew.base.files import read_text
from crew.base.home import home
from crew.config.schema import AgentSettings
from crew.config.settings import config, config_problem
from crew.flows import library
from crew.marks import store as marks
from crew.mcp import servers
from crew.models.routes import (
    endpoint,
    is_local,
    lacks_price,
    no_local_route,
    no_routes,
    price_warning,
)
from crew.office import accounts
from crew.reading import apis
from crew.scripts import library as scripts
from crew.shell import sandbox
from crew.text import excerpt, t
from crew.tools.owners import tool_problems
from workflows.schedules.registry import trigger_fault
from workflows.seams import engine, equipment_of
from workflows.server.kit_review import review

_MEANT = {name.lower(): name for name in agents.FILES} | {"agent.md": "AGENTS.md"}


@dataclass
class Findings:
    # A settings file that cannot be read: no server starts on it.
    unreadable: list[str] = field(default_factory=list)
    # Something named that is not there: only the calls that need it fail.
    broken: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return self.unreadable + self.broken


def unreadable_files() -> list[str]:
    found = [secrets.env_problem(), config_problem()]
    found += map(agents.agent_problem, agents.agent_ids())
    return [problem for problem in found if problem]


def require_readable_settings() -> None:
    if problems := unreadable_files():
        raise ConfigError("\n".join(problems))


def check_home() -> Findings:
    findings = Findings(unreadable=unreadable_files(), broken=tool_problems(engine().tools))
    findings.broken += [*_flow_problems(), *_script_problems()]
    for folder in agents.agent_folders():
        if not agents.AGENT_ID.fullmatch(folder.name):
            findings.broken.append(
                t("{folder}: rename it with letters, digits, - and _ only.", folder=folder)
            )
    for stray in filter(Path.is_file, home.agents.glob("[!.]*")):
        findings.warnings.append(
            t("{stray} is not read. An agent is a folder, with agent.yaml in it.", stray=stray)
        )
    for path in (home.env, home.token):
        if path.exists() and path.stat().st_mode & 0o077:
            findings.warnings.append(
                t("Other users can read {path}. Run: chmod 600 {path}", path=path)
            )
    if not findings.unreadable:
        crew = [agents.agent(agent_id) for agent_id in agents.agent_ids()]
        kit_errors, kit_warnings = review(crew)
        findings.broken += kit_errors + servers.problems() + list(accounts.problems())
        findings.broken += _api_problems()
        findings.warnings += kit_warnings
        _check_routes(findings, crew)
        for agent in crew:
            _check_agent(findings, agent)
        findings.warnings += [*_exposed_workspaces(crew), *_doubtful_trust()]
    return findings


def _exposed_workspaces(crew: list[agents.Agent]) -> list[str]:
    def reaches(other: agents.Agent, own: agents.Agent) -> bool:
        root, guarded = workspace.root_of(other), workspace.root_of(own)
        overlap = guarded.is_relative_to(root) or root.is_relative_to(guarded)
        return overlap and not workspace.is_crews_own(other, root, guarded)

    return [
        t(
            "{other} can reach the workspace of {own}, which is private. Give each its own.",
            other=other.id,
            own=own.id,
        )
        for own, other in product(crew, crew)
        if own.settings.private and not other.settings.private and reaches(other, own)
    ]


def _doubtful_trust() -> Iterator[str]:
    known = [name.lower() for name in servers.configured()]
    for source in config().trusted_sources:
        place = f"{home.config}: trusted_sources:"
        if marks.is_open_to_all(source):
            yield t(
                "{place} anyone can put words in {source}, and those will be obeyed.",
                place=place,
                source=source,
            )
        elif source in known:
            yield t(
                "{place} {source} is taken for a host. For the server, write mcp:{source}.",
                place=place,
                source=source,
            )
        elif source.startswith("mcp:") and (name := source.removeprefix("mcp:")) not in known:
            yield t(
                "{place} there is no server '{name}'. {hint}",
                place=place,
                name=name,
                hint=suggest(name, known),
            )


def _script_problems() -> Iterator[str]:
    for name, path in scripts.paths().items():
        try:
            scripts.path_for(name)
            faults = scripts.faults_in(read_text(path), engine().all_tools())
            yield from (f"{path}:{each}" for each in faults)
        except CrewError as error:
            yield str(error) if str(path) in str(error) else f"{path}: {error}"


def _api_problems() -> Iterator[str]:
    for name, api in config().apis.items():
        try:
            apis.filled(api)
        except ConfigError as error:
            yield f"{home.config}: apis.{name}: {error}"


def _check_schedules(findings: Findings, agent: agents.Agent) -> None:
    place = f"{agent.folder / 'agent.yaml'}: schedules:"
    for spec in agent.settings.schedules:
        if not (spec.is_triggered or schedules.first_time(spec, clock.now())):
            findings.warnings.append(
                t("{place} the time of '{spec}' has passed.", place=place, spec=spec.id)
            )
        if fault := trigger_fault(spec):
            findings.broken.append(f"{place} {spec.id}: {fault}")
        faults = scripts.faults_in(spec.script or "", engine().all_tools())
        findings.broken += (
            t("{place} {spec}: its script's line {each}", place=place, spec=spec.id, each=each)
            for each in faults
        )
        if (spec.webhook or spec.mail) and spec.prompt and not agent.settings.distrust_outside_text:
            findings.warnings.append(
                t(
                    "{place} {spec} gives outside text to an unattended job. Set "
                    "distrust_outside_text: true.",
                    place=place,
                    spec=spec.id,
                )
            )


def _flow_problems() -> list[str]:
    problems = []
    for flow in library.listing(built_in=False).values():
        if isinstance(flow, str):
            problems.append(flow)
        else:
            problems += unknown_names_in_flow(flow)
    return problems


def unknown_names_in_flow(flow: library.FlowFile) -> list[str]:
    problems = []
    for worker in flow.definition.workers():
        named = AgentSettings(tools=worker.tools, delegates=[worker.agent] if worker.agent else [])
        problems += [p.replace("delegates:", "agent:") for p in unknown_names(flow.path, named)]
    return problems


def _check_routes(findings: Findings, crew: list[agents.Agent]) -> None:
    if not agents.agent(agents.MASTER).settings.routes:
        findings.warnings.append(no_routes())
    routes = dict.fromkeys(route for agent in crew for route in agent.settings.routes)
    unpriced = filter(lacks_price, routes | dict.fromkeys(config().vision_routes))
    findings.warnings += map(price_warning, unpriced)
    findings.warnings += _stray_route_settings([*routes, *config().vision_routes])
    for route in routes:
        try:
            endpoint(route)
        except ConfigError as error:
            if str(error) not in findings.broken:
                findings.broken.append(str(error))


def _stray_route_settings(used: list[str]) -> Iterator[str]:
    """Only near misses, since a setting may be kept for a route that is used now and then."""
    for key, by_route in (("prices", config().prices), ("params", config().params)):
        unset = {route.lower(): route for route in used if route not in by_route}
        for route in (route for route in by_route if route not in used):
            for near in get_close_matches(route.lower(), unset, 1, 0.9):
                yield t(
                    "{file}: {key}: no agent uses {route}. Did you mean {unset}?",
                    file=home.config,
                    key=key,
                    route=route,
                    unset=unset[near],
                )
    for route, price in config().prices.items():
        if 0 < max(price.input, price.output) < 0.001:
            yield t(
                "{file}: prices: {route} is tiny. Prices are by the million tokens.",
                file=home.config,
                route=route,
            )


def unknown_names(path: Path, settings: AgentSettings) -> list[str]:
    return [
        t(
            "{path}: {key}: there is no '{name}'. {hint}",
            path=path,
            key=key,
            name=name,
            hint=excerpt(suggest(name, known), 200),
        )
        for key, names, known in (
            (
                "tools",
                [n for n in settings.tools or () if not engine().knows_tool(n)],
                list(engine().all_tools()),
            ),
            (
                "permissions",
                [n for n in settings.permissions if not engine().knows_tool(n)],
                list(engine().all_tools()),
            ),
            ("mcp", [n for n in settings.mcp if n != "*"], list(servers.configured())),
            (
                "delegates",
                [n for n in settings.delegates or () if n not in templates.available()],
                agents.agent_ids(),
            ),
            ("mail", [n for n in settings.mail if n != "*"], list(config().mail)),
            ("calendars", [n for n in settings.calendars if n != "*"], list(config().calendars)),
            ("apis", [n for n in settings.apis if n != "*"], list(config().apis)),
            (
                "script_name",
                [s.script_name.removesuffix(".py") for s in settings.schedules if s.script_name],
                list(scripts.paths()),
            ),
            ("flow", [s.flow for s in settings.schedules if s.flow], list(library.flow_paths())),
        )
        for name in names or ()
        if name not in known
    ]


def _check_agent(findings: Findings, agent: agents.Agent) -> None:
    path, settings = agent.folder / "agent.yaml", agent.settings
    if path.exists() or agent.id not in kit_agents():  # A kit's own names are only warned of.
        findings.broken += unknown_names(path, settings)
    root = workspace.root_of(agent)
    if settings.workspace and not root.is_dir():
        findings.warnings.append(
            t(
                "{path}: workspace: {root} does not exist yet. Check its spelling.",
                path=path,
                root=root,
            )
        )
    _check_schedules(findings, agent)
    for stray in agent.folder.glob("*.*"):
        meant = _MEANT.get(stray.name.lower().removesuffix(".txt"))
        if meant and not (agent.folder / meant).exists():
            findings.warnings.append(
                t("{stray} is not read. Rename it to {meant}.", stray=stray, meant=meant)
            )
    if workspace.is_crews_own(agent, root, root):
        findings.warnings.append(
            t(
                "{path}: workspace: {root} holds Crew's own files, which tools may not touch. "
                "Choose another folder.",
                path=path,
                root=root,
            )
        )
    if settings.private and not any(map(is_local, settings.routes)):
        findings.broken.append(f"{path}: {no_local_route()}")
    if (
        agent.is_offline
        and "shell_run" in equipment_of(agent).held()
        and (problem := sandbox.problem())
    ):
        findings.warnings.append(
            t("{path}: its commands are refused. {problem}", path=path, problem=problem)
        )
    if (stray := agent.folder / ".mcp.json").exists():
        findings.warnings.append(
            t("{stray} is not read. Move it to {root}.", stray=stray, root=home.root)
        )
