// Pictures and textures of maps that are kept in planes, and so may be larger than memory.
#pragma once

#include "export/targets.h"

// Copies one plane of a patch into each byte of an area's elements; NULL leaves zeros. Safe on any thread.
bool plane_take_patch(job *job, plane *map, const ground_patch *patch, const uint8_t *const *channels);

// A grey or RGB picture of one or three of the elements' bytes. Safe on any thread.
bool plane_write_png(const export_work *work, const char *name, const plane *map, int first_channel,
                     int channel_count);

// Some rows of one mip. Each map's RGBA texels follow the last's, and so do its blocks.
typedef struct texture_band {
    grid_size size;
    const uint8_t *texels;
    size_t map_stride;
    uint8_t *blocks;
} texture_band;

typedef struct plane_textures {
    plane *maps; // RGBA, all of one size
    int count;
    const path *stems;
    knoll_texture_format format;
    // NULL encodes each map by itself. It runs on any thread, and may use room for one more map's blocks.
    bool (*encode)(const export_work *work, const texture_band *band);
} plane_textures;

// Writes each map as a linear texture with full mips, in the export's container, and starts a stage of that
// name. The maps are used up, but must still be freed.
bool planes_write_textures(const export_work *work, const char *stage, const plane_textures *textures);

// Where to write a texture.
path export_texture_path(const export_work *work, const char *stem);
