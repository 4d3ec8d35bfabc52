// Plants as a pure function of a cell of ground. Nothing is stored: a viewer scatters the cells near its
// camera and an export those of its region, and both get the same plants. See docs/plants.md.
// Nothing here reads files, and it also builds as WASM. A call uses 400 KiB of stack at most.
#pragma once

#include "formats/plant_library.h"
#include "retexture/retexture.h"

// Small plants are seen only nearby, so they come in small cells.
typedef enum scatter_tier {
    TIER_COVER,  // grass, flowers and reeds
    TIER_SHRUBS, // bushes and rocks
    TIER_TREES,
    TIER_COUNT,
} scatter_tier;

static inline int scatter_cell_side_m(scatter_tier tier) {
    return tier == TIER_COVER ? 32 : tier == TIER_SHRUBS ? 128 : 256;
}

static inline scatter_tier scatter_tier_of(plant_kind kind) {
    return kind == PLANT_TREE                         ? TIER_TREES
           : kind == PLANT_BUSH || kind == PLANT_ROCK ? TIER_SHRUBS
                                                      : TIER_COVER;
}

// It starts x and z sides east and south of the world's origin, and holds the plants that stand in it.
typedef struct scatter_cell {
    scatter_tier tier;
    int x, z;
} scatter_cell;

// An edit changes the cells within this distance of it.
static inline int scatter_reach_m(scatter_tier tier) {
    return scatter_cell_side_m(tier) / 8;
}

// A vertex lies at position_m + scale * rotate(rotation, vertex).
typedef struct plant_instance {
    float position_m[3];
    float scale;
    int16_t rotation[4]; // a quaternion x, y, z, w, of 32767
    uint16_t model;
    uint16_t shelter; // how much of the daylight a cave keeps from it, of 255
    uint32_t random;  // 32 even bits of its own, for tints, phases and fades
} plant_instance;

typedef struct scatter_source {
    job *job;
    const plant_library *library;

    // Its land and painted layers are NULL for a world without edits. A cell reads tiles of a level that
    // suits its tier. The last four tiles of heights that it asks for must last until scatter_fill returns.
    ground_source ground;
    retexturer *retexturer; // of the same land, if there is one
    uint32_t thinning;      // leaves out the plants whose `random` is over UINT32_MAX less this
} scatter_source;

// The most plants that a cell of this tier can hold.
int scatter_capacity(const plant_library *library, scatter_tier tier);

// Whether there may be sculpting, paint or the plant brush within its reach.
bool scatter_is_edited(const scatter_source *source, scatter_cell cell);

// Returns how many plants it wrote, or -1 if the job has failed or a tile was not at hand.
int scatter_fill(const scatter_source *source, scatter_cell cell, plant_instance *plants);
