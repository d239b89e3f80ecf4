"""The JSON API. Each module has the routes of one subject."""

from web.api import flows, jobs, memory, status, turns

GROUPS = (status, turns, jobs, flows, memory)
