// Plain files for any engine or tool: a GeoTIFF, PNGs and KTX2 textures.
#include "base/memory.h"
#include "base/parallel.h"
#include "export/splatmaps.h"
#include "export/targets.h"
#include "formats/geotiff.h"
#include "formats/image.h"
#include "formats/world_json.h"

#include <string.h>

static bool write_heights(const export_work *work) {
    ON_EXIT(plane_free) plane heights_m = {0};
    path name = staging_path(work->output, "height.tif");
    grid_size tiles = level_tiles(&work->world->manifest, TILES_HEIGHTS, 0);
    return job_stage(work->job, "heights", 2 * tiles.width * tiles.height) &&
           world_read_ground(work->job, work->world, &heights_m) &&
           geotiff_write_plane(work->job, name.text, &heights_m, &work->world->manifest.place);
}

static bool write_texture(const export_work *work, const char *file, const texture *texture) {
    path name = staging_path(work->output, file);
    return texture_write(work->job, name.text, texture);
}

typedef struct layer_writer {
    const export_work *work;
    weight_planes weights;
} layer_writer;

static bool write_layer(void *context, int layer, int) {
    const layer_writer *writer = context;
    const manifest *manifest = &writer->work->world->manifest;
    image picture = {manifest->texels.width, manifest->texels.height, 1, IMAGE_U8,
                     writer->weights.bytes + layer * writer->weights.plane};
    path name = path_format("weights/%s.png", manifest->layers[layer].name);
    name = staging_path(writer->work->output, name.text);
    return image_write_png(writer->work->job, name.text, &picture);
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
    for (int level = 0; level < single.level_count; level++) {
        memcpy(texture_at(&single, level, 0), texture_at(splatmaps, level, map),
               texture_layer_size(&single, level));
    }
    path name = path_format("splat_%d.ktx2", map);
    return write_texture(work, name.text, &single);
}

static bool write_weights(const export_work *work) {
    job *job = work->job;
    grid_size size = work->world->manifest.texels;
    layer_writer writer = {work};
    ON_EXIT(texture_free) texture splatmaps = {0};
    bool written = job_stage(job, "weights", tile_count(size.width, size.height, TILE_SIDE)) &&
                   splat_weights_read(job, work->world, &writer.weights) &&
                   parallel_for(job, writer.weights.layer_count, write_layer, &writer) &&
                   job_stage(job, "splatmaps", size.height) &&
                   splatmaps_encode(job, writer.weights, size, &splatmaps);
    memory_free(writer.weights.bytes);
    for (int map = 0; written && map < splatmaps.layer_count; map++) {
        written = write_splatmap(work, &splatmaps, map);
    }
    return written;
}

// A bake's own mips round their sizes up, and a texture's round down, so they are made again.
static bool write_masks(const export_work *work, tile_set set, const char *file) {
    job *job = work->job;
    grid_size size = work->world->manifest.texels;
    ON_EXIT(level_maps_free) level_maps baked = {0};
    ON_EXIT(texture_free)
    texture plain = {KNOLL_FORMAT_RGBA8,
                     KNOLL_CONTENT_DATA,
                     size.width,
                     size.height,
                     1,
                     texture_full_levels(size.width, size.height)};
    if (!job_stage(job, "masks", tile_count(size.width, size.height, TILE_SIDE)) ||
        !world_read_level(job, work->world, set, 0, &baked) || !texture_allocate(job, &plain)) {
        return false;
    }
    plane_read(&baked.maps[0], (rect){0, 0, size.width, size.height}, plain.data, size.width);
    level_maps_free(&baked);
    ON_EXIT(texture_free) texture encoded = {0};
    return texture_fill_mips(job, &plain, 0) &&
           texture_encode(job, &plain, (block_encoding){tile_format(set), KNOLL_QUALITY_DEFAULT}, &encoded) &&
           write_texture(work, file, &encoded);
}

static bool write_arrays(const export_work *work) {
    const manifest *manifest = &work->world->manifest;
    texture arrays[MATERIAL_MAPS] = {0};
    bool written =
        job_stage(work->job, "materials", material_step_count(manifest) * manifest->rules.layer_count) &&
        world_read_arrays(work->job, work->world, manifest->material_side, arrays) &&
        write_texture(work, "albedo_height.ktx2", &arrays[ARRAY_COLOUR]) &&
        write_texture(work, "normal_roughness_occlusion.ktx2", &arrays[ARRAY_SURFACE]);
    texture_free(&arrays[ARRAY_COLOUR]);
    texture_free(&arrays[ARRAY_SURFACE]);
    return written;
}

static bool write_description(const export_work *work) {
    json_t *description = world_describe(work->world);
    path name = staging_path(work->output, "terrain.json");
    bool written = json_dump_file(description, name.text, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0;
    json_decref(description);
    return written || file_fail(work->job, KNOLL_ERROR_OUTPUT, name.text);
}

bool export_images(const export_work *work) {
    grid_size size = work->world->manifest.texels;
    if (MAX(size.width, size.height) > TEXTURE_MAX_SIDE) {
        return job_fail(
            work->job, KNOLL_ERROR_INPUT,
            "%s: %d by %d weights are over the limit of %d for one picture; bake with a lower --resolution",
            work->desc->world, size.width, size.height, TEXTURE_MAX_SIDE);
    }
    return write_heights(work) && write_weights(work) && write_masks(work, TILES_MASKS, "masks.ktx2") &&
           write_masks(work, TILES_OCCLUSION, "occlusion.ktx2") && write_arrays(work) &&
           write_description(work);
}
