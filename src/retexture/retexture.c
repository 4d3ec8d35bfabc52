#include "retexture/retexture.h"

#include "base/memory.h"
#include "retexture/catchment.h"
#include "retexture/patch.h"
#include "terrain/plane.h"
#include "world/key_table.h"

#include <math.h>

enum { PATCH_CELLS = PATCH_SIDE - 1, MOST_PATCHES = 2048, MOST_CATCHMENTS = 512, PLACE_BITS = 28 };

typedef struct kept_patch {
    node_grid grid;
    bool is_current, is_sculpted, is_edited;
    patch_point points[PATCH_POINTS];
} kept_patch;

typedef struct kept_catchment {
    catchment catchment;
    bool is_drained;
    uint64_t due_since; // 0 while it is up to date
} kept_catchment;

struct retexturer {
    job *job;
    ground_source source;
    drainage_timing timing;
    key_table patches, catchments;
    uint64_t clock;
};

retexturer *retexturer_create(job *job, const ground_source *source, drainage_timing timing) {
    retexturer *created = ALLOC(job, retexturer, 1);
    if (created) {
        *created = (retexturer){job, *source, timing};
    }
    return created;
}

void retexturer_destroy(retexturer *retexturer) {
    if (retexturer) {
        key_table_free_all(&retexturer->patches);
        key_table_free_all(&retexturer->catchments);
        memory_free(retexturer);
    }
}

// Neither x nor y is below -1.
static uint64_t key_of(int level, int x, int y) {
    return ((uint64_t)(level + 1) << PLACE_BITS | (uint64_t)(y + 1)) << PLACE_BITS | (uint64_t)(x + 1);
}

// The level whose points are nearest to a spacing.
static int level_for(const retexturer *retexturer, double spacing_m) {
    double cells = spacing_m * M_SQRT2 / node_spacing_m(&retexturer->source, 0);
    return CLAMP(ilogb(cells), 0, COARSEST_NODE_LEVEL);
}

// ---- Drainage

static int catchment_level(int level) {
    return MAX(level, CATCHMENT_FINEST_LEVEL);
}

static bool drain(retexturer *retexturer, kept_catchment *kept) {
    if (!catchment_drain(retexturer->job, &retexturer->source, &kept->catchment)) {
        kept->due_since = ++retexturer->clock;
        return false;
    }
    kept->is_drained = true;
    kept->due_since = 0;
    return true;
}

static bool gather_flow(retexturer *retexturer, node_grid grid, patch_flow *flow) {
    int level = catchment_level(grid.level);
    rect points = area_in_squares(grid.points, 1 << (level - grid.level));
    rect squares = area_in_squares(rect_grown(points, CATCHMENT_OVERLAP), CATCHMENT_CELLS);
    for (int y = squares.y; y < squares.y + squares.height; y++) {
        for (int x = squares.x; x < squares.x + squares.width; x++) {
            kept_catchment *kept =
                key_table_obtain(retexturer->job, &retexturer->catchments, key_of(level, x, y), sizeof *kept);
            if (kept && !kept->is_drained && !kept->due_since) {
                *kept = (kept_catchment){{level, x, y}, .due_since = ++retexturer->clock};
            }
            if (!kept ||
                (kept->due_since && retexturer->timing == DRAIN_AT_ONCE && !drain(retexturer, kept))) {
                return false;
            }
            if (kept->is_drained) {
                catchment_add(&kept->catchment, grid, flow->stream_widths, flow->shares);
            }
        }
    }
    return true;
}

static kept_catchment *longest_due(const retexturer *retexturer) {
    kept_catchment *longest = NULL;
    for (EACH_SLOT(slot, &retexturer->catchments)) {
        kept_catchment *kept = slot->value;
        if (kept && kept->due_since && (!longest || kept->due_since < longest->due_since)) {
            longest = kept;
        }
    }
    return longest;
}

bool retexturer_owes_drainage(const retexturer *retexturer) {
    return longest_due(retexturer) != NULL;
}

drained_piece retexturer_drain(retexturer *retexturer) {
    kept_catchment *kept = longest_due(retexturer);
    if (!kept || !drain(retexturer, kept)) {
        return (drained_piece){.is_due = kept != NULL};
    }
    int level = kept->catchment.level;
    rect held = nodes_under(catchment_held(&kept->catchment));
    for (EACH_SLOT(slot, &retexturer->patches)) {
        kept_patch *patch = slot->value;
        if (patch && patch->is_sculpted && catchment_level(patch->grid.level) == level) {
            patch->is_current &= !areas_meet(nodes_under(patch->grid), held);
        }
    }
    return (drained_piece){true, held, node_spacing_m(&retexturer->source, level) * M_SQRT2};
}

void retexturer_outdate(retexturer *retexturer, rect nodes, bool heights) {
    for (EACH_SLOT(slot, &retexturer->patches)) {
        kept_patch *patch = slot->value;
        if (patch) {
            node_grid read = {patch->grid.level, rect_grown(patch->grid.points, PATCH_APRON)};
            patch->is_current &= !areas_meet(nodes_under(read), nodes);
        }
    }
    for (EACH_SLOT(slot, &retexturer->catchments)) {
        kept_catchment *kept = slot->value;
        if (heights && kept && !kept->due_since &&
            areas_meet(nodes_under(catchment_window(&kept->catchment)), nodes)) {
            kept->due_since = ++retexturer->clock;
        }
    }
}

// ---- Patches

static const kept_patch *patch_at(retexturer *retexturer, int level, int x, int y) {
    kept_patch *patch =
        key_table_obtain(retexturer->job, &retexturer->patches, key_of(level, x, y), sizeof *patch);
    if (!patch || patch->is_current) {
        return patch;
    }
    const ground_source *source = &retexturer->source;
    node_grid grid = {level, {x * PATCH_CELLS, y * PATCH_CELLS, PATCH_SIDE, PATCH_SIDE}};
    *patch = (kept_patch){grid, .is_sculpted = patch_is_sculpted(source, grid)};
    patch_flow flow = {0};
    if (patch->is_sculpted && !(gather_flow(retexturer, grid, &flow) &&
                                patch_apply_rules(retexturer->job, source, grid, &flow, patch->points))) {
        return NULL;
    }
    patch->is_edited = patch_apply_paint(source, grid, patch->points) || patch->is_sculpted;
    patch->is_current = true;
    return patch;
}

// Places between a patch's points are rounded to this many parts of a cell, so that mixing four fits 16 bits.
enum { CELL_PARTS = 16, WHOLE_MIX = UINT8_MAX * CELL_PARTS * CELL_PARTS };
typedef VECTOR(uint16_t, MAX_LAYERS) layer_mix;

#define PART_OF(point, share) (__builtin_convertvector(point, layer_mix) * (uint16_t)(share))

// `x` and `y` are in those parts. `at` is where the point's weights are.
static void lay_over(const kept_patch *patch, int x, int y, int layer_count, const weight_layout *weights,
                     size_t at) {
    int column = MIN(x / CELL_PARTS, PATCH_CELLS - 1);
    int row = MIN(y / CELL_PARTS, PATCH_CELLS - 1);
    int east = x - column * CELL_PARTS;
    int south = y - row * CELL_PARTS;
    const patch_point *corner = patch->points + row * PATCH_SIDE + column;
    union {
        layer_mix all;
        uint16_t of[MAX_LAYERS];
    } laid = {PART_OF(corner[0], (CELL_PARTS - east) * (CELL_PARTS - south)) +
              PART_OF(corner[1], east * (CELL_PARTS - south)) +
              PART_OF(corner[PATCH_SIDE], (CELL_PARTS - east) * south) +
              PART_OF(corner[PATCH_SIDE + 1], east * south)};
    int left = WHOLE_MIX;
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        left -= laid.of[layer];
    }
    if (left == WHOLE_MIX) {
        return;
    }
    int baked_total = 0;
    for (int layer = 0; left > 0 && layer < layer_count; layer++) {
        baked_total += weights->layers[layer][at];
    }
    // Rounding the running total, which has 16 bits of fraction, keeps the sum at 255.
    int kept = (left << 8) / MAX(baked_total, 1);
    int total = 1 << 15;
    for (int layer = 0; layer < layer_count; layer++) {
        uint8_t *weight = &weights->layers[layer][at];
        int before = total >> 16;
        total += (laid.of[layer] << 8) + kept * *weight;
        *weight = (uint8_t)((total >> 16) - before);
    }
}

// A grid's points along one axis, in cells of a level.
typedef struct grid_axis {
    double first_m, step_m, cell_m, extent_m;
    int count;
} grid_axis;

static double cells_at(const grid_axis *axis, int index) {
    return CLAMP(axis->first_m + index * axis->step_m, 0, axis->extent_m) / axis->cell_m;
}

static int parts_into(const grid_axis *axis, int index, int first_cell) {
    return (int)((cells_at(axis, index) - first_cell) * CELL_PARTS + 0.5);
}

static int patch_of(const grid_axis *axis, int index) {
    return (int)cells_at(axis, index) / PATCH_CELLS;
}

enum { LONGEST_RUN = 128 };

// The first point after `index` that lies in another patch, or is too far on.
static int run_end(const grid_axis *axis, int index) {
    int end = index + 1;
    while (end < MIN(axis->count, index + LONGEST_RUN) && patch_of(axis, end) == patch_of(axis, index)) {
        end++;
    }
    return end;
}

static void make_room(retexturer *retexturer) {
    // Without its patches, a catchment that is forgotten is asked for again.
    if (retexturer->catchments.count > MOST_CATCHMENTS) {
        key_table_free_all(&retexturer->catchments);
        key_table_free_all(&retexturer->patches);
    } else if (retexturer->patches.count > MOST_PATCHES) {
        key_table_free_all(&retexturer->patches);
    }
}

bool retexture(retexturer *retexturer, const sample_grid *grid, const weight_layout *weights) {
    const manifest *manifest = retexturer->source.manifest;
    int level = level_for(retexturer, MAX(grid->step_x_m, grid->step_z_m));
    double cell_m = node_spacing_m(&retexturer->source, level);
    grid_axis across = {grid->x_m, grid->step_x_m, cell_m, manifest_extent_x_m(manifest), grid->columns};
    grid_axis down = {grid->z_m, grid->step_z_m, cell_m, manifest_extent_z_m(manifest), grid->rows};
    bool is_whole = true;
    for (int top = 0, bottom = 0; top < grid->rows; top = bottom) {
        bottom = run_end(&down, top);
        for (int left = 0, right = 0; left < grid->columns; left = right) {
            right = run_end(&across, left);
            make_room(retexturer);
            const kept_patch *patch =
                patch_at(retexturer, level, patch_of(&across, left), patch_of(&down, top));
            is_whole &= patch != NULL;
            if (!patch || !patch->is_edited) {
                continue;
            }
            int xs[LONGEST_RUN];
            for (int column = left; column < right; column++) {
                xs[column - left] = parts_into(&across, column, patch->grid.points.x);
            }
            for (int row = top; row < bottom; row++) {
                int y = parts_into(&down, row, patch->grid.points.y);
                for (int column = left; column < right; column++) {
                    lay_over(patch, xs[column - left], y, manifest->rules.layer_count, weights,
                             column * weights->column_step + row * weights->row_step);
                }
            }
        }
    }
    return is_whole;
}
