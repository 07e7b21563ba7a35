PYTHON ?= $(shell command -v python3.11 || echo python3)
# The build of PyTorch: cpu, or gpu for CUDA. The last choice is kept.
TORCH ?= $(if $(wildcard .venv/torch-gpu.chosen),gpu,cpu)
TORCH := $(TORCH)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate --config-file requirements/locking.toml --no-emit-package torch \
	pyproject.toml

.PHONY: demo test quick lint drill benchmark-tools lock translations

demo: .venv/run.installed
	$(BIN)/crowdscribe serve --demo

test: .venv/dev.installed
	$(PYTEST)

quick: .venv/dev.installed
	$(PYTEST) -m 'not slow' tests/text tests/formats tests/fusion tests/site

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	CROWDSCRIBE_DATA_DIR=.mypy_cache/data $(BIN)/mypy
	$(BIN)/lint-imports

drill: .venv/dev.installed
	$(BIN)/python -m tests.drill

benchmark-tools: .venv/benchmarks.installed

lock: .venv/dev.installed
	$(COMPILE) --group dev --group benchmarks -o requirements/benchmarks.lock
	$(COMPILE) --group dev -c requirements/benchmarks.lock -o requirements/dev.lock
	$(COMPILE) -c requirements/benchmarks.lock -o requirements/run.lock

translations: .venv/dev.installed
	cd crowdscribe && ../$(BIN)/django-admin makemessages -l es --no-location --no-obsolete --no-wrap
	cd crowdscribe && ../$(BIN)/django-admin compilemessages

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/torch-$(TORCH).chosen: requirements/install-torch | $(BIN)/python
	@echo "Installing PyTorch's $(TORCH) build into .venv"
	$< $(BIN)/python $(TORCH)
	rm -f .venv/torch-*.chosen
	touch $@

.venv/%.installed: requirements/%.lock .venv/torch-$(TORCH).chosen
	@echo "Installing the packages in $< into .venv"
	$(BIN)/python -m pip install --quiet --no-deps --requirement $<
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
