// A tier is drawn only as far as its cells are all at hand. So a late cell never pops in: the plants
// grow outwards to it.
#include "client/plant_cells.h"

#include "client/host.h"
#include "client/pace.h"
#include "client/part.h"
#include "render/ground_levels.h"
#include "render/plant_pool.h"
#include "render/plants.h"

#include <stdlib.h>
#include <string.h>

// Each tier's cells wrap around a window, which holds the reach at the most of the setting `plants`.
enum { WINDOW_SIDE = 64, WINDOW_CELLS = WINDOW_SIDE * WINDOW_SIDE, MAX_CELLS = TIER_COUNT * WINDOW_CELLS };

static const float usual_reach_m[TIER_COUNT] = {[TIER_COVER] = 160, [TIER_SHRUBS] = 640, [TIER_TREES] = 3200};
static const float software_reach_m[TIER_COUNT] = {
    [TIER_COVER] = 56, [TIER_SHRUBS] = 320, [TIER_TREES] = 1600};

#define WANTED_REACHES 1.08f
#define KEPT_REACHES 1.16f
// A brush changes its cells in every frame. They take turns, and leave most of each frame to the ground.
#define RESCATTER_PAUSE_S 0.15
#define REACHES_A_SECOND 0.8f // how fast what is shown may grow or shrink

typedef enum cell_state { CELL_ABSENT, CELL_STALE, CELL_CURRENT } cell_state;

typedef struct kept_cell {
    scatter_cell cell;
    cell_state state;
    plant_batch batch;
    double scattered_s;
} kept_cell;

typedef struct ranked_cell {
    scatter_cell cell;
    float rank; // lower ones come first
} ranked_cell;

static struct {
    kept_cell kept[MAX_CELLS];
    ranked_cell ranked[MAX_CELLS];
    plant_instance *scattered;
    bool has_tier[TIER_COUNT];
    float shown_m[TIER_COUNT];
    float thrift; // scales every reach, so that a dense world fits in the pool
} cells;

bool plant_cells_are_near(const scene *scene) {
    return scene->clearance_m < 1.5f * usual_reach_m[TIER_TREES] * MAX(scene->settings.plants, 1);
}

void plant_cells_start(const plant_library *library) {
    client_release(cells.scattered);
    memset(&cells, 0, sizeof cells);
    cells.thrift = 1;
    int most = 0;
    for (scatter_tier tier = 0; tier < TIER_COUNT; tier++) {
        int capacity = scatter_capacity(library, tier);
        cells.has_tier[tier] = capacity > 0;
        most = MAX(most, capacity);
    }
    cells.scattered = client_allocate(most * sizeof(plant_instance));
}

static kept_cell *place_of(scatter_cell cell) {
    return &cells.kept[cell.tier * WINDOW_CELLS + cell.z % WINDOW_SIDE * WINDOW_SIDE + cell.x % WINDOW_SIDE];
}

static map_area area_of(scatter_cell cell) {
    double side_m = scatter_cell_side_m(cell.tier);
    return (map_area){cell.x * side_m, cell.z * side_m, (cell.x + 1) * side_m, (cell.z + 1) * side_m};
}

static float distance_m(const scene *scene, scatter_cell cell) {
    return ground_distance_m(scene, area_of(cell));
}

static float reach_m(const scene *scene, scatter_tier tier) {
    float full_m = (scene->is_software ? software_reach_m : usual_reach_m)[tier];
    return cells.has_tier[tier] ? full_m * scene->settings.plants * cells.thrift : 0;
}

static void drop(kept_cell *kept) {
    plant_pool_free(&kept->batch);
    kept->state = CELL_ABSENT;
}

void plant_cells_drop_all(void) {
    for (int i = 0; i < MAX_CELLS; i++) {
        drop(&cells.kept[i]);
    }
}

void plant_cells_outdate(map_area area, const scatter_source *only_edited) {
    for (kept_cell *kept = cells.kept; kept < cells.kept + MAX_CELLS; kept++) {
        if (kept->state == CELL_CURRENT &&
            areas_overlap(area_grown(area, scatter_reach_m(kept->cell.tier)), area_of(kept->cell)) &&
            (!only_edited || scatter_is_edited(only_edited, kept->cell))) {
            kept->state = CELL_STALE;
        }
    }
}

static bool drop_distant(const scene *scene) {
    bool has_dropped = false;
    for (kept_cell *kept = cells.kept; kept < cells.kept + MAX_CELLS; kept++) {
        if (kept->state != CELL_ABSENT &&
            distance_m(scene, kept->cell) >= KEPT_REACHES * reach_m(scene, kept->cell.tier)) {
            drop(kept);
            has_dropped = true;
        }
    }
    return has_dropped;
}

static int by_rank(const void *one, const void *other) {
    float difference = ((const ranked_cell *)one)->rank - ((const ranked_cell *)other)->rank;
    return (difference > 0) - (difference < 0);
}

static int cell_index(double along_m, scatter_tier tier, double extent_m) {
    return (int)(CLAMP(along_m, 0, extent_m) / scatter_cell_side_m(tier));
}

// Ranks the cells that are due to be scattered, by their share of their reach. Returns how many.
static int rank_lacking(const scene *scene) {
    double east_m = manifest_extent_x_m(scene->world);
    double south_m = manifest_extent_z_m(scene->world);
    int count = 0;
    for (scatter_tier tier = 0; tier < TIER_COUNT; tier++) {
        float wanted_m = WANTED_REACHES * reach_m(scene, tier);
        int first_x = cell_index(scene->eye.x - wanted_m, tier, east_m);
        int last_x = cell_index(scene->eye.x + wanted_m, tier, east_m);
        int last_z = cell_index(scene->eye.z + wanted_m, tier, south_m);
        for (int z = cell_index(scene->eye.z - wanted_m, tier, south_m); z <= last_z; z++) {
            for (scatter_cell cell = {tier, first_x, z}; cell.x <= last_x; cell.x++) {
                if (place_of(cell)->state != CELL_CURRENT && distance_m(scene, cell) < wanted_m) {
                    cells.ranked[count++] = (ranked_cell){cell, distance_m(scene, cell) / wanted_m};
                }
            }
        }
    }
    qsort(cells.ranked, count, sizeof *cells.ranked, by_rank);
    return count;
}

static void scatter_lacking(const scene *scene, const scatter_source *source, int count,
                            cells_progress *progress) {
    for (int i = 0; i < count; i++) {
        if (i > 0 && !pace_has_time(false)) {
            progress->activity |= ACTIVITY_WORKING;
            return;
        }
        scatter_cell cell = cells.ranked[i].cell;
        kept_cell *kept = place_of(cell);
        if (kept->state == CELL_STALE && !scene->is_frozen &&
            fabs(scene->time_s - kept->scattered_s) < RESCATTER_PAUSE_S) {
            progress->activity |= ACTIVITY_WORKING;
            continue;
        }
        int plant_count = scatter_fill(source, cell, cells.scattered);
        if (plant_count < 0) {
            progress->activity |= ACTIVITY_WAITING;
            continue;
        }
        progress->have_changed = true;
        progress->activity |= kept->state == CELL_STALE ? ACTIVITY_MOVED : ACTIVITY_CHANGED;
        kept->cell = cell;
        kept->scattered_s = scene->time_s;
        kept->state =
            plant_pool_store(&kept->batch, cells.scattered, plant_count) ? CELL_CURRENT : CELL_ABSENT;
        if (kept->state == CELL_ABSENT) {
            cells.thrift *= 0.9f;
            progress->activity |= ACTIVITY_WORKING;
            return;
        }
    }
}

// Returns activity bits.
static int show_what_is_whole(const scene *scene, int lacking_count, float elapsed_s) {
    int activity = 0;
    for (scatter_tier tier = 0; tier < TIER_COUNT; tier++) {
        float step_m = scene->is_frozen ? INFINITY : REACHES_A_SECOND * elapsed_s * usual_reach_m[tier];
        float shown_m =
            CLAMP(reach_m(scene, tier), cells.shown_m[tier] - step_m, cells.shown_m[tier] + step_m);
        for (int i = 0; i < lacking_count; i++) {
            scatter_cell cell = cells.ranked[i].cell;
            if (cell.tier == tier && place_of(cell)->state == CELL_ABSENT) {
                shown_m = MIN(shown_m, distance_m(scene, cell));
            }
        }
        activity |= shown_m != cells.shown_m[tier] ? ACTIVITY_CHANGED | ACTIVITY_WORKING : 0;
        cells.shown_m[tier] = shown_m;
        plants_set_reach(tier, shown_m);
    }
    return activity;
}

cells_progress plant_cells_update(const scene *scene, const scatter_source *source, float elapsed_s) {
    if (cells.thrift < 1 && plant_pool_fullness() < 0.6f) {
        cells.thrift = MIN(1.01f * cells.thrift, 1);
    }
    cells_progress progress = {.have_changed = drop_distant(scene)};
    int count = rank_lacking(scene);
    scatter_lacking(scene, source, count, &progress);
    progress.activity |= show_what_is_whole(scene, count, elapsed_s);
    return progress;
}

void plant_cells_list(const scene *scene) {
    int count = 0;
    for (const kept_cell *kept = cells.kept; kept < cells.kept + MAX_CELLS; kept++) {
        if (kept->batch.count > 0) {
            cells.ranked[count++] = (ranked_cell){kept->cell, distance_m(scene, kept->cell)};
        }
    }
    qsort(cells.ranked, count, sizeof *cells.ranked, by_rank);
    for (int i = 0; i < count; i++) {
        plant_pool_list(&place_of(cells.ranked[i].cell)->batch, cells.ranked[i].cell.tier);
    }
}
