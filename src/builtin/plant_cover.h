// What covers the ground: grass, flowers, reeds and rocks.
#pragma once

#include "builtin/plant_parts.h"

typedef struct tuft_shape {
    int blade_count, segments;
    float spread_m, length_m, width_m;
    float curl_turns;
    float3 foot_colour, tip_colour;
    float dry_share; // of the blades, which are straw
} tuft_shape;

void grow_tuft(sprout *sprout, const tuft_shape *shape);

// The quarters of the petals' picture, in reading order.
typedef enum bloom { BLOOM_DAISY, BLOOM_POPPY, BLOOM_BUTTERCUP, BLOOM_LUPIN } bloom;

typedef struct flower_shape {
    bloom bloom;
    int stem_count;
    float height_m, head_m;
} flower_shape;

void grow_flowers(sprout *sprout, const flower_shape *shape);
void grow_reeds(sprout *sprout);

// A boulder of these half sizes, broken along random planes.
void grow_rock(sprout *sprout, float3 radii_m);
