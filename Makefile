PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check lint fetch

demo: .venv/installed
	$(BIN)/reid demo

# Without the fetch, both workers would convert the large detector at once.
test: .venv/installed
	$(MAKE) --jobs 2 --output-sync lint fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

fetch: .venv/installed
	$(BIN)/reid fetch

# The linters, and the tests that take a second or so.
check: lint
	$(BIN)/pytest -m "not slow" test/fusion test/cameras test/evaluation test/drawing test/simulation

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# The install compiles the messages, so it is repeated when they change.
.venv/installed: setup.py pyproject.toml requirements.txt CMakeLists.txt scripts/run_module.in \
		$(wildcard msg/*.msg launch/*.py config/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	# Its opencv-python would overwrite our headless one.
	$(BIN)/pip install --quiet --no-deps trackeval
	# Compiles fusion's loops, which the first run would otherwise wait for.
	$(BIN)/python -m reid_ros.fusion
	touch $@
