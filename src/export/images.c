// Plain files for any engine or tool: a GeoTIFF, PNGs, and textures in KTX2 or DDS.
#include "base/memory.h"
#include "base/parallel.h"
#include "export/colours.h"
#include "export/edited_masks.h"
#include "export/scenery.h"
#include "export/splatmaps.h"
#include "formats/geotiff.h"

#include <math.h>
#include <string.h>

typedef struct image_writer {
    const export_work *work;
    rect samples, texels;
    point_grid sample_grid, texel_grid;

    geotiff heights_m;
    image holes;
    atomic_bool has_holes;
    weight_planes weights; // a plane an id
    texture masks[2];      // the packed masks, and occlusion
} image_writer;

static bool take_heights(void *user, const ground_patch *patch) {
    image_writer *writer = user;
    export_preview_take(writer->work->preview, patch);
    if (writer->holes.pixels && patch_paint_holes(patch, writer->samples, &writer->holes, 255)) {
        writer->has_holes = true;
    }
    for (int y = 0; y < patch->area.height; y++) {
        for (int at = y * patch->stride; at < y * patch->stride + patch->area.width; at++) {
            patch->heights_m[at] = patch->holes[at] & HOLE_VOID ? NAN : patch->heights_m[at];
        }
    }
    return geotiff_write(&writer->heights_m, patch->area, patch->heights_m, patch->stride);
}

static bool write_heights(image_writer *writer) {
    const export_work *work = writer->work;
    const manifest *manifest = &work->source->world.manifest;
    point_grid grid = writer->sample_grid;
    rect area = writer->samples;
    georeference place = georeference_regrid(
        &manifest->place, grid.west_m / manifest->cell_x_m, grid.north_m / manifest->cell_z_m,
        grid.step_x_m / manifest->cell_x_m, grid.step_z_m / manifest->cell_z_m);
    path name = staging_path(work->output, "height.tif");
    writer->holes = (image){area.width, area.height, 1, IMAGE_U8};
    bool written =
        job_stage(work->job, "heights", walk_steps((double)area.width * area.height)) &&
        (!source_may_have_holes(work->source) || image_allocate(work->job, &writer->holes)) &&
        geotiff_create(work->job, &writer->heights_m, name.text, area.width, area.height, &place) &&
        source_walk(work->source,
                    &(ground_walk){grid, area, GROUND_HEIGHTS | GROUND_HOLES, 1, take_heights, writer}) &&
        (!writer->has_holes || export_png(work, "", "holes.png", &writer->holes));
    image_free(&writer->holes);
    return geotiff_close(&writer->heights_m) && written;
}

static bool write_texture(const export_work *work, const char *stem, const texture *texture) {
    path name = path_format("%s.%s", stem, texture_container_names[work->desc->container]);
    name = staging_path(work->output, name.text);
    return texture_write(work->job, name.text, texture);
}

static image layer_picture(const image_writer *writer, int layer) {
    return (image){writer->texels.width, writer->texels.height, 1, IMAGE_U8,
                   writer->weights.bytes + writer->work->record->layer_ids[layer] * writer->weights.plane};
}

static bool take_weights(void *user, const ground_patch *patch) {
    const image_writer *writer = user;
    for (int layer = 0; layer < patch->layer_count; layer++) {
        image picture = layer_picture(writer, layer);
        patch_copy_bytes(patch, patch->weights + layer * patch->plane, writer->texels, &picture, 0);
    }
    export_preview_take(writer->work->preview, patch);
    return true;
}

static bool write_layer(void *context, int layer, int) {
    const image_writer *writer = context;
    image picture = layer_picture(writer, layer);
    path name = path_format("%s.png", writer->work->source->world.manifest.layers[layer].name);
    return export_png(writer->work, "weights/", name.text, &picture);
}

// Copies a layer of one texture into a layer of another of the same shape.
static void copy_layer(const texture *from, int from_layer, const texture *to, int to_layer) {
    for (int level = 0; level < to->level_count; level++) {
        memcpy(texture_at(to, level, to_layer), texture_at(from, level, from_layer),
               texture_layer_size(to, level));
    }
}

// Each map is a file of its own, which more programs open than an array.
static bool write_splatmap(const export_work *work, const texture *splatmaps, int map) {
    ON_EXIT(texture_free) texture single = *splatmaps;
    single.layer_count = 1;
    single.is_array = false;
    single.data = NULL;
    if (!texture_allocate(work->job, &single)) {
        return false;
    }
    copy_layer(splatmaps, map, &single, 0);
    path stem = path_format("splat_%d", map);
    return write_texture(work, stem.text, &single);
}

static bool write_weights(image_writer *writer) {
    const export_work *work = writer->work;
    job *job = work->job;
    grid_size size = {writer->texels.width, writer->texels.height};
    size_t plane = (size_t)size.width * size.height;
    SCOPED uint8_t *planes = memory_alloc(job, work->record->id_count, plane);
    writer->weights = (weight_planes){planes, work->record->id_count, size.width, plane};
    ON_EXIT(texture_free) texture splatmaps = {0};
    bool written = job_stage(job, "weights", walk_steps((double)plane)) &&
                   source_walk(work->source, &(ground_walk){writer->texel_grid, writer->texels,
                                                            GROUND_WEIGHTS, 1, take_weights, writer}) &&
                   parallel_for(job, source_layer_count(work->source), write_layer, writer) &&
                   job_stage(job, "splatmaps", size.height) &&
                   splatmaps_encode(job, writer->weights, size, &splatmaps);
    for (int map = 0; written && map < splatmaps.layer_count; map++) {
        written = write_splatmap(work, &splatmaps, map);
    }
    return written;
}

static image mask_picture(const image_writer *writer, int map) {
    return (image){writer->texels.width, writer->texels.height, PACKED_MASKS, IMAGE_U8,
                   writer->masks[map].data};
}

static bool take_masks(void *user, const ground_patch *patch) {
    const image_writer *writer = user;
    for (int mask = 0; mask < PATCH_MASKS; mask++) {
        image picture = mask_picture(writer, mask / PACKED_MASKS);
        patch_copy_bytes(patch, patch->masks + mask * patch->plane, writer->texels, &picture,
                         mask % PACKED_MASKS);
    }
    return true;
}

static bool write_mask(const export_work *work, texture *plain, tile_set set) {
    ON_EXIT(texture_free) texture encoded = {0};
    return texture_fill_mips(work->job, plain, 0) &&
           texture_encode(work->job, plain, (block_encoding){tile_format(set), KNOLL_QUALITY_DEFAULT},
                          &encoded) &&
           write_texture(work, tile_set_names[set], &encoded);
}

static bool write_masks(image_writer *writer) {
    const export_work *work = writer->work;
    rect area = writer->texels;
    for (int i = 0; i < COUNT_OF(writer->masks); i++) {
        writer->masks[i] = (texture){KNOLL_FORMAT_RGBA8,
                                     KNOLL_CONTENT_DATA,
                                     area.width,
                                     area.height,
                                     1,
                                     texture_full_levels(area.width, area.height)};
        texture_allocate(work->job, &writer->masks[i]);
    }
    image pictures[] = {mask_picture(writer, 0), mask_picture(writer, 1)};
    grid_size cells = {writer->samples.width - 1, writer->samples.height - 1};
    bool written = job_stage(work->job, "masks", walk_steps((double)area.width * area.height)) &&
                   source_walk(work->source, &(ground_walk){writer->texel_grid, area, GROUND_MASKS, 0,
                                                            take_masks, writer}) &&
                   edited_masks_apply(work->source, cells, &pictures[0], &pictures[1]) &&
                   job_stage(work->job, "masks", 2 * texture_encode_steps(writer->masks)) &&
                   write_mask(work, &writer->masks[0], TILES_MASKS) &&
                   write_mask(work, &writer->masks[1], TILES_OCCLUSION);
    texture_free(&writer->masks[0]);
    texture_free(&writer->masks[1]);
    return written;
}

static bool write_array(const export_work *work, const char *stem, const texture *baked) {
    ON_EXIT(texture_free) texture by_id = *baked;
    by_id.layer_count = work->record->id_count;
    by_id.data = NULL;
    if (!texture_allocate(work->job, &by_id)) {
        return false;
    }
    for (int layer = 0; layer < baked->layer_count; layer++) {
        copy_layer(baked, layer, &by_id, work->record->layer_ids[layer]);
    }
    return write_texture(work, stem, &by_id);
}

static bool write_arrays(const export_work *work) {
    const baked_world *world = &work->source->world;
    const manifest *manifest = &world->manifest;
    texture arrays[MATERIAL_MAPS] = {0};
    bool written =
        job_stage(work->job, "materials", material_step_count(manifest) * manifest->rules.layer_count) &&
        world_read_arrays(work->job, world, manifest->material_side, arrays) &&
        write_array(work, "albedo_height", &arrays[ARRAY_COLOUR]) &&
        write_array(work, "normal_roughness_occlusion", &arrays[ARRAY_SURFACE]);
    texture_free(&arrays[ARRAY_COLOUR]);
    texture_free(&arrays[ARRAY_SURFACE]);
    return written;
}

static void describe(const image_writer *writer) {
    const export_work *work = writer->work;
    rect samples = writer->samples;
    rect texels = writer->texels;
    point_grid grid = writer->sample_grid;
    json_object_update_new(work->description,
                           json_pack("{s:i, s:i, s:[ff], s:[ii]}", "width", samples.width, "height",
                                     samples.height, "cell_size_m", grid.step_x_m, grid.step_z_m,
                                     "weight_texels", texels.width, texels.height));
    print(work->text,
          "Everything is north up.\n"
          "  height.tif: %d by %d heights in metres, %.9g m by %.9g m apart, from corner to corner\n"
          "  weights/ and the maps: %d by %d texels over the same ground\n",
          samples.width, samples.height, grid.step_x_m, grid.step_z_m, texels.width, texels.height);
}

bool export_images(const export_work *work) {
    const export_source *source = work->source;
    double cells_x = fmax(round(source->extent_x_m / source->spacing_x_m), 1);
    double cells_z = fmax(round(source->extent_z_m / source->spacing_z_m), 1);
    double texels_x = fmax(round(source->extent_x_m / source->texel_x_m), 1);
    double texels_z = fmax(round(source->extent_z_m / source->texel_z_m), 1);
    double longest = fmax(fmax(cells_x, cells_z), fmax(texels_x, texels_z));
    if (longest > TEXTURE_MAX_SIDE) {
        return job_fail(work->job, KNOLL_ERROR_INPUT,
                        "%s: a side of %.0f is over the limit of %d for one picture; give a smaller --region "
                        "or a wider --spacing",
                        work->desc->world, longest, TEXTURE_MAX_SIDE);
    }
    image_writer writer = {work,
                           {0, 0, (int)cells_x + 1, (int)cells_z + 1},
                           {0, 0, (int)texels_x, (int)texels_z},
                           source_corners(source, cells_x, cells_z),
                           source_centres(source, texels_x, texels_z)};
    describe(&writer);
    return write_heights(&writer) && write_weights(&writer) && write_masks(&writer) && write_arrays(work) &&
           colours_write_picture(work) && scenery_write(work, writer.sample_grid);
}
