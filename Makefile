# The front door. CMake does the building.
.PHONY: all demo test bench fuzz clean

configure = test -f $(1)/build.ninja || cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2)

all:
	@scripts/packages build
	@$(call configure,build)
	@cmake --build build

demo: all
	@build/knoll demo

test: node_modules
	@$(call configure,build/check,-DKNOLL_TESTS=ON -DKNOLL_SANITIZE=ON)
	cmake --build build/check --target tests benchmarks
	scripts/lint build/check
	ctest --test-dir build/check --parallel $$(nproc) --output-on-failure

bench: export KNOLL_PEERS ?= $(CURDIR)/build/peers/bin
bench: node_modules $(if $(KNOLL_PEERS),,build/peers/bin/whitebox_tools)
	@$(call configure,build)
	@cmake -B build -DKNOLL_TESTS=ON --log-level=WARNING && cmake --build build --target benchmarks
	@scripts/bench $(ONLY)

FUZZ_SECONDS ?= 600
fuzz: node_modules
	@$(call configure,build/fuzz,-DKNOLL_TESTS=ON -DKNOLL_SANITIZE=ON -DKNOLL_FUZZ=ON)
	cmake --build build/fuzz --target fuzzers
	for fuzzer in build/fuzz/*_fuzz; do scripts/fuzz $$fuzzer -max_total_time=$(FUZZ_SECONDS) || exit; done

build/peers/bin/whitebox_tools:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/peers --channel conda-forge gdal whitebox_tools

node_modules: package-lock.json scripts/packages
	@scripts/packages test
	npm ci --no-audit --no-fund
	@touch $@

clean:
	rm -rf build
