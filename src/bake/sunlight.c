#include "bake/sunlight.h"

#include "base/memory.h"

#include <math.h>

// Gentler ground is drawn steeper, up to a point.
#define WANTED_MEAN_RISE 0.5
#define MAX_EXAGGERATION 5.0

light_params sunlight_over(const manifest *manifest, int side) {
    float sea_level_m =
        manifest->masks.has_sea ? (float)manifest->masks.sea_level_m : manifest->lowest_m - 1e6f;
    return (light_params){.stride = side,
                          .plane = side * side,
                          .sea_level_m = sea_level_m,
                          .sea_depth_m = CLAMP(sea_level_m - manifest->lowest_m, 2.0f, 40.0f)};
}

static float choose_exaggeration(sun_map map, const light_params *light) {
    enum { ROW_STEP = 8 };
    int width = map.size.width;
    double rise_m = 0;
    double run_m = 0;
    for (int y = 1; y < map.size.height; y += ROW_STEP) {
        for (const float *at = map.values + y * width + 1; at < map.values + (y + 1) * width; at++) {
            rise_m += fabsf(at[0] - at[-1]) + fabsf(at[0] - at[-width]);
            run_m += at[0] > light->sea_level_m ? map.pixel_m : 0;
        }
    }
    return (float)CLAMP(WANTED_MEAN_RISE * run_m / fmax(rise_m, 1e-9), 1.0, MAX_EXAGGERATION);
}

// The sun shines along the diagonal, so the top of the shadow falls by a fixed step from pixel to pixel.
static bool cast_shadows(job *job, sun_map map, const light_params *light) {
    int width = map.size.width;
    int height = map.size.height;
    float fall_m = (float)(map.pixel_m * M_SQRT2) * SUN_UP / SUN_LEVEL / light->exaggeration;
    SCOPED float *tops_m = ALLOC(job, float, width + height);
    if (!tops_m) {
        return false;
    }
    for (int i = 0; i < width + height; i++) {
        tops_m[i] = -INFINITY;
    }
    for (int y = 0; y < height; y++) {
        float *row = map.values + y * width;
        float *top_m = tops_m + height - y;
        for (int x = 0; x < width; x++) {
            top_m[x] = MAX(top_m[x] - fall_m, row[x]);
            row[x] = MAX(1 - (top_m[x] - row[x]) / (1.5f * fall_m), 0.0f);
        }
    }
    return true;
}

bool sunlight_cast(job *job, sun_map map, light_params *light) {
    for (int i = 0; i < map.size.width * map.size.height; i++) {
        map.values[i] = MAX(map.values[i], light->sea_level_m);
    }
    light->exaggeration = choose_exaggeration(map, light);
    return cast_shadows(job, map, light);
}
