// Whole maps out of a bake. Each call spreads over the job's threads, and starts no stage.
// Free the results even after a failure.
#pragma once

#include "formats/texture.h"
#include "formats/world_folder.h"
#include "terrain/plane.h"

// A level as a GPU would sample it: a plane of RGBA texels for each of tile_maps.
// Heights, of level 0 only, are a plane of floats and a plane of bytes that mark the holes.
// The exact weights are a plane of bytes for each layer.
typedef struct level_maps {
    int x, y; // where the planes start in the level
    int count;
    plane maps[MAX_LAYERS];
} level_maps;

enum { MAP_HEIGHTS, MAP_HOLES };

bool world_read_level(job *job, const baked_world *world, tile_set set, int level, level_maps *maps);

// Only the tiles that `area` touches. It may reach past the level's edges.
bool world_read_part(job *job, const baked_world *world, tile_set set, int level, rect area,
                     level_maps *maps);

// Packed rows, in the level's coordinates. Past the edges the last values repeat.
void level_maps_read(const level_maps *maps, int map, rect area, void *values);
void level_maps_free(level_maps *maps);

// Where weights go: a byte plane a layer, which total exactly 255 at each texel.
typedef struct weight_planes {
    uint8_t *bytes;
    int layer_count;
    size_t stride, plane;
} weight_planes;

// An area of a level of the weights, out of their stored form. Safe on any thread.
void weights_read(const level_maps *maps, rect area, weight_planes to);

// Scales one texel's weights, of any total, and rounds them to `to.bytes[at]` in each plane.
void weights_round(const float *weights, weight_planes to, size_t at);

// For a world with a colour map: a level's gains (formats/colour_map.h), as a plane of RGBA texels.
bool world_read_colour_gains(job *job, const baked_world *world, int level, plane *gains);

typedef enum material_array { ARRAY_COLOUR, ARRAY_SURFACE } material_array;

// The shape of an array whose largest mip is the bake's `first_level`, with no data.
texture material_array_shape(const manifest *manifest, material_array array, int first_level);

// Both arrays, in BC7, with at least the mips of `side` and less.
bool world_read_arrays(job *job, const baked_world *world, int side, texture arrays[MATERIAL_MAPS]);
