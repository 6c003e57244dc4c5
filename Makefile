# `make test` and `make demo` each set up .venv first.
PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell find *_cli -name '_[a-z]*.py' -o -name '_[a-z]*.pxd')

.PHONY: install test demo docs clean
.DELETE_ON_ERROR:

install: .venv/compiled

.venv/installed: pyproject.toml setup.py
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# An edited compiled module would otherwise leave its stale build running. The install has built the others.
.venv/compiled: $(COMPILED) | .venv/installed
	@test -z "$$(find $^ -newer .venv/installed)" || $(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --dist loadfile

demo: install
	@PATH="$(CURDIR)/$(BIN):$$PATH" bash scripts/demo.sh build/demo

docs: install
	$(BIN)/python scripts/command_reference.py > docs/commands.md

clean:
	rm -rf .venv build dist *.egg-info
	find *_cli -name '*.so' -delete
