# The web client: C compiled to WASM with its shaders, TypeScript bundled, and all of it embedded
# in the library as server/web_assets.h describes. The built files are also left in build/web/.
find_program(ESBUILD esbuild REQUIRED)
find_program(GZIP gzip REQUIRED)
set(web ${PROJECT_BINARY_DIR}/web)
set(shaders ${PROJECT_BINARY_DIR}/shaders)
file(MAKE_DIRECTORY ${web} ${shaders})

# Compiles `text`, which embeds `files`. A compiler cache cannot see what #embed reads.
function(knoll_embedding name text files)
  file(CONFIGURE OUTPUT ${name}.c CONTENT "${text}" @ONLY)
  set_property(SOURCE ${PROJECT_BINARY_DIR}/${name}.c PROPERTY OBJECT_DEPENDS ${files})
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.c ${files})
  set_property(TARGET ${name} PROPERTY C_COMPILER_LAUNCHER "")
  set_property(TARGET ${name} PROPERTY COMPILE_OPTIONS ${KNOLL_FLAGS} ${KNOLL_C_FLAGS}) # data needs no sanitizer
endfunction()

# Each src/render/NAME.wgsl goes through the C preprocessor and becomes the string shader_NAME.
file(GLOB shader_sources CONFIGURE_DEPENDS src/render/*.wgsl)
set(text "")
set(shader_files "")
foreach(source ${shader_sources})
  get_filename_component(name ${source} NAME_WE)
  set(shader ${shaders}/${name}.wgsl)
  add_custom_command(
    OUTPUT ${shader}
    COMMAND ${KNOLL_CLANG} -x c -E -P -undef -nostdinc -DKNOLL_WGSL -I${PROJECT_SOURCE_DIR}/src
            -MD -MF ${shader}.d -MT ${shader} ${source} -o ${shader}
    DEPENDS ${source}
    DEPFILE ${shader}.d)
  list(APPEND shader_files ${shader})
  string(APPEND text "const char shader_${name}[] = {\n#embed \"${shader}\"\n, 0};\n")
endforeach()
knoll_embedding(client_shaders "${text}" "${shader_files}")

file(GLOB client_sources CONFIGURE_DEPENDS src/render/*.c src/client/*.c src/editor/*.c)
# What the client shares with the library.
file(GLOB shared_sources CONFIGURE_DEPENDS
  src/base/job.c
  src/base/machine.c
  src/base/memory.c
  src/base/parallel.c
  src/base/printer.c
  src/base/ranks.c
  src/base/text.c
  src/formats/colour_map.c
  src/formats/height_tile.c
  src/formats/manifest.c
  src/formats/plant_library.c
  src/formats/site_part.c
  src/formats/tiles.c
  src/kernels/drainage.c
  src/kernels/plant_cover.c
  src/kernels/relief.c
  src/kernels/rules.c
  src/kernels/run/block_decode.c
  src/kernels/run/compute.c
  src/kernels/run/cpu.c
  src/plants/canopy.c
  src/plants/colours.c
  src/plants/edited_ground.c
  src/plants/habitat.c
  src/plants/scatter.c
  src/retexture/*.c
  src/terrain/flow.c
  src/terrain/flow/*.c
  src/terrain/plane.c
  src/terrain/stencils.c
  src/world/*.c)
add_library(client_objects OBJECT ${client_sources} ${shared_sources})

add_dependencies(client_objects opencl_sources)

knoll_build_with_clang(client_objects client_shaders)
# Debian 12 keeps wasi-libc under the target's old name.
set(wasm_flags --target=wasm32-wasi -Wno-deprecated -msimd128)
foreach(target client_objects client_shaders)
  set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE OFF)
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${KNOLL_FLAGS} ${wasm_flags} ${KNOLL_C_FLAGS} -O2)
endforeach()
add_custom_command(
  OUTPUT ${web}/knoll.wasm
  COMMAND ${KNOLL_CLANG} ${wasm_flags} -mexec-model=reactor -Wl,--strip-debug,--stack-first,-z,stack-size=1048576
          $<TARGET_OBJECTS:client_objects> $<TARGET_OBJECTS:client_shaders> -o ${web}/knoll.wasm
  DEPENDS client_objects client_shaders $<TARGET_OBJECTS:client_objects> $<TARGET_OBJECTS:client_shaders>
  COMMAND_EXPAND_LISTS)
set(assets knoll.wasm)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS web/*.ts)
function(knoll_bundle entry output)
  add_custom_command(
    OUTPUT ${web}/${output}
    COMMAND ${ESBUILD} ${entry} --bundle --format=esm --target=esnext --log-level=warning
            --outfile=${web}/${output} ${ARGN}
    DEPENDS ${scripts})
endfunction()

# Each page, web/NAME.html, has its script in web/NAME.ts.
file(GLOB pages CONFIGURE_DEPENDS web/*.html web/*.css)
foreach(source ${pages})
  get_filename_component(file ${source} NAME)
  add_custom_command(OUTPUT ${web}/${file} COMMAND ${CMAKE_COMMAND} -E copy ${source} ${web} DEPENDS ${source})
  list(APPEND assets ${file})
  if(file MATCHES "(.*)\\.html$")
    knoll_bundle(${PROJECT_SOURCE_DIR}/web/${CMAKE_MATCH_1}.ts ${CMAKE_MATCH_1}.js --minify)
    list(APPEND assets ${CMAKE_MATCH_1}.js)
  endif()
endforeach()

knoll_bundle(${PROJECT_SOURCE_DIR}/web/headless.ts headless.mjs --platform=node)
add_custom_target(client_headless DEPENDS ${web}/headless.mjs)
add_dependencies(knoll client_headless)

set(mime_type.css "text/css; charset=utf-8")
set(mime_type.html "text/html; charset=utf-8")
set(mime_type.js "text/javascript; charset=utf-8")
set(mime_type.wasm "application/wasm")
set(text "#include \"server/web_assets.h\"\n")
set(table "")
set(asset_files "")
foreach(asset ${assets})
  add_custom_command(OUTPUT ${web}/${asset}.gz COMMAND ${GZIP} -9nkf ${web}/${asset} DEPENDS ${web}/${asset})
  list(APPEND asset_files ${web}/${asset}.gz)
  get_filename_component(extension ${asset} LAST_EXT)
  string(MAKE_C_IDENTIFIER ${asset} name)
  string(APPEND text "static const uint8_t ${name}[] = {\n#embed \"${web}/${asset}\"\n};\n"
                     "static const uint8_t ${name}_gz[] = {\n#embed \"${web}/${asset}.gz\"\n};\n")
  string(APPEND table
         "{\"${asset}\", \"${mime_type${extension}}\", ${name}, sizeof ${name}, ${name}_gz, sizeof ${name}_gz},\n")
endforeach()
knoll_embedding(client "${text}const web_asset web_assets[] = {\n${table}{0}};\n" "${asset_files}")
target_sources(knoll_library PRIVATE $<TARGET_OBJECTS:client>)
