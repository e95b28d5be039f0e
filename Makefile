PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
SIDE_BY_SIDE := $(MAKE) --jobs 2 --output-sync --no-print-directory
# pip would compile every module of every package. Python compiles the few that are imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check lint fetch quick-tests libraries package loops bytecode

demo: .venv/installed
	$(BIN)/reid demo

# Without the fetch, both workers would convert the large detector at once.
test: .venv/installed
	$(SIDE_BY_SIDE) lint fetch
	$(PYTEST)

fetch: .venv/installed
	$(BIN)/reid fetch

check: .venv/installed
	$(SIDE_BY_SIDE) lint quick-tests

quick-tests: .venv/installed
	$(PYTEST) -m "not slow" test/fusion test/evaluation test/cameras test/drawing test/simulation

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# The install compiles the messages, so it is repeated when they change.
.venv/installed: setup.py pyproject.toml requirements.txt CMakeLists.txt scripts/run_module.in \
		$(wildcard msg/*.msg launch/*.py config/*)
	$(PYTHON) -m venv .venv
	$(SIDE_BY_SIDE) libraries package
	$(PIP) 'reid_ros[test]'
	$(SIDE_BY_SIDE) loops bytecode
	touch $@

# The remaining targets are the steps of the install.
libraries:
	$(PIP) --no-warn-conflicts --requirement requirements.txt

# TrackEval's opencv-python would overwrite our headless one.
package:
	$(PIP) --no-deps --editable . trackeval

# Compiles fusion's loops, which the first run would otherwise wait for.
loops:
	$(BIN)/python -m reid_ros.fusion

# Imports all that the tests do. Their errors are for `make test` to report.
bytecode:
	-$(BIN)/pytest --collect-only >/dev/null
