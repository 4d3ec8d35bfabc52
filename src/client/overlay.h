// Changes on top of the bake, such as edits. Every tile passes through the overlay on its way to
// the GPU, and so does every height that the camera or a tool asks for.
#pragma once

#include "render/scene.h"
#include "retexture/retexture.h"

// Any function may be NULL.
typedef struct ground_overlay {
    // Changes baked heights in place. A point must get the same height on every grid that has it.
    void (*heights)(const sample_grid *grid, float *heights_m);

    // Whether the layers differ from the bake's anywhere in an area. There the cover gains levels
    // finer than the bake's, and pages are composed instead of fetched.
    bool (*repaints)(map_area area);
    // Changes baked weights in place. False while something that it needs is on its way.
    bool (*weights)(const sample_grid *grid, const weight_layout *weights);
} ground_overlay;

// The one that is in use. Fill it in when a world starts.
extern ground_overlay overlay;

// Says that the overlay has changed in an area. The next frame shows it.
void overlay_changed(map_area area);

// Says that only the weights have, on texels up to this size. That shows as frames can afford it.
void overlay_repainted(map_area area, double coarsest_texel_m);
