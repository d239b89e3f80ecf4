PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint

run: install
	$(BIN)/crew serve $(ARGS)

install: .venv/has-crew

# The tests mostly wait on processes, so they take more workers than there are cores.
test: .venv/has-test
	$(BIN)/pytest -W error -n 4 $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/has-crew: setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Crew needs Python 3.11 or newer. Name one like this: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[mcp,diagrams]'
	@touch $@

.venv/has-%: .venv/has-crew
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
