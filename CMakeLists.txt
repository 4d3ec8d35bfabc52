cmake_minimum_required(VERSION 3.24)
project(knoll VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Turns a heightmap and ground textures into a textured open world")

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "Knoll's kernels and client need clang 19 or later. Run make, which installs it.")
endif()

option(KNOLL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KNOLL_FUZZ "With KNOLL_SANITIZE, let coverage guide the fuzzers" OFF)
option(KNOLL_TESTS "Define the tests and benchmarks" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Shared with the WASM build. Without contraction, float results are the same on every target.
set(KNOLL_FLAGS
    -ffp-contract=off -fno-math-errno -fno-strict-aliasing -flax-vector-conversions=none
    -fvisibility=hidden -Wall -Wextra -Werror -Wvla -Wno-c23-extensions -Wno-missing-field-initializers
    -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)
add_compile_options(${KNOLL_FLAGS} -gline-tables-only $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
add_link_options(-fuse-ld=lld -Wl,--as-needed)
if(KNOLL_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-O2)
endif()
if(KNOLL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Kernels.cmake)

set(library_folders base kernels/run terrain world formats retexture materials builtin plants store bake export info server)
foreach(folder ${library_folders})
  file(GLOB_RECURSE found CONFIGURE_DEPENDS src/${folder}/*.c src/${folder}/*.cpp)
  list(APPEND library_sources ${found})
endforeach()
add_library(knoll_library STATIC ${library_sources} ${KNOLL_KERNEL_OBJECTS})
set_target_properties(knoll_library PROPERTIES OUTPUT_NAME knoll LINKER_LANGUAGE C)
target_link_libraries(knoll_library PUBLIC knoll_dependencies)
set_property(SOURCE src/base/version.c PROPERTY COMPILE_DEFINITIONS KNOLL_VERSION="${PROJECT_VERSION}")
set_property(SOURCE src/base/parallel.c PROPERTY COMPILE_OPTIONS
             $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,knoll_library>:-fopenmp>) # and not in the client

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(knoll ${cli_sources})
target_link_libraries(knoll PRIVATE knoll_library)

file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

if(KNOLL_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
