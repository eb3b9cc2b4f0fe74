# Each target makes .venv and installs what it needs. Needs Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run install test viz mlflow

run: .venv/.core  ## Every stage on the synthetic demo corpus, offline
	$(BIN)/kedro run
	@echo "The report is in $(CURDIR)/data/08_reporting/demo/report.html"

install: .venv/.core  ## Only the set-up, for .venv/bin/affetto and .venv/bin/kedro

test: .venv/.dev  ## Linter, type checker, import rules and tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile

viz: .venv/.viz  ## The pipelines, at http://127.0.0.1:4141
	$(BIN)/kedro viz run

mlflow: .venv/.core  ## The tracked runs, at http://127.0.0.1:5000
	@echo "The runs are at http://127.0.0.1:5000/#/experiments/1/runs?workflowType=machine_learning&searchFilter=tags.kind%3D'experiment'"
	$(BIN)/kedro mlflow ui

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.viz .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@ .venv/.core
