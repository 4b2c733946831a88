PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint setup

demo: setup
	@# The example holds wrong claims on purpose, so status 1 is the right result.
	$(BIN)/factcheck check examples/answer.md --kg examples/company.ttl; test $$? -eq 1

test: setup lint
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict factcheck extractors graph_models benchmarks

setup: .venv/installed
	$(BIN)/factcheck download

.venv/installed: pyproject.toml scripts/install-torch.sh
	$(PYTHON) -m venv .venv
	sh scripts/install-torch.sh $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
