#include "render/ground_levels.h"

#include "render/views.h"

// Ranges, in patches of their level. With fewer, a level would start to slide before the finer
// one had finished.
#define NEAREST_RANGE 6.0f
// At this pixel angle, ranges ramp up over RAMP_LEVELS, and triangles are 4 to 8 pixels wide.
#define FULL_DETAIL_ANGLE 1e-3f
#define RAMP_LEVELS 3.0f

ground_level_uniforms ground_levels_for(const scene *scene) {
    const pyramid_shape *shape = &atlas_cache(PYRAMID_GROUND)->shape;
    float spared = log2f(camera_pixel_angle(scene) / FULL_DETAIL_ANGLE) / RANGE_RAMP;
    float ramp_levels = roundf(CLAMP(RAMP_LEVELS - spared, 1, RAMP_LEVELS));
    return (ground_level_uniforms){
        .first_range_m = NEAREST_RANGE * PATCH_CELLS * MAX(shape->texel_x_m, shape->texel_z_m),
        .ramp_start = MAX(shape->baked_level - ramp_levels, 0),
        .ramp_levels = ramp_levels,
        .clearance_m = scene->clearance_m,
    };
}

float ground_range_m(const ground_level_uniforms *levels, int level) {
    return levels->first_range_m *
           exp2f(level + RANGE_RAMP * CLAMP(level - levels->ramp_start, 0, levels->ramp_levels));
}

float ground_distance_m(const scene *scene, map_area area) {
    world_point eye = scene->eye;
    world_point nearest = {CLAMP(eye.x, area.west_m, area.east_m), eye.y - scene->clearance_m,
                           CLAMP(eye.z, area.north_m, area.south_m)};
    return glms_vec3_norm(point_minus(nearest, eye));
}
