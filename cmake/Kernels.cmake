# Compiles each kernel file once an instruction set, and preprocesses it into the OpenCL source
# that its baseline object embeds. Sets KNOLL_KERNEL_SOURCES and KNOLL_KERNEL_OBJECTS.
file(GLOB KNOLL_KERNEL_SOURCES CONFIGURE_DEPENDS src/kernels/*.c)

function(knoll_kernel_variant name)
  add_library(kernels_${name} OBJECT ${KNOLL_KERNEL_SOURCES})
  knoll_build_with_clang(kernels_${name})
  target_compile_options(kernels_${name} PRIVATE -flax-vector-conversions=none ${ARGN})
  if(NOT name STREQUAL "baseline")
    # Inlined, unrolled kernels take minutes to instrument, so only the baseline build is checked.
    target_compile_options(kernels_${name} PRIVATE -fno-sanitize=all)
  endif()
  set(KNOLL_KERNEL_OBJECTS ${KNOLL_KERNEL_OBJECTS} $<TARGET_OBJECTS:kernels_${name}> PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/opencl)
foreach(source ${KNOLL_KERNEL_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  set(opencl_source ${PROJECT_BINARY_DIR}/opencl/${name}.cl)
  add_custom_command(
    OUTPUT ${opencl_source}
    COMMAND ${KNOLL_CLANG} -E -P -undef -nostdinc -DKNOLL_OPENCL -I${PROJECT_SOURCE_DIR}/src
            -MD -MF ${opencl_source}.d -MT ${opencl_source} ${source} -o ${opencl_source}
    DEPENDS ${source}
    DEPFILE ${opencl_source}.d)
  list(APPEND opencl_sources ${opencl_source})
  set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS KERNEL_SOURCE_FILE="opencl/${name}.cl")
endforeach()
add_custom_target(opencl_sources DEPENDS ${opencl_sources})

knoll_kernel_variant(baseline --embed-dir=.)
add_dependencies(kernels_baseline opencl_sources)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  knoll_kernel_variant(avx2 -DKERNEL_AVX2 -march=x86-64-v3 -Wno-psabi) # lane functions are inlined
  knoll_kernel_variant(avx512 -DKERNEL_AVX512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
