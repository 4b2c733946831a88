PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-installs lint setup programs

demo: setup
	@# The example holds wrong claims on purpose, so status 1 is the right result.
	$(BIN)/factcheck check examples/answer.md --kg examples/company.ttl; test $$? -eq 1

test: setup lint programs
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Each extra alone, and PyTorch, at both ends of their ranges. Run it after changing a dependency.
# On Linux it downloads several GB, for PyTorch's default builds.
test-installs: setup
	$(BIN)/pytest -m heavy tests/test_install.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict factcheck extractors graph_models benchmarks

setup: .venv/installed
	$(BIN)/factcheck download

# The page's tests need Chromium, and the SPARQL tests need Virtuoso. They are skipped where their
# program is missing and cannot be installed.
programs:
	@missing="$$(command -v chromium >/dev/null || echo chromium; \
		command -v virtuoso-t >/dev/null || echo virtuoso-opensource-7-bin)"; \
	if [ -n "$$missing" ] && command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; \
	then apt-get update -qq && apt-get install -y -qq $$missing >/dev/null; fi

.venv/installed: pyproject.toml scripts/install-torch.sh
	$(PYTHON) -m venv .venv
	sh scripts/install-torch.sh $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
