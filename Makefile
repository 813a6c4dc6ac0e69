PYTHON ?= python3
BIN := .venv/bin
# Without bytecode, every job compiles this package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow lint

run: .venv/installed
	$(BIN)/snakemake -j8 $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m 'not slow' $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m slow $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile rules examples/module/Snakefile
	$(BIN)/snakemake --lint

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@# An older .venv has xgboost-cpu, which owns the same folder as xgboost.
	if $(BIN)/pip show --quiet xgboost-cpu 2>/dev/null; then $(BIN)/pip uninstall --quiet --yes xgboost-cpu xgboost; fi
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
