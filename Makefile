PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: run install test crash-test bench lint lock

run: install
	$(BIN)/crew serve $(ARGS)

install: .venv/has-crew

# The tests mostly wait on processes, so they take more workers than there are cores.
test: .venv/has-test
	$(BIN)/pytest -W error -n 4 $(ARGS)

crash-test: .venv/has-test
	CREW_CRASH_POINTS=all $(BIN)/pytest -W error -n 4 -rP tests/crashes $(ARGS)

bench: .venv/has-test .venv/peers/ready
	$(BIN)/python -m tests.benchmarks.rounds .venv/peers/bin/python
	$(BIN)/python -m tests.benchmarks.footprint
	$(BIN)/python -m tests.benchmarks.caching
	$(BIN)/python -m tests.benchmarks.load
	$(BIN)/python -m tests.benchmarks.growth
	$(BIN)/python -m tests.benchmarks.growth_schedules
	$(BIN)/python -m tests.benchmarks.search
	$(BIN)/python -m tests.benchmarks.changes
	$(BIN)/python -m tests.benchmarks.parked_scripts
	$(if $(RECALL),$(BIN)/python -m tests.benchmarks.recall $(RECALL),@echo "For recall, add RECALL=DIR.")

# The peers get an environment of their own, so that they change nothing in Crew's.
.venv/peers/ready: | .venv/has-crew
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet --disable-pip-version-check dbos langgraph langgraph-checkpoint-sqlite httpx
	@touch $@

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# It keeps the versions that still fit setup.cfg. For newer ones: make lock ARGS=--upgrade
lock:
	@test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile setup.cfg --all-extras --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock $(ARGS)

.venv/has-crew: setup.cfg requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Crew needs Python 3.11 or newer. Name one like this: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[mcp,diagrams,office]'
	@touch $@

.venv/has-%: .venv/has-crew
	$(INSTALL) --editable '.[$*,recall]'
	@touch $@
