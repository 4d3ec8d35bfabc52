# A bake's keys include a hash of the code that makes it, so that a part is kept only where this
# build would write the same bytes. It is the same on every processor.
foreach(folder bake builtin formats kernels materials plants terrain)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS src/${folder}/*)
  list(APPEND baking_sources ${found})
endforeach()

set(source_hash ${PROJECT_BINARY_DIR}/source_hash.txt)
add_custom_command(
  OUTPUT ${source_hash}
  COMMAND cat ${baking_sources} | sha256sum > ${source_hash}
  DEPENDS ${baking_sources})
target_sources(knoll_library PRIVATE ${source_hash})
set_source_files_properties(src/bake/source_hash.c PROPERTIES
  COMPILE_OPTIONS --embed-dir=. OBJECT_DEPENDS ${source_hash})
