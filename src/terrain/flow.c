#include "terrain/flow.h"

#include "terrain/flow/drainage.h"

#include <math.h>

flow_desc flow_defaults(void) {
    return (flow_desc){.routing = FLOW_D8, .sea_level_m = -INFINITY};
}

static bool drain(const drainage *map, flow_routing routing, plane *filled_m, plane *area_m2) {
    ON_EXIT(plane_free) plane unwanted = {0};
    filled_m = filled_m ? filled_m : &unwanted;
    if (!drainage_fill(map, filled_m)) {
        return false;
    }
    return !area_m2 || (drainage_cross_flats(map, filled_m, area_m2) &&
                        (routing == FLOW_D8 ? drainage_d8 : drainage_mfd)(map, filled_m, area_m2));
}

bool flow_compute(job *job, const heightfield *ground, const flow_desc *desc, plane *filled_m,
                  plane *area_m2) {
    drainage map = drainage_of(job, ground, desc);
    // The filled heights and the areas, and then the ways or the totals.
    size_t cell_bytes = 2 * sizeof(float) + (desc->routing == FLOW_D8 ? sizeof(uint8_t) : sizeof(water));
    return (!area_m2 || planes_check_room(job, (uint64_t)map.width * map.height * cell_bytes)) &&
           drain(&map, desc->routing, filled_m, area_m2);
}

// The edge is an outlet, so its inflow moves to the steepest lower cell inside, if there is one.
static void lead_inflow_inside(const drainage *map, const flow_window *window, float *inflow_m2) {
    int width = window->width;
    for (int i = 0; i < rim_length(width, window->height); i++) {
        cell_place at = rim_place(width, window->height, i);
        int cell = at.y * width + at.x;
        int receiver = -1;
        float steepest = 0.0f;
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            int x = at.x + DIRECTION_X[direction];
            int y = at.y + DIRECTION_Y[direction];
            if (x < 1 || y < 1 || x > width - 2 || y > window->height - 2) {
                continue;
            }
            float drop = window->heights_m[cell] - window->heights_m[y * width + x];
            if (drop * map->params.per_metre[direction] > steepest) {
                steepest = drop * map->params.per_metre[direction];
                receiver = y * width + x;
            }
        }
        if (receiver >= 0) {
            inflow_m2[receiver] += inflow_m2[cell];
        }
    }
}

static bool drain_window(job *job, const flow_window *window, const flow_desc *desc, float *area_m2) {
    rect whole = {0, 0, window->width, window->height};
    heightfield ground = {plane_over(window->heights_m, whole.width, whole.height, sizeof(float)),
                          window->cell_x_m, window->cell_z_m};
    drainage map = drainage_of(job, &ground, desc);
    map.params.x = window->x;
    map.params.y = window->y;

    // Until the result is ready, its array holds the inflow.
    plane inflow_m2 = plane_over(area_m2, whole.width, whole.height, sizeof(float));
    if (window->inflow_m2) {
        plane_write(&inflow_m2, whole, window->inflow_m2, whole.width);
        lead_inflow_inside(&map, window, area_m2);
        map.inflow_m2 = &inflow_m2;
    }
    ON_EXIT(plane_free) plane result = {0};
    if (!drain(&map, desc->routing, NULL, &result)) {
        return false;
    }
    plane_read(&result, whole, area_m2, whole.width);
    return true;
}

bool flow_compute_window(job *job, const flow_window *window, const flow_desc *desc, float *area_m2) {
    struct job quiet;
    job_begin(&quiet, &(knoll_run_desc){.threads = 1, .memory_bytes = job->run.memory_bytes});
    drain_window(&quiet, window, desc, area_m2);
    return job_end(&quiet, NULL) || job_fail(job, quiet.error.kind, "%s", quiet.error.message);
}
