// Each layer's material as pictures, with its channels where an engine wants them.
#pragma once

#include "export/targets.h"

typedef enum layer_channel {
    CHANNEL_RED, // sRGB, with the layer's tint; all the others are linear
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_HEIGHT, // with its mean at a half, so that a height blend favours no layer
    CHANNEL_NORMAL_X,
    CHANNEL_NORMAL_UP,   // OpenGL's Y
    CHANNEL_NORMAL_DOWN, // DirectX's Y
    CHANNEL_NORMAL_Z,
    CHANNEL_ROUGHNESS,
    CHANNEL_SMOOTHNESS,
    CHANNEL_OCCLUSION,
    CHANNEL_ZERO,
    LAYER_CHANNELS,
} layer_channel;

typedef struct layer_packing {
    const char *name; // ends the file's name, and is its key in the layer's description
    int channel_count;
    layer_channel channels[4];
} layer_packing;

// One picture. Free it even after a failure. Safe on any thread.
bool layer_map_make(job *job, const baked_world *world, int layer, const layer_packing *packing,
                    image *picture);

// Writes layers/LAYER_NAME.png for every layer and packing, all of one size.
bool layer_maps_write(const export_work *work, const layer_packing *packings, int packing_count);
