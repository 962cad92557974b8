PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo bench-demo test lint servers platforms install

# The day is fixed, so that "last night" falls just after the example's last entry.
demo: $(INSTALLED)
	@rm -rf build/demo && mkdir -p build/demo && cp examples/household.beancount build/demo/
	$(BIN)/beanproof add -f build/demo/household.beancount --today 2026-03-18 --yes \
	    "31.80 at Aldi on the Visa last night"

bench-demo: SMOL := --model local/HuggingFaceTB/SmolLM2-135M-Instruct --company SAP
bench-demo: $(INSTALLED)
	@rm -rf build/bench-demo
	$(BIN)/beanproof bench run $(SMOL) --ratio cash --pairs 2 --out build/bench-demo/study
	$(BIN)/beanproof bench run $(SMOL) --track keyed --pairs 4 --max-tokens 128 --out build/bench-demo/keyed
	$(BIN)/beanproof bench report build/bench-demo/study build/bench-demo/keyed --out build/bench-demo

test: $(INSTALLED)
	$(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

servers: $(INSTALLED)
	$(BIN)/python benchmarks/servers.py

# pip does not infer Linux's older tags from a newer one.
platforms: $(INSTALLED)
	@set -e; for platform in "manylinux_2_28_x86_64 --platform manylinux2014_x86_64" \
	    macosx_12_0_x86_64 macosx_12_0_arm64 win_amd64; do \
	    $(BIN)/python -m pip install --quiet --dry-run --ignore-installed --target build/platforms \
	        --only-binary :all: --platform $$platform .; \
	    echo "ok: $${platform%% *}"; \
	done

install: $(INSTALLED)

# An environment that exists is kept; one that was left half made, without pip, is completed.
# pip compiles no bytecode for an editable install, and Python may be told to keep none.
$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("beanproof needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	@test -x $(BIN)/python && $(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[all,dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@
