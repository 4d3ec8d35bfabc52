#include "materials/derive.h"

#include "materials/colour_height.h"
#include "materials/normals.h"

static const float USUAL_ROUGHNESS = 0.8f;

// Blurs, each four times as wide as the last.
enum { SCALES = 3 };

static int scale_radius(int scale, int size) {
    return (size << (2 * scale)) / 1024;
}

// The further a texel lies below its surroundings, for their width, the less sky it sees.
static bool occlusion_from_height(job *job, const field *height, float depth, field *occlusion) {
    int size = height->width;
    ON_EXIT(field_free) field around = {0};
    if (!field_create(job, occlusion, size, size)) {
        return false;
    }
    for (int scale = 0; scale < SCALES; scale++) {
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

// Pale, worn parts are a little smoother, and dark ones a little rougher.
static bool roughness_from_colours(job *job, texture_set *set) {
    const float variation = 0.04f;
    field *roughness = &set->roughness;
    if (!field_create(job, roughness, set->colour->width, set->colour->height)) {
        return false;
    }
    for (int i = 0, count = field_count(roughness); i < count; i++) {
        roughness->at[i] = brightness_at(set, i);
    }
    field_standardise(roughness, 0.005f);
    field_scale(roughness, USUAL_ROUGHNESS / variation, -variation);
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
    if (!job_ok(job) || (!set->height.at && !height_from_colours(job, set, &set->height)) ||
        (!set->roughness.at && !roughness_from_colours(job, set))) {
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
