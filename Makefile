PYTHON ?= python3
BIN := .venv/bin
# Resolved before .venv/bin joins the PATH, since that may hold an older Python.
override PYTHON := $(shell command -v $(PYTHON) || echo $(PYTHON))
export PATH := $(CURDIR)/$(BIN):$(PATH)
CHECK_PYTHON := import sys; sys.version_info >= (3, 15) \
	or sys.exit('slrhelpers needs Python 3.15 or later. Run: make PYTHON=/path/to/python3.15')

.PHONY: demo test lab notebooks slides site release benchmark

demo: .venv/installed
	$(BIN)/slr demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist loadscope --no-loadscope-reorder $(if $(CI),,-m "not slow")

lab: .venv/installed
	$(BIN)/slr lab

release: .venv/installed
	$(BIN)/slr release

notebooks: .venv/installed
	$(BIN)/python tools/run_lessons.py

slides: .venv/installed
	$(BIN)/slr slides

site: .venv/installed
	$(BIN)/slr site

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml
	@# An environment that an older Python or an interrupted run left behind is made again.
	@$(BIN)/python -c "$(CHECK_PYTHON); import pip" 2>/dev/null \
		|| { $(PYTHON) -c "$(CHECK_PYTHON)" && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
