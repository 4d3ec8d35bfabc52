#include "export/edited_masks.h"

#include "base/float3.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/maths.h"
#include "terrain/mask_tiles.h"

#include <math.h>

#define MEASURED \
    (MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_CURVATURE) | MASK_BIT(MASK_CAVITY) | MASK_BIT(MASK_FLOW) | \
     MASK_BIT(MASK_OCCLUSION))

typedef struct measured_ground {
    heightfield field;
    survey survey;
    mask_tiles *tiles;
} measured_ground;

typedef struct mask_editor {
    const export_source *source;
    plane *packed, *occlusion;
    float log2_cells_abreast; // how many of the measured cells are as wide as one of the heightmap's
    measured_ground before, after;
} mask_editor;

static bool take_heights(void *user, const ground_patch *patch) {
    plane_write(user, patch->area, patch->heights_m, patch->stride);
    return true;
}

static bool survey_ground(const export_source *source, grid_size cells, int parts, measured_ground *ground) {
    job *job = source->job;
    point_grid grid = source_corners(source, cells.width, cells.height);
    rect area = {0, 0, cells.width + 1, cells.height + 1};
    ground->field = (heightfield){.cell_x_m = grid.step_x_m, .cell_z_m = grid.step_z_m};
    survey_desc desc = {&ground->field, .settings = source->world.manifest.masks, .wanted = MEASURED};
    return job_stage(job, "edited masks", walk_steps((double)area.width * area.height)) &&
           plane_create(job, &ground->field.metres, area.width, area.height, sizeof(float)) &&
           source_walk(source, &(ground_walk){grid, area, parts, 0, take_heights, &ground->field.metres}) &&
           survey_make(job, &desc, &ground->survey);
}

typedef struct edited_tile {
    rect area;
    mask_tile before, after;
    uint8_t (*texels)[PACKED_MASKS];
} edited_tile;

static void change_byte(uint8_t *value, float change) {
    *value = (uint8_t)(CLAMP((float)*value + change, 0.0f, 255.0f) + 0.5f);
}

static void add_difference(const edited_tile *tile, mask_id mask, int channel, float full_scale) {
    for (int y = 0; y < tile->area.height; y++) {
        const float *from = mask_tile_values(&tile->before, mask) + y * tile->before.stride;
        const float *to = mask_tile_values(&tile->after, mask) + y * tile->after.stride;
        for (int x = 0; x < tile->area.width; x++) {
            change_byte(&tile->texels[y * tile->area.width + x][channel],
                        (to[x] - from[x]) * 255 / full_scale);
        }
    }
}

// Wholly where the upstream area has doubled or halved. As in the viewer, a fine cell counts for one of the
// heightmap's that holds as deep a sheet of water.
static void replace_flow(const mask_editor *editor, const edited_tile *tile) {
    const manifest_packing *packing = &editor->source->world.manifest.packing;
    for (int y = 0; y < tile->area.height; y++) {
        const float *from = mask_tile_values(&tile->before, MASK_FLOW) + y * tile->before.stride;
        const float *to = mask_tile_values(&tile->after, MASK_FLOW) + y * tile->after.stride;
        for (int x = 0; x < tile->area.width; x++) {
            uint8_t *value = &tile->texels[y * tile->area.width + x][W];
            float measured = 255 * (to[x] + editor->log2_cells_abreast - packing->flow_low) /
                             (packing->flow_high - packing->flow_low);
            change_byte(value, (measured - (float)*value) * saturate(fabsf(to[x] - from[x])));
        }
    }
}

static bool edit_tile(void *context, int index, int worker) {
    const mask_editor *editor = context;
    rect area = tile_area(editor->packed->width, editor->packed->height, MASK_TILE_SIDE, index);
    SCOPED void *texels = memory_alloc(editor->source->job, area.width * area.height, PACKED_MASKS);
    edited_tile tile = {area, .texels = texels};
    if (!texels || !mask_tiles_fetch(editor->before.tiles, worker, area, &tile.before) ||
        !mask_tiles_fetch(editor->after.tiles, worker, area, &tile.after)) {
        return false;
    }
    plane_read(editor->packed, area, texels, area.width);
    add_difference(&tile, MASK_SLOPE, X, 90);
    add_difference(&tile, MASK_CURVATURE, Y, 2 * editor->source->world.manifest.packing.curvature_scale);
    add_difference(&tile, MASK_CAVITY, Z, 1);
    replace_flow(editor, &tile);
    plane_write(editor->packed, area, texels, area.width);

    plane_read(editor->occlusion, area, texels, area.width);
    add_difference(&tile, MASK_OCCLUSION, X, 1);
    plane_write(editor->occlusion, area, texels, area.width);
    return true;
}

static bool start_tiles(const mask_editor *editor, compute_device *device, measured_ground *ground) {
    mask_grid grid = mask_grid_of_texels(&ground->field, editor->packed->width, editor->packed->height);
    ground->tiles = mask_tiles_create(editor->source->job, device,
                                      &(mask_tiles_desc){&ground->survey, grid, MEASURED, MASK_TILE_SIDE});
    return ground->tiles != NULL;
}

static bool edit_tiles(compute_device *device, void *context) {
    mask_editor *editor = context;
    job *job = editor->source->job;
    int count = tile_count(editor->packed->width, editor->packed->height, MASK_TILE_SIDE);
    return start_tiles(editor, device, &editor->before) && start_tiles(editor, device, &editor->after) &&
           job_stage(job, "edited masks", count) && parallel_for(job, count, edit_tile, editor);
}

static void measured_ground_free(measured_ground *ground) {
    survey_free(&ground->survey);
    plane_free(&ground->field.metres);
}

bool edited_masks_apply(const export_source *source, grid_size cells, plane *packed, plane *occlusion) {
    if (!source->is_edited) {
        return true;
    }
    double abreast = source->world.manifest.cell_x_m * cells.width / source->extent_x_m;
    mask_editor editor = {source, packed, occlusion, LANE(log2_f((float)abreast), 0)};
    bool applied = survey_ground(source, cells, GROUND_HEIGHTS | GROUND_AS_BAKED, &editor.before) &&
                   survey_ground(source, cells, GROUND_HEIGHTS, &editor.after) &&
                   compute_run_on_cpu(source->job, edit_tiles, &editor);
    measured_ground_free(&editor.before);
    measured_ground_free(&editor.after);
    return applied;
}
