#include "materials/derive.h"

#include "materials/normals.h"

static const float USUAL_ROUGHNESS = 0.8f;

// Blurs, each four times as wide as the last.
enum { SCALES = 4 };

static int scale_radius(int scale, int size) {
    return (size << (2 * scale)) / 1024;
}

// How likely each texel is to stand proud, with a deviation near 1. Hollows are dark, and they are
// also richer in colour: light bounces in them, and soil and damp gather there, while tops wear pale.
static bool exposure_of(job *job, const texture_set *set, field *exposure) {
    int size = set->colour->width;
    ON_EXIT(field_free) field saturation = {0};
    if (!field_create(job, exposure, size, size) || !field_create(job, &saturation, size, size)) {
        return false;
    }
    for (int i = 0; i < size * size; i++) {
        float red = set->colour[0].at[i];
        float green = set->colour[1].at[i];
        float blue = set->colour[2].at[i];
        float high = MAX(MAX(red, green), blue);
        exposure->at[i] = brightness_at(set, i);
        saturation.at[i] = (high - MIN(MIN(red, green), blue)) / MAX(high, 0.05f);
    }
    field_standardise(exposure, 0.005f);
    field_standardise(&saturation, 0.03f);
    field_add(exposure, &saturation, -0.5f);
    return true;
}

// A picture has as much contrast in its grain as in its forms, but real ground is far higher in
// its forms. So the broader scales count for more.
static bool height_from_exposure(job *job, const field *exposure, field *height) {
    static const float weights[SCALES] = {1, 3, 4, -2};
    int size = exposure->width;
    ON_EXIT(field_free) field blurred = {0};
    if (!field_create(job, height, size, size)) {
        return false;
    }
    for (int scale = 0; scale < SCALES; scale++) {
        if (!field_blur(job, exposure, scale_radius(scale, size), &blurred)) {
            return false;
        }
        field_add(height, &blurred, weights[scale]);
    }
    return true;
}

// The further a texel lies below its surroundings, for their width, the less sky it sees.
static bool occlusion_from_height(job *job, const field *height, float depth, field *occlusion) {
    int size = height->width;
    ON_EXIT(field_free) field around = {0};
    if (!field_create(job, occlusion, size, size)) {
        return false;
    }
    for (int scale = 0; scale < SCALES - 1; scale++) {
        int radius = MAX(2 * scale_radius(scale, size), 1);
        if (!field_blur(job, height, radius, &around)) {
            return false;
        }
        float steepness = depth / (float)radius;
        for (int i = 0; i < size * size; i++) {
            occlusion->at[i] += MAX(around.at[i] - height->at[i], 0.0f) * steepness;
        }
    }
    for (int i = 0; i < size * size; i++) {
        occlusion->at[i] = 1 / (1 + occlusion->at[i]);
    }
    return true;
}

// Nearly every set lacks occlusion, so that goes without saying.
static void report_missing(texture_set *set) {
    if (!set->height.at) {
        texture_set_report(set, "derived height from the %s", set->normal->at ? "normals" : "colours");
    }
    if (!set->normal->at) {
        texture_set_report(set, "derived normals");
    }
    if (!set->roughness.at) {
        texture_set_report(set, "derived roughness");
    }
}

static bool derive_from_colours(job *job, texture_set *set) {
    ON_EXIT(field_free) field exposure = {0};
    if (set->height.at && set->roughness.at) {
        return true;
    }
    if (!exposure_of(job, set, &exposure) ||
        (!set->height.at && !height_from_exposure(job, &exposure, &set->height))) {
        return false;
    }
    if (!set->roughness.at) {
        // What stands proud is worn a little smoother.
        const float wear = 0.04f;
        field_scale(&exposure, USUAL_ROUGHNESS / wear, -wear);
        field_move(&exposure, &set->roughness);
    }
    return true;
}

// Stretches the height to span 0 to 1, and returns its range before. A flat one says nothing.
static float stretch_height(texture_set *set) {
    float range = set->height.at ? field_stretch(&set->height) : 0;
    if (range < 1e-5f) {
        field_free(&set->height);
    }
    return range;
}

bool derive_missing_maps(job *job, texture_set *set, float height_texels) {
    float depth = stretch_height(set) * height_texels;
    bool had_height = set->height.at;
    if (set->normal->at) {
        normals_check_convention(set);
        normals_level(set);
    }
    report_missing(set);
    if (!had_height && set->normal->at && normals_integrate(job, set->normal, &set->height)) {
        stretch_height(set);
    }
    if (!job_ok(job) || !derive_from_colours(job, set)) {
        return false;
    }
    if (!had_height && field_stretch(&set->height) < 1e-3f) {
        field_scale(&set->height, 0, 0);
    }

    depth = depth > 0 ? depth : normals_likely_depth(set);
    if (!set->normal->at) {
        // Height files often have only 8 bits, whose steps would show as contour lines.
        ON_EXIT(field_free) field smooth = {0};
        bool stepped = had_height && height_texels == 0;
        if ((stepped && !field_blur(job, &set->height, set->height.width / 512, &smooth)) ||
            !normals_from_height(job, stepped ? &smooth : &set->height, depth, set->normal)) {
            return false;
        }
        normals_level(set);
    }
    return set->occlusion.at || occlusion_from_height(job, &set->height, depth, &set->occlusion);
}
