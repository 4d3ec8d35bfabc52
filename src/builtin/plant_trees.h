// Woody plants: real branches, with sprays of leaves on cards.
#pragma once

#include "builtin/plant_parts.h"

// A crown of leafy clumps in an ellipsoid, each reached by a branch from the nearest wood below it.
typedef struct crown_shape {
    float3 centre_m, radii_m;
    float trunk_m; // how high the first stem rises; 0 for a bush, which branches at the ground
    float trunk_radius_m;
    int clump_count, cards_a_clump;
    float clump_m, card_m;
    float droop;    // of the sprays: negative lifts them
    float flatness; // of the clumps: 0 is round
    float3 bark_tint, leaf_tint;
} crown_shape;

void grow_crown(sprout *sprout, const crown_shape *shape);

// One stem, with whorls of drooping boughs.
typedef struct spire_shape {
    float height_m, reach_m;
    float bare_share; // of the trunk, under the lowest bough
    float3 bark_tint, leaf_tint;
} spire_shape;

void grow_spire(sprout *sprout, const spire_shape *shape);
