#include "materials/derive.h"

#include "materials/normals.h"

#include <math.h>

static const float USUAL_ROUGHNESS = 0.8f;

// Blurs, each four times as wide as the last.
enum { SCALES = 4 };

static int scale_radius(int scale, int size) {
    return (size << (2 * scale)) / 1024;
}

// What a colour picture tells of its height. Each has a mean of 0 and a deviation of at most 1.
typedef enum cue {
    CUE_BRIGHTNESS, // hollows are dark
    CUE_EARTHINESS, // brown soil lies below both grey stones and green plants
    CUE_CLUTTER,    // debris and cracks gather low, while what stands proud wears smooth
    CUE_COUNT
} cue;

typedef struct cues {
    field at[CUE_COUNT];
} cues;

static void cues_free(cues *cues) {
    for (cue cue = 0; cue < CUE_COUNT; cue++) {
        field_free(&cues->at[cue]);
    }
}

static bool read_cues(job *job, const texture_set *set, cues *cues) {
    int size = set->colour->width;
    field *brightness = &cues->at[CUE_BRIGHTNESS];
    field *earthiness = &cues->at[CUE_EARTHINESS];
    field *clutter = &cues->at[CUE_CLUTTER];
    if (!field_create(job, brightness, size, size) || !field_create(job, earthiness, size, size)) {
        return false;
    }
    for (int i = 0; i < size * size; i++) {
        float red = set->colour[0].at[i];
        float green = set->colour[1].at[i];
        float blue = set->colour[2].at[i];
        brightness->at[i] = brightness_at(set, i);
        earthiness->at[i] = (red - blue - 2 * MAX(green - 0.9f * red, 0.0f)) / MAX(MAX(red, green), 0.05f);
    }
    if (!field_blur(job, brightness, scale_radius(1, size), clutter)) {
        return false;
    }
    for (int i = 0; i < size * size; i++) {
        clutter->at[i] = fabsf(brightness->at[i] - clutter->at[i]);
    }
    field_standardise(brightness, 0.005f);
    field_standardise(earthiness, 0.03f);
    field_standardise(clutter, 0.002f);
    return true;
}

// The weights are fitted to scanned sets; bench/materials.py scores them. Earthiness sums to zero,
// as a wide patch of soil lies no lower than a wide patch of anything else.
static bool height_from_cues(job *job, const cues *cues, field *height) {
    static const float weights[CUE_COUNT][SCALES] = {[CUE_BRIGHTNESS] = {1, 0.4f, 0.4f, 1.5f},
                                                     [CUE_EARTHINESS] = {-0.4f, -0.9f, 0.5f, 0.8f},
                                                     [CUE_CLUTTER] = {0, 0, -1.8f, 0}};
    int size = cues->at->width;
    ON_EXIT(field_free) field layer = {0};
    if (!field_create(job, height, size, size)) {
        return false;
    }
    for (int scale = 0; scale < SCALES && field_create(job, &layer, size, size); scale++) {
        for (cue cue = 0; cue < CUE_COUNT; cue++) {
            field_add(&layer, &cues->at[cue], weights[cue][scale]);
        }
        if (field_blur(job, &layer, scale_radius(scale, size), &layer)) {
            field_add(height, &layer, 1);
        }
    }
    return job_ok(job);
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
    ON_EXIT(cues_free) cues cues = {0};
    if (set->height.at && set->roughness.at) {
        return true;
    }
    if (!read_cues(job, set, &cues) || (!set->height.at && !height_from_cues(job, &cues, &set->height))) {
        return false;
    }
    if (!set->roughness.at) {
        // Pale, worn parts are a little smoother, and soil a little rougher.
        const float variation = 0.03f;
        field_move(&cues.at[CUE_EARTHINESS], &set->roughness);
        field_add(&set->roughness, &cues.at[CUE_BRIGHTNESS], -1);
        field_scale(&set->roughness, -USUAL_ROUGHNESS / variation, variation);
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
