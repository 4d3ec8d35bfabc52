# Each file is one CTest test: tests/unit/*_test.c (cmocka), tests/cli/test_*.py (pytest) and
# tests/web/*.test.mjs (Node). The target `tests` builds them; `benchmarks` builds bench/*.c.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# The system's Python is the one that has the packaged NumPy, Pillow and GDAL.
set(KNOLL_PYTHON /usr/bin/python3 CACHE FILEPATH "Python for the command-line tests")

file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC knoll_library PkgConfig::cmocka)

function(knoll_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment KNOLL=$<TARGET_FILE:knoll> KNOLL_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1
                  LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.txt:print_suppressions=0)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 400)
endfunction()

add_custom_target(tests DEPENDS knoll knoll_shared manual)
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(tests ${name})
  knoll_test(unit/${name} $<TARGET_FILE:${name}>)
endforeach()

target_link_options(allocation_test PRIVATE LINKER:--wrap=posix_memalign)

# A fuzzer starts from the files in tests/fuzz/NAME/. As a test it makes a few seeded runs.
execute_process(COMMAND ${KNOLL_CLANG} -print-file-name=libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a
                OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_target(fuzzers)
add_dependencies(tests fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  knoll_build_with_clang(${name})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${name} PRIVATE knoll_library ${libfuzzer})
  add_dependencies(fuzzers ${name})
  knoll_test(fuzz/${name} ${PROJECT_SOURCE_DIR}/scripts/fuzz $<TARGET_FILE:${name}> -seed=1 -runs=2000)
endforeach()

file(GLOB cli_tests CONFIGURE_DEPENDS tests/cli/test_*.py)
foreach(source ${cli_tests})
  get_filename_component(name ${source} NAME_WE)
  knoll_test(cli/${name} ${KNOLL_PYTHON} -m pytest -q -rs -p no:cacheprovider ${source})
endforeach()

file(GLOB web_tests CONFIGURE_DEPENDS tests/web/*.test.mjs)
# These draw in software, where compiling the shaders is most of the cost. In one process they share that.
set(drawing_tests blend ground parallax surface wind)
list(TRANSFORM drawing_tests REPLACE ".+" "${PROJECT_SOURCE_DIR}/tests/web/\\0.test.mjs")
list(REMOVE_ITEM web_tests ${drawing_tests})
knoll_test(web/drawing node --test --test-force-exit --test-isolation=none ${drawing_tests})
foreach(source ${web_tests})
  get_filename_component(name ${source} NAME_WE)
  knoll_test(web/${name} node --test --test-force-exit ${source})
endforeach()

add_custom_target(benchmarks DEPENDS knoll)
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE knoll_library)
  add_dependencies(benchmarks ${name})
endforeach()
add_dependencies(tests pack_materials scatter_region)

# The people of the cluster's fault tests.
add_executable(crowd EXCLUDE_FROM_ALL tests/cluster/crowd.c src/cli/remote.c)
target_link_libraries(crowd PRIVATE test_support)
add_dependencies(tests crowd)
add_dependencies(benchmarks crowd)

# The edit core as the browser has it, for the simulation.
file(GLOB core_sources CONFIGURE_DEPENDS src/world/*.c)
file(GLOB core_headers CONFIGURE_DEPENDS src/world/*.h)
set(traced_peer_sources tests/wasm/traced_peer.c src/base/job.c src/base/machine.c src/base/memory.c ${core_sources})
add_custom_command(
  OUTPUT traced_peer.wasm
  COMMAND ${KNOLL_CLANG} ${KNOLL_C_FLAGS} ${KNOLL_FLAGS} ${wasm_flags} -O2 -mexec-model=reactor
          -Wl,-z,stack-size=1048576,--export=reserve,--export=follow
          ${traced_peer_sources} -o ${PROJECT_BINARY_DIR}/traced_peer.wasm
  DEPENDS ${traced_peer_sources} ${core_headers}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_custom_target(traced_peer DEPENDS traced_peer.wasm)
add_dependencies(simulation_test traced_peer)
