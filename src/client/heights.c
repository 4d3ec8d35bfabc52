#include "client/heights.h"

#include "base/spline.h"
#include "client/bake_reader.h"
#include "client/caves.h"
#include "client/overlay.h"

// Where a position lies among the samples of a height tile's row or column.
typedef struct spline_taps {
    float4 weights;
    int second, nearest;
} spline_taps;

// `position` is in cells from the tile's first sample inside its apron, from -1 to TILE_SIDE + 1.
static spline_taps taps_at(double position) {
    int cell = CLAMP((int)floor(position), -1, TILE_SIDE);
    float share = MIN(position - cell, 1);
    return (spline_taps){spline_weights(share), cell + HEIGHT_APRON, cell + HEIGHT_APRON + (share >= 0.5f)};
}

bool heights_of_tile(tile_key tile, rect part, ground_samples *samples) {
    const pyramid_shape *shape = &atlas_cache(PYRAMID_GROUND)->shape;
    int baked_level = MAX(tile.level - shape->baked_level, 0);
    double step = ldexp(1, MIN(tile.level - shape->baked_level, 0)); // in cells of the baked level
    double x = tile.x * SLOT_INSIDE * step;
    double y = tile.y * SLOT_INSIDE * step;
    const height_tile *baked = bake_heights(baked_level, (int)x / TILE_SIDE, (int)y / TILE_SIDE, true);
    if (!baked) {
        return false;
    }

    int last = part.x + part.width - 1;
    spline_taps across[GROUND_SAMPLES];
    for (int column = part.x; column <= last; column++) {
        across[column] = taps_at(fmod(x, TILE_SIDE) + (column - 1) * step);
    }
    map_area area = area_of_tile(shape, tile);
    sample_grid places = {.step_x_m = ldexp(shape->texel_x_m, tile.level),
                          .step_z_m = ldexp(shape->texel_z_m, tile.level),
                          .columns = part.width,
                          .rows = 1};
    places.x_m = area.west_m + (part.x - 1) * places.step_x_m;
    for (int row = part.y; row < part.y + part.height; row++) {
        spline_taps down = taps_at(fmod(y, TILE_SIDE) + (row - 1) * step);
        float line[HEIGHT_TILE_SAMPLES];
        for (int i = across[part.x].second - 1; i <= across[last].second + 2; i++) {
            line[i] = spline_mix(down.weights, &baked->heights_m[down.second][i], HEIGHT_TILE_SAMPLES);
        }
        for (int column = part.x; column <= last; column++) {
            samples->heights_m[row][column] =
                spline_mix(across[column].weights, line + across[column].second, 1);
            samples->holes[row][column] = baked->holes[down.nearest][across[column].nearest];
        }
        if (overlay.heights) {
            places.z_m = area.north_m + (row - 1) * places.step_z_m;
            overlay.heights(&places, &samples->heights_m[row][part.x]);
        }
    }
    return true;
}

static float baked_height_m(const manifest *world, double x_m, double z_m) {
    int level_count = tile_levels(world, TILES_HEIGHTS);
    for (int level = 0; level < level_count; level++) {
        grid_size tiles = level_tiles(world, TILES_HEIGHTS, level);
        double x = ldexp(x_m / world->cell_x_m, -level);
        double y = ldexp(z_m / world->cell_z_m, -level);
        int tile_x = MIN((int)x / TILE_SIDE, tiles.width - 1);
        int tile_y = MIN((int)y / TILE_SIDE, tiles.height - 1);
        const height_tile *tile = bake_heights(level, tile_x, tile_y, level == level_count - 1);
        if (tile) {
            return height_tile_at(tile, x - tile_x * TILE_SIDE, y - tile_y * TILE_SIDE);
        }
    }
    return world->lowest_m;
}

static world_point nearest_over_world(const manifest *world, world_point point) {
    return (world_point){CLAMP(point.x, 0, manifest_extent_x_m(world)), point.y,
                         CLAMP(point.z, 0, manifest_extent_z_m(world))};
}

double ground_height_m(const manifest *world, double x_m, double z_m) {
    world_point place = nearest_over_world(world, (world_point){x_m, 0, z_m});
    float height_m = baked_height_m(world, place.x, place.z);
    if (overlay.heights) {
        overlay.heights(&(sample_grid){place.x, place.z, .columns = 1, .rows = 1}, &height_m);
    }
    return height_m;
}

static double outside_m(const manifest *world, world_point point) {
    return glms_vec3_norm(point_minus(point, nearest_over_world(world, point)));
}

static double altitude_m(const manifest *world, world_point point) {
    return point.y - ground_height_m(world, point.x, point.z);
}

static bool heightfield_hit(const manifest *world, world_point origin, vec3s direction, world_point *hit) {
    double reach_m = outside_m(world, origin) + 2 * world_extent_m(world) + fabs(altitude_m(world, origin));
    double above_m = 0;
    double below_m = 0;
    for (;;) {
        *hit = point_plus(origin, glms_vec3_scale(direction, below_m));
        double gap_m = MAX(altitude_m(world, *hit), outside_m(world, *hit));
        if (gap_m <= 0) {
            break;
        }
        if (below_m > reach_m) {
            return false;
        }
        above_m = below_m;
        below_m += 0.25 * gap_m + 0.002 * below_m + 0.05;
    }
    while (below_m - above_m > 1e-3 + 1e-6 * below_m) {
        double middle_m = (above_m + below_m) / 2;
        *hit = point_plus(origin, glms_vec3_scale(direction, middle_m));
        *(altitude_m(world, *hit) > 0 ? &above_m : &below_m) = middle_m;
    }
    return true;
}

bool ground_hit(const manifest *world, world_point origin, vec3s direction, world_point *hit) {
    enum { CAVE_SIGHT_CELLS = 1024 }; // caves are not shown further off
    direction = glms_vec3_normalize(direction);
    const cave_ground *caves = caves_ground();
    if (caves) {
        float reach_m = CAVE_SIGHT_CELLS * caves->land->grid.cell_mm / 1000.0f;
        if (!cave_ray(caves, origin, (point_m){direction.x, direction.y, direction.z}, reach_m, hit)) {
            origin = point_plus(origin, glms_vec3_scale(direction, reach_m));
        } else if (outside_m(world, *hit) == 0) {
            return true;
        }
    }
    return heightfield_hit(world, origin, direction, hit);
}

float ground_clearance_m(const manifest *world, world_point point) {
    // A cliff beside the point may be nearer than the ground beneath it.
    enum { PROBES = 24 };
    double below_m = MAX(altitude_m(world, point), 0);
    double nearest_m = below_m;
    for (int i = 1; i <= PROBES; i++) {
        double radius_m = below_m * i * i / (PROBES * PROBES);
        world_point probe = {point.x + radius_m * cos(2.4 * i), point.y, point.z + radius_m * sin(2.4 * i)};
        nearest_m = fmin(nearest_m, hypot(radius_m, fmax(altitude_m(world, probe), 0)));
    }
    return nearest_m;
}
