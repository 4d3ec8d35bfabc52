// The island grows on a coarse grid, where rivers find their courses cheaply. Each finer grid
// starts from the last and cuts smaller valleys into it.
#include "builtin/terrain.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/landscape.h"
#include "kernels/run/compute.h"
#include "terrain/flow.h"

enum { BAND_ROWS = 64, GUARD_ROWS = 2 };

// What happens on one grid. A round routes the water once, and then relaxes the ground in steps.
typedef struct era {
    int rounds, steps;
    land_params params;
} era;

static const era eras[] = {
    {36, 18, {.side = 128, .roughness_m = 90, .growth = 1.0f, .creep = 0.02f}},
    {16, 12, {.side = 256, .roughness_m = 72, .growth = 1.0f, .floodplain = 0.5f, .creep = 0.05f}},
    {10,
     5,
     {.side = 512,
      .roughness_m = 42,
      .lift_m = 800,
      .growth = 0.05f,
      .floodplain = 0.5f,
      .creep = 0.25f,
      .infill = 0.05f}},
    {7, 4, {.side = 1024, .roughness_m = 17, .floodplain = 0.5f, .creep = 0.45f, .infill = 0.05f}},
    {4, 3, {.side = 2048, .roughness_m = 5, .floodplain = 0.5f, .creep = 0.5f, .infill = 0.06f}},
};

typedef struct land {
    job *job;
    float *grids[LAND_BUFFERS]; // each with guard rows before and after it
    land_params params;
    const kernel *kernel;
} land;

static bool run_band(void *context, int index, int) {
    const land *land = context;
    land_params params = land->params;
    params.first_row = index * BAND_ROWS;
    kernel_launch launch = {land->kernel, &params, params.side, BAND_ROWS};
    for (int i = 0; i < LAND_BUFFERS; i++) {
        launch.buffers[i].host = land->grids[i];
    }
    compute_launch(NULL, &launch);
    return true;
}

static bool run_kernel(land *land, const kernel *kernel) {
    land->kernel = kernel;
    return parallel_for(land->job, land->params.side / BAND_ROWS, run_band, land);
}

static bool run_step(land *land, const kernel *kernel) {
    bool ok = run_kernel(land, kernel);
    float *next = land->grids[LAND_NEXT];
    land->grids[LAND_NEXT] = land->grids[LAND_HEIGHTS];
    land->grids[LAND_HEIGHTS] = next;
    return ok;
}

static bool run_round(land *land, int steps) {
    int side = land->params.side;
    flow_window window = {.width = side,
                          .height = side,
                          .cell_x_m = land->params.cell_m,
                          .cell_z_m = land->params.cell_m,
                          .heights_m = land->grids[LAND_HEIGHTS]};
    flow_desc flow = flow_defaults();
    flow.routing = FLOW_MFD;
    flow.sea_level_m = 0.0f;
    bool ok = flow_compute_window(land->job, &window, &flow, land->grids[LAND_AREA]) &&
              run_kernel(land, &kernel_land_grade);
    for (int step = 0; step < steps && ok; step++) {
        ok = run_step(land, &kernel_land_relax);
    }
    return ok;
}

static bool run_era(land *land, const era *era) {
    land->params = era->params;
    land->params.cell_m = (float)BUILTIN_TERRAIN_EXTENT_M / (float)era->params.side;
    bool ok = run_step(land, &kernel_land_plan);
    for (int round = 0; round < era->rounds && ok; round++) {
        ok = run_round(land, era->steps);
    }
    return ok;
}

// The grid is one sample short each way. Its edges are all the same deep sea, so they repeat.
static bool store_heights(job *job, const float *heights, int side, plane *metres) {
    if (!plane_create(job, metres, side + 1, side + 1, sizeof(float))) {
        return false;
    }
    plane_write(metres, (rect){0, 0, side, side}, heights, side);
    plane_write(metres, (rect){side, 0, 1, side + 1}, heights, 0);
    plane_write(metres, (rect){0, side, side, 1}, heights, side);
    return true;
}

bool builtin_terrain(job *job, int side, heightfield *field) {
    int era_count = 0;
    uint64_t band_count = 0;
    for (const era *era = eras; era_count < COUNT_OF(eras) && era->params.side < side; era++, era_count++) {
        band_count += (uint64_t)(era->params.side / BAND_ROWS) * (1 + era->rounds * (1 + era->steps));
    }
    *field = (heightfield){0};
    if (era_count == 0 || eras[era_count - 1].params.side + 1 != side) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "the built-in terrain's side is %d; use a power of two plus one, "
                        "from %d to %d",
                        side, BUILTIN_TERRAIN_MIN_SIDE, BUILTIN_TERRAIN_SIDE);
    }
    int cells = side - 1;
    field->cell_x_m = field->cell_z_m = (double)BUILTIN_TERRAIN_EXTENT_M / cells;

    size_t guard = (size_t)GUARD_ROWS * cells;
    size_t grid_floats = (size_t)cells * cells + 2 * guard;
    SCOPED float *memory = ALLOC(job, float, grid_floats *LAND_BUFFERS);
    land land = {.job = job};
    bool ok = memory && job_stage(job, "erode", band_count);
    for (int i = 0; i < LAND_BUFFERS && ok; i++) {
        land.grids[i] = memory + i * grid_floats + guard;
    }
    for (int era = 0; era < era_count && ok; era++) {
        ok = run_era(&land, &eras[era]);
    }
    return ok && run_kernel(&land, &kernel_land_flood) &&
           store_heights(job, land.grids[LAND_HEIGHTS], cells, &field->metres);
}
