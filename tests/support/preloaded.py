"""What every fork of forking.py starts with: the imports, and nothing read from any home."""

import gc

import httpcore  # noqa: F401
import rich.table  # noqa: F401

import crew.cli.main
import crew.telegram.formatting  # noqa: F401
import web.markdown_rules
import web.server  # noqa: F401
from crew.config.schema import AgentSettings, Config
from crew.flows.definition import Definition
from workflows.features import FEATURES

for schema in (AgentSettings, Config, Definition):
    schema.model_rebuild()
for tool in (tool for feature in FEATURES for tool in feature.tools):
    assert tool.signature
gc.freeze()
