#include "materials/colour_height.h"

#include <math.h>

typedef enum cue { CUE_BRIGHTNESS, CUE_GREEN, CUE_YELLOW, CUE_CLUTTER, CUE_COUNT } cue;

// Keeps the noise in black from counting as colour.
#define DARKEST 0.02f

// A cue that varies by less than this is taken for noise, and fades out.
#define LEAST_DEVIATION 0.01f

// Fine detail that is much fainter than this is the picture's compression, and not its ground.
#define CLEAR_CLUTTER 0.02f

static float cue_at(const texture_set *set, const field *surroundings, cue cue, int i) {
    float red = set->colour[0].at[i];
    float green = set->colour[1].at[i];
    float blue = set->colour[2].at[i];
    switch (cue) {
    case CUE_GREEN:
        return (green - red) / (red + green + blue + 3 * DARKEST);
    case CUE_YELLOW:
        return (red + green - 2 * blue) / (red + green + blue + 3 * DARKEST);
    case CUE_CLUTTER:
        return fabsf(brightness_at(set, i) - surroundings->at[i]) / (surroundings->at[i] + DARKEST);
    default:
        return brightness_at(set, i);
    }
}

// A wide hollow must be deeper than a narrow one to be as dark. So a feature counts by about the root of its
// width, up to a quarter of the picture.
static bool favour_wide_features(job *job, float clarity, field *cue) {
    const struct {
        int parts_of_side;
        float weight;
    } blurs[] = {{256, clarity}, {64, 2}, {16, 2}};
    ON_EXIT(field_free) field blurred = {0};
    const field *source = cue;
    for (int i = 0; i < COUNT_OF(blurs); i++, source = &blurred) {
        if (!field_blur(job, source, cue->width / blurs[i].parts_of_side, &blurred)) {
            return false;
        }
        if (i == 0) {
            field_scale(cue, 0, clarity * clarity);
        }
        field_add(cue, &blurred, blurs[i].weight);
    }
    return true;
}

static bool read_cue(job *job, const texture_set *set, const field *surroundings, cue cue, field *values) {
    if (!field_create(job, values, set->colour->width, set->colour->height)) {
        return false;
    }
    for (int i = 0, count = field_count(values); i < count; i++) {
        values->at[i] = cue_at(set, surroundings, cue, i);
    }
    return true;
}

static bool weigh_cue(job *job, const texture_set *set, const field *surroundings, float clarity, cue cue,
                      field *values) {
    if (!read_cue(job, set, surroundings, cue, values) || !favour_wide_features(job, clarity, values)) {
        return false;
    }
    field_standardise(values, LEAST_DEVIATION);
    return true;
}

// Of two standardised fields.
static float correlation(const field *one, const field *other) {
    double sum = 0;
    for (int i = 0, count = field_count(one); i < count; i++) {
        sum += one->at[i] * other->at[i];
    }
    return (float)(sum / field_count(one));
}

bool height_from_colours(job *job, const texture_set *set, field *height) {
    ON_EXIT(field_free) field surroundings = {0};
    ON_EXIT(field_free) field brightness = {0};
    ON_EXIT(field_free) field values = {0};
    if (!read_cue(job, set, NULL, CUE_BRIGHTNESS, &surroundings) ||
        !field_blur(job, &surroundings, MAX(surroundings.width / 256, 1), &surroundings) ||
        !read_cue(job, set, &surroundings, CUE_CLUTTER, &values)) {
        return false;
    }
    float clarity = MIN(field_mean(&values) / CLEAR_CLUTTER, 1.0f);
    if (!weigh_cue(job, set, &surroundings, clarity, CUE_BRIGHTNESS, &brightness) ||
        !field_create(job, height, brightness.width, brightness.height)) {
        return false;
    }
    field_add(height, &brightness, 1);
    for (cue cue = CUE_GREEN; cue < CUE_COUNT && weigh_cue(job, set, &surroundings, clarity, cue, &values);
         cue++) {
        field_add(height, &values, correlation(&values, &brightness));
    }
    return job_ok(job);
}
