"""Agents, and where each comes from: its own folder, a kit or a template."""

from crew.agents.loading import (
    AGENT_ID,
    FILES,
    MASTER,
    Agent,
    agent,
    agent_folders,
    agent_ids,
    agent_in,
    agent_problem,
    all_readable,
    is_private,
    may_be_private,
    parse_settings,
    readable,
    settings_or_defaults,
)

__all__ = [
    "AGENT_ID",
    "FILES",
    "MASTER",
    "Agent",
    "agent",
    "agent_folders",
    "agent_ids",
    "agent_in",
    "agent_problem",
    "all_readable",
    "is_private",
    "may_be_private",
    "parse_settings",
    "readable",
    "settings_or_defaults",
]
