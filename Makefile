# `make test` and `make demo` each set up .venv first: the demo with the package alone, the tests with every tool.
PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(sort $(shell find *_cli -name '_[a-z]*.py' -o -name '_[a-z]*.pxd'))

.PHONY: install test test-lowest demo docs clean always
.DELETE_ON_ERROR:

install: .venv/compiled

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# A moved module keeps its date, so the list of modules is a prerequisite too. The build that it leaves behind must go.
.venv/modules: always | $(BIN)/pip
	@find *_cli -name '*.so' | while read -r built; do test -e "$${built%%.*}.py" || rm "$$built"; done
	@echo $(COMPILED) | cmp -s - $@ || echo $(COMPILED) > $@

.venv/installed-bare: pyproject.toml setup.py $(COMPILED) .venv/modules
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml setup.py | .venv/modules
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# An edited compiled module would otherwise leave its stale build running. The install has built the others.
.venv/compiled: $(COMPILED) .venv/modules | .venv/installed
	@test -z "$$(find $^ -newer .venv/installed)" || $(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --dist loadfile

# The tests on the lowest version of each dependency that pyproject.toml allows, in a copy with an environment of its own.
LOWEST ?= build/lowest
$(LOWEST)/.venv/lowest.txt: pyproject.toml
	rm -rf $(LOWEST)/.venv
	$(PYTHON) -m venv $(LOWEST)/.venv
	grep -oE '"[A-Za-z_-]+(\[[a-z]+\])?>=[0-9.]+' $< | sed -E 's/"|\[.*\]//g; s/>=/==/' | sort -u > $@

test-lowest: $(LOWEST)/.venv/lowest.txt
	cd $(LOWEST) && rm -rf build docs nbsvm_cli scdv_cli scripts tests
	git ls-files | tar -cf - -T - | tar -xf - -C $(LOWEST)
	cd $(LOWEST) && PIP_CONSTRAINT="$$PWD/.venv/lowest.txt" $(BIN)/pip install --quiet --editable '.[dev]'
	cd $(LOWEST) && $(BIN)/pytest -q -n auto --dist loadfile

demo: $(if $(wildcard .venv/installed),install,.venv/installed-bare)
	@PATH="$(CURDIR)/$(BIN):$$PATH" bash scripts/demo.sh build/demo

docs: install
	$(BIN)/python scripts/command_reference.py > docs/reference/commands.md
	$(BIN)/python scripts/refresh_pages.py

clean:
	rm -rf .venv build dist *.egg-info
	find *_cli -name '*.so' -delete
