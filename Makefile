# Each target installs the Debian packages that it lacks, from packaging/debian-packages.txt.
BUILD ?= build
CMAKE_FLAGS ?=
PYTHON ?= /usr/bin/python3
PREFIX ?= /usr/local
POSTGRES_TESTS ?= tests/postgres tests/e2e
THREAD_TESTS ?= $(addprefix tests/e2e/,server/test_server.py server/test_api.py \
    server/test_routes.py server/test_crowding.py server/test_long_headers.py \
    metering/test_ingest.py metering/test_events.py metering/test_archive.py \
    accounts/test_hooks.py accounts/test_outbox.py platform/test_notify.py)
ONLY ?=
SEEDS ?= 300
FUZZ_SECONDS ?= 120
API_EXAMPLES ?= 30
API_SEED ?= 1
SURFACE = ../shared/released/surface.py
IN_MEMORY = tests/tools/in-memory
ON_POSTGRES = $(IN_MEMORY) $(PYTHON) tests/e2e/postgres.py
NEED = @packaging/install-packages
.DEFAULT_GOAL := all

.PHONY: all demo test test-console test-clients test-postgres test-failover test-faults test-slurm
.PHONY: test-nvml test-install test-upgrade test-released simulate fuzz lint bench packages
.PHONY: test-threads test-api test-focus test-litellm test-kubernetes reference install clean
.PHONY: test-prometheus test-sign-on

# Node.js is often installed by other means than Debian's.
.PHONY: npm
npm:
	@command -v npm >/dev/null || packaging/install-packages npm

all: $(if $(findstring WITH_CONSOLE=OFF,$(CMAKE_FLAGS)),,npm)
	$(NEED) build
	@cmake -G Ninja -B $(BUILD) -DWITH_TESTS=OFF $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)

demo: all
	$(NEED) python
	@$(PYTHON) examples/demo.py $(BUILD) $(if $(STAY),--stay)

.PHONY: build-tests
build-tests: npm
	$(NEED) build python test
	@cmake -G Ninja -B $(BUILD) -DWITH_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)

# ONLY chooses among the end-to-end tests by their markers, such as ONLY="not more_data".
test: build-tests
	$(IN_MEMORY) ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j2
	GPUMETER_BUILD=$(BUILD) $(IN_MEMORY) $(PYTHON) -m pytest -n 4 $(if $(ONLY),-m "$(ONLY)")

web/node_modules: web/package-lock.json | npm
	cd web && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

# Leaves a screenshot of every page in $(BUILD)/screenshots.
test-console: build-tests web/node_modules
	$(NEED) browser postgres
	GPUMETER_BUILD=$(BUILD) PYTHON=$(PYTHON) $(ON_POSTGRES) \
	    node --test --test-concurrency=3 --test-reporter=spec web/tests/*.test.js

test-sign-on: build-tests web/node_modules
	$(NEED) browser
	test -d $(BUILD)/oauth2-proxy || micromamba create --quiet --yes \
	    --prefix $(abspath $(BUILD))/oauth2-proxy -c conda-forge oauth2-proxy=7.15.1
	GPUMETER_BUILD=$(BUILD) OAUTH2_PROXY=$(BUILD)/oauth2-proxy/bin/oauth2-proxy $(IN_MEMORY) \
	    node --test --test-reporter=spec web/tests/sign-on/*.test.js

test-clients: build-tests
	mkdir -p $(BUILD)/clients && cp tests/clients/package*.json $(BUILD)/clients
	cd $(BUILD)/clients && npm ci --legacy-peer-deps --ignore-scripts --no-audit --no-fund
	GPUMETER_BUILD=$(BUILD) $(IN_MEMORY) $(PYTHON) -m pytest tests/clients

# The validator needs a newer Python than Debian 12 has.
test-focus: build-tests
	test -d $(BUILD)/focus-validator || micromamba create --quiet --yes \
	    --prefix $(abspath $(BUILD))/focus-validator -c conda-forge python=3.12 pip
	$(BUILD)/focus-validator/bin/pip install --quiet focus-validator==2.2.1 'pyarrow<21'
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest tests/focus

test-prometheus: build-tests
	GPUMETER_BUILD=$(BUILD) $(IN_MEMORY) $(PYTHON) -m pytest tests/prometheus

# In a network namespace of its own, so that the proxy can fetch and report nothing.
test-litellm: build-tests
	$(NEED) litellm
	$(PYTHON) -m venv $(BUILD)/litellm
	$(BUILD)/litellm/bin/pip install --quiet 'litellm[proxy]==1.108.22'
	unshare --net --map-root-user sh -c \
	    'ip link set lo up && GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest tests/litellm'

# The tests that depend on the engine, with every store on a throw-away PostgreSQL.
test-postgres: build-tests
	$(NEED) postgres
	$(ON_POSTGRES) ctest --test-dir $(BUILD) --output-on-failure -j2 -R 'store|flows|usage'
	GPUMETER_BUILD=$(BUILD) $(ON_POSTGRES) $(PYTHON) -m pytest -n 4 $(POSTGRES_TESTS) \
	    -m "engine$(if $(ONLY), and ($(ONLY)))"

test-failover: build-tests
	$(NEED) postgres failover
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest tests/failover

test-faults: build-tests
	$(NEED) postgres
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest -n 2 tests/faults

# Reports go to files, so that a race also counts in a server that its test kills.
RACES = $(abspath $(BUILD)-threads/races)
test-threads: npm
	$(NEED) build python test
	@cmake -G Ninja -B $(BUILD)-threads -DWITH_TESTS=ON -DSANITIZE_THREADS=ON $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)-threads -t gpumeter gpumeter-agent simulated-nvml virtual_clock shifted_clock
	@rm -rf $(RACES) && mkdir $(RACES)
	GPUMETER_BUILD=$(BUILD)-threads G_SLICE=always-malloc \
	    TSAN_OPTIONS="log_path=$(RACES)/report suppressions=$(CURDIR)/tests/tools/races.supp" \
	    $(IN_MEMORY) $(PYTHON) -m pytest -n 2 $(THREAD_TESTS) -m "not more_data"; \
	    status=$$?; ! grep -rh . $(RACES) && exit $$status

test-install: packages
	$(NEED) python test
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest tests/install

# The released version's names are all still offered, and its agent still works.
test-upgrade: build-tests
	$(NEED) package
	$(if $(wildcard $(SURFACE)),$(PYTHON) -B $(SURFACE) $(BUILD),@echo "SKIPPED: there is no $(SURFACE)")
	GPUMETER_BUILD=$(BUILD) $(IN_MEMORY) $(PYTHON) -m pytest tests/released

# The released version's own end-to-end tests. Only their quotes of messages are updated.
# Then what the released program has stored is sent to the new one again.
test-released: build-tests
	$(NEED) package
	GPUMETER_BUILD=$(BUILD) $(IN_MEMORY) $(PYTHON) tests/released/release.py -n 4
	GPUMETER_BUILD=$(BUILD) GPUMETER_BUILD_RELEASED=1 $(IN_MEMORY) $(PYTHON) -m pytest \
	    tests/released --ignore tests/released/test_released_agent.py

simulate: build-tests
	nice $(BUILD)/tests/simulate --seeds $(SEEDS)
	nice $(PYTHON) tests/simulator/plant.py $(BUILD) --quick

fuzz:
	$(NEED) build fuzz
	tests/fuzz/run $(BUILD)-fuzz $(FUZZ_SECONDS)

# As root, in namespaces of its own: Slurm's daemons listen on every address.
test-slurm: build-tests
	$(NEED) slurm
	$$([ "$$(id -u)" = 0 ] || echo sudo) unshare --net --mount --pid --fork --mount-proc \
	    env GPUMETER_BUILD=$(BUILD) $(PYTHON) -B -m pytest -s tests/slurm

$(BUILD)/api-tools: tests/api/requirements.txt
	$(NEED) python api
	$(PYTHON) -m venv --clear --system-site-packages $@
	$@/bin/pip install --quiet --requirement $< || { rm -rf $@; exit 1; }

# As root, in a network namespace of its own, so that no generated request can reach anything else.
test-api: build-tests $(BUILD)/api-tools
	$$([ "$$(id -u)" = 0 ] || echo sudo) unshare --net \
	    env GPUMETER_BUILD=$(BUILD) API_EXAMPLES=$(API_EXAMPLES) API_SEED=$(API_SEED) \
	    $(IN_MEMORY) $(BUILD)/api-tools/bin/python -B -m pytest -s tests/api

# As root, in namespaces of its own, with a virtual machine. It needs micromamba.
AS_ROOT = $$([ "$$(id -u)" = 0 ] || echo sudo) env PATH="$$PATH"
test-kubernetes: packages
	$(NEED) python test postgres kubernetes
	$(AS_ROOT) tests/kubernetes/prepare $(BUILD)-kubernetes
	$(AS_ROOT) GPUMETER_BUILD=$(BUILD) GPUMETER_KUBERNETES=$(BUILD)-kubernetes \
	    unshare --net --mount --pid --fork --mount-proc $(PYTHON) -B -m pytest -s tests/kubernetes

test-nvml:
	tests/nvml/check $(BUILD)

lint: build-tests web/node_modules
	$(NEED) lint
	nice .ci/lint $(BUILD)

bench: build-tests
	$(NEED) bench postgres
	$(PYTHON) bench/samples_beside_peers.py $(BUILD)
	$(PYTHON) bench/events_beside_peers.py $(BUILD)
	$(PYTHON) bench/live_totals.py $(BUILD)
	$(PYTHON) bench/long_history.py $(BUILD)
	$(PYTHON) bench/fleet_costs.py $(BUILD)
	$(PYTHON) bench/import_jobs.py $(BUILD)
	$(PYTHON) bench/labels.py $(BUILD)
	$(PYTHON) bench/close_month.py $(BUILD)
	$(PYTHON) bench/lists.py $(BUILD)
	$(PYTHON) bench/fleet_map.py $(BUILD)
	$(PYTHON) bench/backtest.py $(BUILD)
	$(PYTHON) bench/agent.py $(BUILD)

# Writes docs/commands.md and docs/settings.md.
reference: all
	$(NEED) python
	$(PYTHON) packaging/manual/reference.py $(BUILD) docs

packages: all
	$(NEED) package
	cd $(BUILD) && cpack

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf build build-*/ web/node_modules
