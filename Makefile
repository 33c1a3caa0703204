PYTHON ?= python3
VENV ?= .venv
PORT ?= 19092
SEED ?= 1
SECONDS ?= 360
CANDIDATES ?= 1000000
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
MYPY_PATH := .cache/mypy-path/tailsieve

.PHONY: help install demo test lint format kafka chaos accuracy fit schemas constraints

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

install: $(INSTALLED) ## Install Tailsieve and its development tools into .venv

demo: $(INSTALLED) ## Send sample candidates through a worker on a local Kafka
	@ops/install-programs java mvn || true
	@$(BIN)/python -m ops.demo

test: $(INSTALLED) ## Run the tests, on a real Kafka; ARGS go to pytest
	@ops/install-programs java mvn prometheus openssl chromium
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: $(INSTALLED) $(MYPY_PATH) ## Check style on all code, and layers and types on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=$(dir $(MYPY_PATH)) $(BIN)/lint-imports --cache-dir .cache/import-linter
	$(BIN)/mypy

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

kafka: ## Run a one-node Apache Kafka on loopback, on PORT, in the foreground
	@ops/install-programs java mvn
	@exec $(PYTHON) -m ops.kafka --port $(PORT)

chaos: $(INSTALLED) ## Put CANDIDATES through random faults for SECONDS, from SEED, on three Kafka nodes
	@ops/install-programs java mvn
	@$(BIN)/python -m ops.chaos --seed $(SEED) --seconds $(SECONDS) --candidates $(CANDIDATES) $(ARGS)

accuracy: $(INSTALLED) ## Print the accuracy tables for the benchmark in DATA; SNAPSHOT skips the build
	$(if $(DATA),,$(error Name the benchmark's folder: make accuracy DATA=FOLDER))
	@$(BIN)/python -m ops.accuracy "$(DATA)" $(if $(SNAPSHOT),--snapshot "$(SNAPSHOT)") $(ARGS)

fit: $(INSTALLED) ## Fit the shipped weights for texts on training/ in DATA; SNAPSHOT skips the build
	$(if $(DATA),,$(error Name the benchmark's folder: make fit DATA=FOLDER))
	@$(BIN)/python -m ops.fit "$(DATA)" $(if $(SNAPSHOT),--snapshot "$(SNAPSHOT)")

schemas: $(INSTALLED) ## Write docs/schemas from the event types
	$(BIN)/python -m tailsieve.schemas.specs docs/schemas

constraints: $(INSTALLED) ## Pin the versions that are installed now
	{ echo '# The versions that the tests run on. `make constraints` writes this file.'; \
	  $(BIN)/python -m pip list --format=freeze --exclude tailsieve --exclude pip --exclude setuptools; \
	} > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tailsieve needs Python 3.11 or later: make PYTHON=...")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || ops/install-programs python3-venv
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Tailsieve into $(VENV)"
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

# mypy and import-linter cannot follow an editable install's mapping, so they read the packages through links.
$(MYPY_PATH):
	@mkdir -p $@
	@for package in schemas knowledge worker; do ln -sfn ../../../$$package $@/$$package; done

# Quix Streams pins its own confluent-kafka, so it gets an environment of its own.
.cache/quix/bin/python: | $(BIN)/python
	$(BIN)/python -m venv .cache/quix
	.cache/quix/bin/python -m pip install --quiet 'quixstreams==3.28.*'

.PHONY: bench
bench: $(INSTALLED) .cache/quix/bin/python ## Measure speed and memory; needs DATA, takes SNAPSHOT and ARGS
	@ops/install-programs java mvn
	@$(BIN)/python -m ops.bench "$(DATA)" --quix-python .cache/quix/bin/python $(if $(SNAPSHOT),--snapshot "$(SNAPSHOT)") $(ARGS)
