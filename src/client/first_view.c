// Looks at a summit from low ground, with the afternoon sun to one side and much of the world behind it.
#include "client/first_view.h"

#include "client/heights.h"

enum { SEARCH_SIDE = 48, BEARINGS = 24, SIGHT_STEPS = 24 };
#define STAND_OFF 0.2 // of the world's extent

// Summits near the edge count for less, since the world ends behind them.
static world_point find_summit(const manifest *world) {
    world_point best = {0};
    double best_score = -INFINITY;
    for (int i = 0; i < SEARCH_SIDE * SEARCH_SIDE; i++) {
        int row = i / SEARCH_SIDE;
        double u = (i % SEARCH_SIDE + 0.5) / SEARCH_SIDE;
        double v = (row + 0.5) / SEARCH_SIDE;
        world_point point = {u * manifest_extent_x_m(world), 0, v * manifest_extent_z_m(world)};
        point.y = ground_height_m(world, point.x, point.z);
        double score =
            (point.y - world->lowest_m + 1) * (1 - 2 * ((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5)));
        if (score > best_score) {
            best = point;
            best_score = score;
        }
    }
    return best;
}

// As low as it can be while the summit shows over the ground between.
static world_point stand_at(const manifest *world, world_point summit, float yaw_deg) {
    double distance_m = STAND_OFF * world_extent_m(world);
    world_point eye = {summit.x - distance_m * sinf(glm_rad(yaw_deg)), world->lowest_m,
                       summit.z + distance_m * cosf(glm_rad(yaw_deg))};
    if (world->masks.has_sea) {
        eye.y = fmax(eye.y, world->masks.sea_level_m);
    }
    for (int step = 0; step < SIGHT_STEPS / 2; step++) {
        double along = (double)step / SIGHT_STEPS;
        double ground_m =
            ground_height_m(world, eye.x + along * (summit.x - eye.x), eye.z + along * (summit.z - eye.z));
        eye.y = fmax(eye.y, (ground_m - along * summit.y) / (1 - along));
    }
    eye.y += 0.075 * distance_m;
    return eye;
}

viewpoint first_view(const manifest *world) {
    world_point summit = find_summit(world);
    viewpoint best = {0};
    double best_score = -INFINITY;
    for (int i = 0; i < BEARINGS; i++) {
        float yaw_deg = i * 360.0f / BEARINGS;
        world_point eye = stand_at(world, summit, yaw_deg);
        bool is_inside = eye.x > 0 && eye.x < manifest_extent_x_m(world) && eye.z > 0 &&
                         eye.z < manifest_extent_z_m(world);
        double rise = (summit.y - eye.y) / (STAND_OFF * world_extent_m(world));
        double score = is_inside + 3 * rise + 0.25 * fabsf(cosf(glm_rad(yaw_deg - 10)));
        if (score > best_score) {
            best = (viewpoint){eye, yaw_deg, glm_deg(atan(rise)) - 9};
            best_score = score;
        }
    }
    return best;
}
