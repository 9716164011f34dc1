# Every target sets up what it needs, starting from Python 3.11+ and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --ignore tests/editors --numprocesses auto --dist worksteal
CLIENT := vscode-client
SECONDS := 600
# The tests start hundreds of processes, and each would compile the whole source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo drill lint test test-quick test-server test-client test-editors vsix screenshots docs bench fuzz lock

demo: $(VENV)/.runtime
	$(BIN)/intentlang check --strict examples
	$(BIN)/intentlang simulate examples/support/main.ias --agent frontdesk \
		--fault provider:anthropic=unavailable
	$(BIN)/intentlang simulate examples/support/main.ias --agent frontdesk \
		--profile examples/support/prod.profile.toml --degraded standby,autoreply --runs 20000
	$(BIN)/intentlang test examples

# The example's runtime needs the providers' SDKs, which are development dependencies.
drill: $(VENV)/.dev
	$(BIN)/intentlang drill examples/drill -- $(BIN)/python examples/drill/runtime.py {input}

test: test-server test-client test-editors

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-quick: lint
	$(PYTEST) -m "not slow"

test-server: lint
	$(PYTEST)

test-client: $(VENV)/.dev
	@$(call with_node,$(CLIENT)/node_modules/.package-lock.json,cd $(CLIENT) && npm test)

test-editors: $(VENV)/.dev
	@$(call with_node,vsix,true)
	$(BIN)/pytest -rs --timeout 900 tests/editors

vsix: $(VENV)/.runtime $(CLIENT)/node_modules/.package-lock.json
	rm -rf $(CLIENT)/bundled
	$(PIP) install --target $(CLIENT)/bundled --no-compile --no-deps -r requirements/runtime.txt
	$(PIP) install --target $(CLIENT)/bundled --no-compile --no-deps --upgrade .
	@# Only the command line draws tables.
	cd $(CLIENT)/bundled && rm -rf bin rich* pygments*
	mkdir -p dist
	cd $(CLIENT) && npm run package

screenshots: $(VENV)/.dev vsix
	$(BIN)/python -m tests.editors.screenshots

# The files that are generated from the rules and the schema.
docs: $(VENV)/.runtime
	$(BIN)/python -m tools.generate

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ROWS)

fuzz: $(VENV)/.dev
	$(BIN)/python -m tests.fuzz $(SECONDS) $(TARGETS)

lock: $(VENV)/.dev
	$(BIN)/uv pip compile $(LOCK) pyproject.toml -o requirements/runtime.txt
	$(BIN)/uv pip compile $(LOCK) pyproject.toml --group dev -c requirements/runtime.txt \
		-o requirements/dev.txt
LOCK := --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

$(VENV)/.runtime: pyproject.toml requirements/runtime.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) install -r requirements/runtime.txt
	$(PIP) install --no-deps --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.runtime requirements/dev.txt
	$(PIP) install -r requirements/dev.txt
	touch $@

$(CLIENT)/node_modules/.package-lock.json: $(CLIENT)/package-lock.json
	cd $(CLIENT) && npm ci --no-audit --no-fund

# Makes a target and runs a command where Node.js is installed. Elsewhere it skips, but fails in CI.
with_node = if command -v npm >/dev/null; then $(MAKE) $(1) && $(2); \
	else echo "Skipped the VS Code client: install Node.js 20+ and npm."; test "$$CI" != true; fi
