# Needs only Python 3.11 to 3.13, git and make: uv is installed into .tools if it is missing.
PYTHON ?= python3
COMMIT ?= HEAD
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
CODEX := 0.177.3
GEMINI := 0.72.0
OPENCODE := 1.19.5
COPILOT := 1.0.102
# Without Node.js 20 and npm, the tests of these clients are skipped, except in CI.
HAS_NODE := $(shell node -e 'process.exit(+(parseInt(process.versions.node) < 20))' 2>/dev/null && command -v npm)
CLIENTS := $(if $(HAS_NODE),.clients/codex-$(CODEX)-gemini-$(GEMINI)-opencode-$(OPENCODE)-copilot-$(COPILOT))

.PHONY: demo test lint bench freeze pins

demo: .venv/.runtime
	$(BIN)/handoff demo

test: .venv/.dev $(CLIENTS)
	$(BIN)/python -m scripts.warm
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev $(CLIENTS)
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

.clients/codex-%:
	rm -rf .clients
	npm install --prefix .clients --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
		@openai/codex@$(CODEX) @google/gemini-cli@$(GEMINI) \
		opencode-ai@$(OPENCODE) @github/copilot@$(COPILOT)
	@# Its program is a stub until an install script has run, and none is allowed to.
	ln -sf "$$(ls -d $(CURDIR)/.clients/node_modules/opencode-*-*/bin/opencode | grep -v musl | head -n 1)" \
		.clients/node_modules/.bin/opencode
	@touch $@
