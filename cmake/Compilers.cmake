# GCC builds Knoll. Clang builds what GCC cannot: WASM, and the kernels, whose vector types must
# behave like OpenCL's scalars. It also brings libFuzzer.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Knoll needs GCC 16 or later, but ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Set CC and CXX.")
endif()
find_program(KNOLL_CLANG clang-22 REQUIRED)
set(instead_clang ${PROJECT_SOURCE_DIR}/scripts/instead ${KNOLL_CLANG})

function(knoll_build_with_clang)
  set_property(TARGET ${ARGN} PROPERTY C_COMPILER_LAUNCHER ${instead_clang})
endfunction()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# For both compilers. Without contraction, float results are the same on every target.
set(KNOLL_FLAGS
    -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing -fvisibility=hidden
    -Wall -Wextra -Werror -Wvla -Wno-missing-field-initializers -Wno-format-truncation
    -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
set(KNOLL_C_FLAGS -std=gnu23 -Wmissing-prototypes -Wno-unterminated-string-initialization)
add_compile_options(${KNOLL_FLAGS} -g1 "$<$<COMPILE_LANGUAGE:C>:${KNOLL_C_FLAGS}>")
add_link_options(LINKER:--as-needed)
if(KNOLL_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-O3)
endif()
if(KNOLL_FUZZ)
  set(CMAKE_C_COMPILER_LAUNCHER ${instead_clang})
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link>)
endif()
