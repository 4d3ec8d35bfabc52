#include "export/splatmaps.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "export/plane_files.h"

typedef struct splat_writer {
    const export_work *work;
    int map_count;
    plane maps[WEIGHT_MAPS(MAX_LAYERS)];
} splat_writer;

static void splat_writer_free(splat_writer *writer) {
    for (int map = 0; map < writer->map_count; map++) {
        plane_free(&writer->maps[map]);
    }
}

static bool take_weights(void *user, const ground_patch *patch) {
    splat_writer *writer = user;
    const export_work *work = writer->work;
    const uint8_t *by_id[MAX_LAYERS] = {0};
    for (int layer = 0; layer < patch->layer_count; layer++) {
        by_id[work->record->layer_ids[layer]] = patch->weights + layer * patch->plane;
    }
    for (int map = 0; map < writer->map_count; map++) {
        plane_take_patch(work->job, &writer->maps[map], patch, by_id + map * LAYERS_A_MAP);
    }
    export_preview_take(work->preview, patch);
    return job_ok(work->job);
}

static bool write_layer(void *context, int layer, int) {
    const splat_writer *writer = context;
    const export_work *work = writer->work;
    int id = work->record->layer_ids[layer];
    path name = path_format("weights/%s.png", work->source->world.manifest.layers[layer].name);
    return plane_write_png(work, name.text, &writer->maps[id / LAYERS_A_MAP], id % LAYERS_A_MAP, 1);
}

static bool encode_band(const export_work *work, const texture_band *band) {
    int id_count = work->record->id_count;
    grid_size size = band->size;
    // With an empty fifth layer, the encoder keeps a layer a channel instead of running totals.
    weight_blocks_params params = {
        {size.width, size.height, size.width, 0}, size.width * size.height, MAX(id_count, LAYERS_A_MAP + 1)};
    SCOPED uint8_t *planes = memory_alloc(work->job, params.layer_count, params.plane);
    if (!planes) {
        return false;
    }
    for (int at = 0; at < params.plane; at++) {
        float weights[MAX_LAYERS];
        for (int id = 0; id < id_count; id++) {
            const uint8_t *map = band->texels + id / LAYERS_A_MAP * band->map_stride;
            weights[id] = map[at * LAYERS_A_MAP + id % LAYERS_A_MAP];
        }
        weights_round(weights, (weight_planes){planes, id_count, size.width, params.plane}, at);
    }
    weights_encode(NULL, &params, (compute_buffer){.host = planes}, (compute_buffer){.host = band->blocks});
    return true;
}

bool splatmaps_write(const export_work *work, point_grid grid, rect texels) {
    job *job = work->job;
    ON_EXIT(splat_writer_free) splat_writer writer = {work, WEIGHT_MAPS(work->record->id_count)};
    // Each map is a file of its own, which more programs open than an array.
    path stems[COUNT_OF(writer.maps)];
    for (int map = 0; map < writer.map_count; map++) {
        plane_create(job, &writer.maps[map], texels.width, texels.height, LAYERS_A_MAP);
        stems[map] = path_format("splat_%d", map);
    }
    return job_stage(job, "weights", walk_steps((double)texels.width * texels.height)) &&
           source_walk(work->source,
                       &(ground_walk){grid, texels, GROUND_WEIGHTS, 1, take_weights, &writer}) &&
           parallel_for(job, source_layer_count(work->source), write_layer, &writer) &&
           planes_write_textures(
               work, "splatmaps",
               &(plane_textures){writer.maps, writer.map_count, stems, KNOLL_FORMAT_BC7, encode_band});
}
