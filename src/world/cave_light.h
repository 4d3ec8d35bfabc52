// How much daylight reaches the air in a cave. It spreads from the nodes that have only sky above them,
// round corners but never through rock, and fades with the way it has come: sooner where that is narrow.
// It is gone within a chunk's width, so every site that holds a node gives it the same light.
#pragma once

#include "world/cave_site.h"

enum { SITE_NODES = SITE_SIDE * SITE_SIDE * SITE_SIDE };

typedef struct cave_light {
    uint8_t left[SITE_NODES];  // of the light's range, at each covered node
    uint8_t tolls[SITE_NODES]; // what a cell's way into each takes of it; 0 until that is known
    bool is_queued[SITE_NODES];
    int32_t queue[SITE_NODES];
    int first, count;
} cave_light;

void cave_light_spread(cave_light *light, const cave_site *site);

// From 0 to 1, for a node in the air of the middle chunk or on its far faces.
float cave_light_at(const cave_light *light, const cave_site *site, int x, int y, int z);
