# Needs only Python 3.11 to 3.13, git and make: uv is installed into .tools if it is missing.
PYTHON ?= python3
COMMIT ?= HEAD
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

.PHONY: demo test lint bench freeze pins

demo: .venv/.runtime
	$(BIN)/handoff demo

test: .venv/.dev
	$(BIN)/python -m scripts.warm
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

freeze: .venv/.dev
	$(BIN)/python -m scripts.freeze "$(COMMIT)"

pins: $(UV)
	$(UV) export --quiet --upgrade --no-hashes --no-emit-project --no-annotate --no-header -o constraints.txt

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

.venv/pyvenv.cfg: | $(UV)
	$(UV) venv --quiet --allow-existing .venv

.venv/.runtime: pyproject.toml constraints.txt | .venv/pyvenv.cfg $(UV)
	$(UV) pip install --python .venv --compile-bytecode -c constraints.txt -e .
	@touch $@

.venv/.dev: .venv/.runtime
	$(UV) pip install --python .venv --compile-bytecode -c constraints.txt --group dev
	@touch $@
