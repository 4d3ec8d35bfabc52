# Every library comes from a system package; scripts/packages lists them.
find_package(PkgConfig REQUIRED)

pkg_check_modules(linked REQUIRED IMPORTED_TARGET
  jansson
  libdeflate
  libpng
  libsodium
  libturbojpeg
  libuv
  libwebsockets
  libxxhash
  libzstd
  sqlite3
  yaml-0.1)

add_library(knoll_dependencies INTERFACE)
target_link_libraries(knoll_dependencies INTERFACE PkgConfig::linked m ${CMAKE_DL_LIBS})
target_link_options(knoll_dependencies INTERFACE -pthread)

# A library that base/library.h loads at run time: its headers, and MACRO as its soname.
function(knoll_on_demand package library macro)
  if(package) # empty for a library that pkg-config does not know
    pkg_check_modules(${macro} REQUIRED ${package})
  endif()
  find_library(${macro}_FILE ${library} HINTS ${${macro}_LIBRARY_DIRS} REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${macro}_FILE} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" _ "${headers}")
  target_compile_definitions(knoll_dependencies INTERFACE ${macro}="${CMAKE_MATCH_1}")
  target_include_directories(knoll_dependencies SYSTEM INTERFACE ${${macro}_INCLUDE_DIRS})
  set_property(GLOBAL APPEND PROPERTY KNOLL_ON_DEMAND_FILES ${${macro}_FILE})
endfunction()

knoll_on_demand("" astcenc ASTCENC_SONAME)
knoll_on_demand("" meshoptimizer MESHOPT_SONAME)
knoll_on_demand("" assimp ASSIMP_SONAME)
knoll_on_demand(gdal gdal GDAL_SONAME)
knoll_on_demand(libcurl curl CURL_SONAME)
knoll_on_demand(libpq pq LIBPQ_SONAME)
knoll_on_demand(libmd md MD_SONAME)
knoll_on_demand(libzip zip ZIP_SONAME)
knoll_on_demand(libtiff-4 tiff TIFF_SONAME)
knoll_on_demand(ompi-c mpi MPI_SONAME)
knoll_on_demand(OpenEXR OpenEXRCore OPENEXR_SONAME)
