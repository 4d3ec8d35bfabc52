// A material on its way from files to a packed layer.
#pragma once

#include "materials/field.h"
#include "materials/materials.h"

enum { SET_CHANNELS = 8 };

// A map that the set lacks has no pixels. The others are square and of one size.
typedef struct texture_set {
    union {
        struct {
            field colour[3]; // sRGB, 0 to 1
            field height;
            field normal[2]; // X right and Y up the picture, -1 to 1
            field roughness, occlusion;
        };
        field channels[SET_CHANNELS]; // in the order that they are packed
    };
    char report[sizeof(material){0}.report];
} texture_set;

void texture_set_free(texture_set *set);

// Adds a clause to the report.
void texture_set_report(texture_set *set, const char *format, ...) PRINTF_LIKE(2);

// Of sRGB values, which is near enough to lightness.
static inline float brightness_at(const texture_set *set, int index) {
    return 0.3f * set->colour[0].at[index] + 0.59f * set->colour[1].at[index] +
           0.11f * set->colour[2].at[index];
}
