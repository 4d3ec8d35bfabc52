#include "export/edited_ground.h"

#include "base/memory.h"
#include "formats/kept_tiles.h"
#include "retexture/retexture.h"

typedef struct edit_worker {
    kept_tiles tiles;
    ground_source source;
    retexturer *retexturer; // made on first use
} edit_worker;

static bool kind_touches(const edited_ground *edits, item_kind kind, rect nodes) {
    SCOPED item_key *keys = NULL;
    size_t count = 0;
    snapshot_keys(edits->snapshot, kind, &keys, &count);
    for (size_t i = 0; i < count; i++) {
        if (areas_meet(area_of_squares(key_column(keys[i]), CHUNK_SIDE), nodes) &&
            !items_equal(kind, land_item(edits->land, keys[i]), NULL)) {
            return true;
        }
    }
    return false;
}

bool edited_ground_touches(const edited_ground *edits, rect nodes) {
    return kind_touches(edits, ITEM_HEIGHTS, nodes) || kind_touches(edits, ITEM_PAINT, nodes);
}

bool edited_ground_open(job *job, const char *folder, const baked_world *world, edited_ground *edits) {
    *edits = (edited_ground){job, world, snapshot_open(job, folder, world)};
    if (!edits->snapshot) {
        return false;
    }
    edits->land = snapshot_land(edits->snapshot);
    if (edited_ground_touches(edits, edits->land->grid.nodes)) {
        edits->workers = ALLOC(job, edit_worker, job->run.threads);
    }
    for (int i = 0; edits->workers && i < job->run.threads; i++) {
        edit_worker *worker = &edits->workers[i];
        worker->tiles = (kept_tiles){job, world};
        worker->source = (ground_source){&world->manifest, kept_tiles_get, &worker->tiles, edits->land,
                                         snapshot_layers(edits->snapshot)};
    }
    return job_ok(job);
}

void edited_ground_close(edited_ground *edits) {
    for (int i = 0; edits->workers && i < edits->job->run.threads; i++) {
        retexturer_destroy(edits->workers[i].retexturer);
        kept_tiles_free(&edits->workers[i].tiles);
    }
    memory_free(edits->workers);
    snapshot_close(edits->snapshot);
}

static bool apply_weights(job *job, edit_worker *worker, const sample_grid *grid, const ground_patch *patch) {
    if (!worker->retexturer) {
        worker->retexturer = retexturer_create(job, &worker->source, DRAIN_AT_ONCE);
    }
    weight_layout layout = {.column_step = 1, .row_step = patch->stride};
    for (int layer = 0; layer < patch->layer_count; layer++) {
        layout.layers[layer] = patch->weights + layer * patch->plane;
    }
    return worker->retexturer && retexture(worker->retexturer, grid, &layout);
}

bool edited_ground_apply(const edited_ground *edits, int worker, const ground_patch *patch) {
    if (!edits->workers) {
        return true;
    }
    edit_worker *own = &edits->workers[worker];
    rect area = patch->area;
    sample_grid grid = {grid_x_m(patch->grid, area.x),
                        grid_z_m(patch->grid, area.y),
                        patch->grid.step_x_m,
                        patch->grid.step_z_m,
                        area.width,
                        area.height};
    if (patch->heights_m) {
        source_add_deltas(&own->source, &grid, patch->heights_m);
    }
    return (!patch->weights || apply_weights(edits->job, own, &grid, patch)) && job_ok(edits->job);
}
