#include "terrain/sea.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "terrain/distance.h"

#include <math.h>

enum { SIDE = 256 };

// A made-up sea bed falls by one in twenty at the shore, and levels off towards this depth.
static const float shelf_depth_m = 40.0f;
static const float shelf_half_depth_at_m = 800.0f;

typedef struct flooding {
    job *job;
    plane *heights;
    plane from_data_m;
    float sea_level_m;
} flooding;

bool sea_distance(job *job, const heightfield *ground, float sea_level_m, plane *distance_m) {
    return distance_to_level(job, "shore", ground, sea_level_m, SEA_FAR_M, distance_m);
}

// Where the ground around is deeper than the shelf, the smooth fill stays.
static bool sink_to_shelf(void *context, int index, int) {
    flooding *flood = context;
    rect area = tile_area(flood->heights->width, flood->heights->height, SIDE, index);
    int count = area.width * area.height;
    SCOPED float *heights = ALLOC(flood->job, float, 2 * count);
    if (!heights) {
        return false;
    }
    float *out_m = heights + count;
    plane_read(flood->heights, area, heights, area.width);
    plane_read(&flood->from_data_m, area, out_m, area.width);
    for (int i = 0; i < count; i++) {
        float shelf_m = flood->sea_level_m - shelf_depth_m * out_m[i] / (out_m[i] + shelf_half_depth_at_m);
        heights[i] = out_m[i] > 0.0f ? MIN(heights[i], shelf_m) : heights[i];
    }
    plane_write(flood->heights, area, heights, area.width);
    return true;
}

bool nodata_flood(job *job, heightfield *ground, float sea_level_m) {
    flooding flood = {job, &ground->metres, .sea_level_m = sea_level_m};
    int tiles = tile_count(ground->metres.width, ground->metres.height, SIDE);
    bool done = distance_to_level(job, "find nodata", ground, INFINITY, SEA_FAR_M, &flood.from_data_m) &&
                nodata_fill(job, ground) && job_stage(job, "sea bed", tiles) &&
                ranks_for(job, tiles, sink_to_shelf, &flood);
    plane_free(&flood.from_data_m);
    return done;
}
