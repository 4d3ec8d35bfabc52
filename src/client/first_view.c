// Tries standpoints all over a coarse copy of the heights, and takes the view that shows the most
// steep ground at a distance, lit from the side, with none of the world's edge close by.
#include "client/first_view.h"

#include "client/bake_reader.h"
#include "client/heights.h"
#include "render/views.h"

enum { MAP_SIDE = 96, STANDS = 14, BEARINGS = 24, FAN = 3, STEPS = 40 };

// As shares of the world's extent.
#define HOVER 0.009f
#define NEAREST 0.015f
#define FURTHEST 0.8f
#define MIDDLE_DISTANCE 0.24f

#define TREETOPS_M 55.0f // it stays above this, unless the world is tiny

// As slopes of the line of sight. A skyline above the highest would leave no sky.
#define LOWEST_SEEN (-0.45f)
#define HIGHEST_SKYLINE 0.22f

typedef struct coarse_map {
    const manifest *world;
    vec2s cell_m;
    float heights_m[MAP_SIDE + 1][MAP_SIDE + 1]; // the sea's, where that is higher
} coarse_map;

typedef struct sight_line {
    float interest, skyline;
} sight_line;

static double surface_m(const manifest *world, double x_m, double z_m) {
    return fmax(ground_height_m(world, x_m, z_m),
                world->masks.has_sea ? world->masks.sea_level_m : -INFINITY);
}

static float loftiness_of(const manifest *world, float height_m) {
    return (height_m - world->lowest_m) / (world->highest_m - world->lowest_m + 1);
}

static sight_line look_along(const coarse_map *map, world_point eye, float bearing) {
    float extent_m = world_extent_m(map->world);
    vec2s way = {{sinf(bearing) / map->cell_m.x, -cosf(bearing) / map->cell_m.y}};
    float growth = powf(FURTHEST / NEAREST, 1.0f / STEPS);
    sight_line line = {.skyline = LOWEST_SEEN};
    float distance_m = NEAREST * extent_m;
    for (int step = 0; step < STEPS; step++, distance_m *= growth) {
        int x = (int)floor(eye.x / map->cell_m.x + way.x * distance_m);
        int y = (int)floor(eye.z / map->cell_m.y + way.y * distance_m);
        if (x < 0 || y < 0 || x >= MAP_SIDE || y >= MAP_SIDE) {
            line.interest -= map->world->masks.has_sea ? 0 : MAX(-line.skyline, 0);
            break;
        }
        float height_m = map->heights_m[y][x];
        float slope = (height_m - eye.y) / distance_m;
        if (slope > line.skyline) {
            float steepness = hypotf((map->heights_m[y][x + 1] - height_m) / map->cell_m.x,
                                     (map->heights_m[y + 1][x] - height_m) / map->cell_m.y);
            float loftiness = loftiness_of(map->world, height_m);
            float remoteness = MIN(distance_m / (MIDDLE_DISTANCE * extent_m), 1);
            line.interest +=
                (slope - line.skyline) * remoteness * (MIN(steepness, 0.6f) + 0.5f * loftiness * loftiness);
            line.skyline = slope;
        }
    }
    line.interest -= 2 * MAX(line.skyline - HIGHEST_SKYLINE, 0);
    return line;
}

// Returns its score.
static float best_view_from(const coarse_map *map, vec3s sun, viewpoint *view) {
    sight_line lines[BEARINGS];
    for (int i = 0; i < BEARINGS; i++) {
        lines[i] = look_along(map, view->eye, i * 2 * GLM_PIf / BEARINGS);
    }
    float best = -INFINITY;
    for (int i = 0; i < BEARINGS; i++) {
        float score = 0;
        float skyline = LOWEST_SEEN;
        for (int aside = -FAN; aside <= FAN; aside++) {
            const sight_line *line = &lines[(i + aside + BEARINGS) % BEARINGS];
            score += line->interest * (FAN + 1 - abs(aside));
            skyline = MAX(skyline, line->skyline);
        }
        float bearing = i * 2 * GLM_PIf / BEARINGS;
        float towards_sun = sun.x * sinf(bearing) - sun.z * cosf(bearing);
        score -= 0.5f * fabsf(score * (towards_sun + 0.35f));
        if (score > best) {
            best = score;
            view->yaw_deg = glm_deg(bearing);
            view->pitch_deg = glm_deg(atanf(skyline)) - 11;
        }
    }
    return best;
}

viewpoint first_view(const scene *scene) {
    const manifest *world = scene->world;
    vec2s extent_m = {{manifest_extent_x_m(world), manifest_extent_z_m(world)}};
    coarse_map map = {world, glms_vec2_divs(extent_m, MAP_SIDE)};
    for (int y = 0; y <= MAP_SIDE; y++) {
        for (int x = 0; x <= MAP_SIDE; x++) {
            map.heights_m[y][x] = surface_m(world, x * map.cell_m.x, y * map.cell_m.y);
        }
    }

    site_part part = *bake_shown_part();
    vec2s span_m =
        part.east_m > 0 ? (vec2s){{part.east_m - part.west_m, part.south_m - part.north_m}} : extent_m;
    float side_m = MAX(span_m.x, span_m.y);
    float hover_m = MAX(HOVER * side_m, MIN(TREETOPS_M, 0.15f * side_m));
    viewpoint best = {0};
    float best_score = -INFINITY;
    for (int y = 0; y < STANDS; y++) {
        for (int x = 0; x < STANDS; x++) {
            viewpoint view = {{part.west_m + (x + 0.5) * span_m.x / STANDS, 0,
                               part.north_m + (y + 0.5) * span_m.y / STANDS}};
            view.eye.y = surface_m(world, view.eye.x, view.eye.z) + hover_m;
            float score = best_view_from(&map, sun_direction(scene->settings.hour), &view);
            // From low down, the view holds every layer from the valley to the summit.
            score -= fabsf(score) * 1.1f * MIN(loftiness_of(world, view.eye.y), 0.8f);
            if (score > best_score) {
                best = view;
                best_score = score;
            }
        }
    }
    return best;
}
