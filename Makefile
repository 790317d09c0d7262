# Each target installs the Debian packages that it lacks, from packaging/debian-packages.txt.
BUILD ?= build
CMAKE_FLAGS ?=
PYTHON ?= /usr/bin/python3
PREFIX ?= /usr/local
NEED = @packaging/install-packages

.PHONY: all demo test test-postgres lint bench install clean

all:
	$(NEED) build
	@cmake -G Ninja -B $(BUILD) -DWITH_TESTS=OFF $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)

demo: all
	$(NEED) python
	@$(PYTHON) examples/demo.py $(BUILD)

.PHONY: build-tests
build-tests:
	$(NEED) build python test
	@cmake -G Ninja -B $(BUILD) -DWITH_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)

test: build-tests
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j2
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest

test-postgres: build-tests
	$(NEED) postgres
	GPUMETER_BUILD=$(BUILD) $(PYTHON) -m pytest tests/postgres

lint: build-tests
	$(NEED) lint
	.ci/lint $(BUILD)

bench: all
	$(NEED) python bench
	$(PYTHON) bench/import_jobs.py $(BUILD)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf build build-*/
