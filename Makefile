PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-hosts lint install

demo: $(INSTALLED)
	$(BIN)/hipwa demo

test: $(INSTALLED)
	$(BIN)/pytest -q

test-hosts: $(INSTALLED)
	$(BIN)/pytest -q -m hosts

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): requirements.txt setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
