PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo studies test lint benchmarks clean

demo: .venv/installed
	$(BIN)/python -m experiments.titanic

studies: .venv/installed
	for study in titanic steak census trees puzzles; do $(BIN)/python -m experiments.$$study || exit; done

test: .venv/installed-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-test
	$(BIN)/python -m experiments.benchmarks

clean:
	rm -rf .venv results

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
