// Shows a land's heights and paint through client/overlay.h, and tells the plants and props of changes.
#pragma once

#include "client/part.h"
#include "retexture/source.h"

// Again after a new bake.
void edited_ground_begin(const manifest *world, const land *land, const layer_names *layers);

const ground_source *edited_ground_source(void);

// Says that a chunk may differ. Only the ground that does is drawn anew.
void edited_ground_changed(item_key key);

// Fetches what a brush there would need, so that its first dab need not wait.
void edited_ground_prepare(world_point centre, double radius_m);

// Lets the drainage catch up, a piece at a time. Returns activity bits.
int edited_ground_update(scene *scene, float elapsed_s);
