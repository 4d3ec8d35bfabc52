# The front door. CMake does the building.
.PHONY: all demo test bench clean

configure = test -f $(1)/build.ninja || cmake -S . -B $(1) -G Ninja --log-level=WARNING \
	-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 $(2)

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

node_modules: package-lock.json scripts/packages
	@scripts/packages test
	npm ci --no-audit --no-fund
	@touch $@

clean:
	rm -rf build
