"""Kits in Claude Code's format: commands, agents, skills and hooks in .agents/ or .claude/."""
