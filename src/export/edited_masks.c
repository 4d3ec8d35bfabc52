#include "export/edited_masks.h"

#include "base/parallel.h"
#include "terrain/mask_tiles.h"

#define MEASURED \
    (MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_CURVATURE) | MASK_BIT(MASK_CAVITY) | MASK_BIT(MASK_OCCLUSION))

typedef struct measured_ground {
    heightfield field;
    survey survey;
    mask_tiles *tiles;
} measured_ground;

typedef struct mask_editor {
    const export_source *source;
    const image *packed, *occlusion;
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

static bool edit_tile(void *context, int index, int worker) {
    const mask_editor *editor = context;
    rect area = tile_area(editor->packed->width, editor->packed->height, MASK_TILE_SIDE, index);
    mask_tile before;
    mask_tile after;
    if (!mask_tiles_fetch(editor->before.tiles, worker, area, &before) ||
        !mask_tiles_fetch(editor->after.tiles, worker, area, &after)) {
        return false;
    }
    const struct channel {
        mask_id mask;
        const image *picture;
        int index;
        float full_scale;
    } channels[] = {
        {MASK_SLOPE, editor->packed, 0, 90},
        {MASK_CURVATURE, editor->packed, 1, 2 * editor->source->world.manifest.packing.curvature_scale},
        {MASK_CAVITY, editor->packed, 2, 1},
        {MASK_OCCLUSION, editor->occlusion, 0, 1},
    };
    for (const struct channel *channel = channels; channel < channels + COUNT_OF(channels); channel++) {
        for (int y = 0; y < area.height; y++) {
            const float *from = mask_tile_values(&before, channel->mask) + y * before.stride;
            const float *to = mask_tile_values(&after, channel->mask) + y * after.stride;
            uint8_t *value =
                (uint8_t *)image_row(channel->picture, area.y + y) + area.x * PACKED_MASKS + channel->index;
            for (int x = 0; x < area.width; x++, value += PACKED_MASKS) {
                float changed = (float)*value + (to[x] - from[x]) * 255 / channel->full_scale;
                *value = (uint8_t)(CLAMP(changed, 0.0f, 255.0f) + 0.5f);
            }
        }
    }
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

bool edited_masks_apply(const export_source *source, grid_size cells, const image *packed,
                        const image *occlusion) {
    if (!source->is_edited) {
        return true;
    }
    mask_editor editor = {source, packed, occlusion};
    bool applied = survey_ground(source, cells, GROUND_HEIGHTS | GROUND_AS_BAKED, &editor.before) &&
                   survey_ground(source, cells, GROUND_HEIGHTS, &editor.after) &&
                   compute_run_on_cpu(source->job, edit_tiles, &editor);
    measured_ground_free(&editor.before);
    measured_ground_free(&editor.after);
    return applied;
}
