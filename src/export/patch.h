// The ground at a rectangle of points of some grid.
#pragma once

#include "formats/image.h"
#include "formats/world_maps.h"

// Point (x, y) lies at (west_m + x * step_x_m, north_m + y * step_z_m) in world space.
typedef struct point_grid {
    double west_m, north_m, step_x_m, step_z_m;
} point_grid;

static inline double grid_x_m(point_grid grid, double x) {
    return grid.west_m + x * grid.step_x_m;
}

static inline double grid_z_m(point_grid grid, double y) {
    return grid.north_m + y * grid.step_z_m;
}

typedef enum ground_part {
    GROUND_HEIGHTS = 1,
    GROUND_HOLES = 2,
    GROUND_WEIGHTS = 4,
    GROUND_MASKS = 8,
    GROUND_COLOURS = 16,  // this and the next are left out in a world without a colour map
    GROUND_GAINS = 32,    // with the colours and weights that they are made from
    GROUND_AS_BAKED = 64, // not a part: leaves out sculpting and paint
    GROUND_SURFACE = GROUND_HEIGHTS | GROUND_HOLES | GROUND_WEIGHTS,
} ground_part;

// The four channels of manifest_packing, and then occlusion.
enum { PACKED_MASKS = 4, PATCH_MASKS = 5 };

enum { PATCH_COLOURS = 3 };

// Why the terrain has no ground at a point. A height tile marks voids with the same value.
enum { HOLE_VOID = 1, HOLE_CAVE = 2 };

// Each pointer is to the area's first point, or NULL for a part that was not wanted.
typedef struct ground_patch {
    point_grid grid;
    rect area;
    int stride, plane; // points from row to row, and from one layer or mask to the next
    int layer_count;
    float *heights_m;
    uint8_t *holes;   // HOLE_ bits
    uint8_t *weights; // in the manifest's order; they total 255
    uint8_t *masks;
    uint8_t *colours, *gains; // see formats/colour_map.h
} ground_patch;

// All zeros, of the ground_parts that are set in `parts`. Free it even after a failure.
bool patch_create(job *job, point_grid grid, rect area, int parts, int layer_count, ground_patch *patch);
void patch_free(ground_patch *patch);

// A view of some of a patch. The points around it can still be reached, as its apron.
ground_patch patch_part(const ground_patch *patch, rect area);

static inline weight_planes patch_weights(const ground_patch *patch) {
    return (weight_planes){patch->weights, patch->layer_count, patch->stride, patch->plane};
}

// The layer with most weight at an offset from the first point.
int patch_strongest(const ground_patch *patch, int at);

// Between the value at `at` and its east, south and south-east neighbours. For floats or bytes.
#define BILINEAR(at, stride, east, south) \
    mix(mix((at)[0], (at)[1], east), mix((at)[stride], (at)[(stride) + 1], east), south)

static inline float mix(float from, float to, float share) {
    return from + (to - from) * share;
}

// Copies one plane of a patch into a channel of a picture that covers `covered` of the same grid.
void patch_copy_bytes(const ground_patch *patch, const uint8_t *plane, rect covered, const image *picture,
                      int channel);

// Likewise makes a grey picture `in_holes` there, and its opposite elsewhere. True if there was a hole.
bool patch_paint_holes(const ground_patch *patch, rect covered, const image *picture, uint8_t in_holes);
