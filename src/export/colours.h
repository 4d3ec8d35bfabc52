// A world's colour map. Terrain3D and glTF take it as gains on the albedo; the other targets get the picture.
#pragma once

#include "export/patch.h"

// Fills a patch's gains from its colours and weights. As in the viewer, the colour map gives way as far
// as edits have changed the layers from `baked_weights`.
void colours_find_gains(const manifest *manifest, const uint8_t *baked_weights, const ground_patch *patch);

// Multiplies an sRGB texel by the gains at an offset from the patch's first point, if it has gains.
void colours_apply_gains(const ground_patch *patch, int at, uint8_t *albedo);

// Writes colour_map.png over the region, if the world has one.
struct export_work;
bool colours_write_picture(const struct export_work *work);
