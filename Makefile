PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test lint clean

book: .venv/installed
	$(BIN)/jupyter-book build . --all -W --keep-going -n

test: .venv/installed
	$(BIN)/python -m pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf _build

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt -e ".[dev]"
	touch $@
