cmake_minimum_required(VERSION 4.4)
project(knoll VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Turns a heightmap and ground textures into a textured open world")

option(KNOLL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KNOLL_FUZZ "With KNOLL_SANITIZE, let coverage guide the fuzzers" OFF)
option(KNOLL_TESTS "Define the tests and benchmarks" OFF)

include(cmake/Compilers.cmake)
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
