PYTHON ?= python3
BIN := .venv/bin
DATA ?=

export GX_ANALYTICS_ENABLED = false
export HF_HUB_DISABLE_TELEMETRY = 1

.PHONY: run test pytest lint test-slow test-stack bench setup lock up

run: setup
	$(BIN)/anlam run

test: lint pytest

pytest: setup
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal -q -m "not slow"

test-slow: setup
	nice $(BIN)/pytest -q -m slow

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-stack: setup
	tests/stack/install.sh
	$(BIN)/pytest tests/stack --numprocesses=2 --dist=loadgroup -q

# make bench DATA=folder measures on real data; without it, on generated data.
bench: setup
	$(BIN)/python -m tests.benchmarks $(if $(DATA),--data "$(DATA)")

up:
	deploy/up.sh

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# The builds of torch for a CPU and for a GPU need different packages, so those are left to pip.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet ".[cluster,dev]"
	{ echo "# Written by \`make lock\` from pyproject.toml."; build/lock/bin/pip freeze --exclude anlam \
		| sed -E 's/\+(cpu|cu[0-9]+)$$//; /^(nvidia-|cuda-|triton=)/d'; } > requirements.txt
