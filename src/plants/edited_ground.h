// What edits mean to a plant, at any point. Coarse chunks stand in where the fine ones are not kept.
#pragma once

#include "base/float3.h"
#include "plants/scatter.h"
#include "world/land.h"

// Whether a square may hold sculpting, paint or the plant brush.
bool edited_within(const land *land, double west_m, double north_m, double side_m);

// Above the baked ground.
float edited_height_m(const land *land, double x_m, double z_m);

typedef struct edited_surface {
    float brush;               // from -1, bare, to 1, dense
    float painted[MAX_LAYERS]; // the share of each of the bake's layers
} edited_surface;

// The bake's layer for each number that paint uses, or -1.
typedef struct painted_layers {
    int8_t of_number[UINT8_MAX + 1];
} painted_layers;

painted_layers painted_layers_of(const scatter_source *source);

edited_surface edited_surface_at(const land *land, const painted_layers *layers, double x_m, double z_m);

// How well a species does there, from its `cover` and `footing` in the habitat. Unedited, it is their
// product.
float edited_vigour(const plant_species *species, const edited_surface *surface, float cover, float footing);
