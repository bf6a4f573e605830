PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
LOWEST := .peers/lowest
FRESH := SWARMLIB_CACHE=  # no kept runs
NBVAL := $(FRESH) $(BIN)/pytest --nbval --nbval-current-env --nbval-cell-timeout 1200

.PHONY: reproduce test quick lint lab site notebooks readings bench pins lowest

reproduce: $(READY)  ## Rebuild the papers into results/; options go in ARGS="-p n_runs 3"
	$(BIN)/swarmlib reproduce $(ARGS)

test: $(READY)  ## Every test, then every committed notebook against a fresh run
	$(BIN)/pytest -n 2 --dist loadfile
	$(NBVAL) notebooks

quick: $(READY)  ## Unit tests only
	$(BIN)/pytest -n 2 -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy swarmlib

lab: $(READY)
	$(BIN)/jupyter lab notebooks

site: $(READY)  ## The committed notebooks as pages in site/, without running them
	$(BIN)/python tools/build_site.py $(ARGS)

notebooks: $(READY)  ## Refresh the committed notebooks, figures/ and the scoreboard; some with ARGS=faap
	$(FRESH) $(BIN)/python tools/refresh.py $(ARGS)

readings: $(READY)  ## Judge the claims under 48 readings of each paper, and refresh data/readings/
	$(BIN)/swarmlib readings $(ARGS) --out results/readings
	cp results/readings/*.csv data/readings/

bench: $(READY)  ## Time the library beside its peers; parts with ARGS="kernels sweeps"
	$(FRESH) $(BIN)/python benchmarks/run.py $(ARGS)

pins: $(BIN)/uv  ## After a change of dependencies in pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --fork-strategy fewest --all-extras \
		--no-header --no-annotate pyproject.toml -o requirements.txt

lowest: $(BIN)/uv  ## The tests, with every dependency at the lowest version that pyproject.toml allows
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --upgrade -e ".[test,dask]"
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/numba $(LOWEST)/bin/pytest -n 2 --dist loadfile $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

$(READY): pyproject.toml requirements.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	$(BIN)/python tools/warm.py
	touch $@
