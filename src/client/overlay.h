// Changes on top of the bake, such as edits. Every tile passes through the overlay on its way to
// the GPU, and so does every height that the camera or a tool asks for.
#pragma once

#include "render/scene.h"

// Point (column, row) lies at (x_m + column * step_x_m, z_m + row * step_z_m). Values are in packed rows.
typedef struct sample_grid {
    double x_m, z_m, step_x_m, step_z_m;
    int columns, rows;
} sample_grid;

// Any function may be NULL.
typedef struct ground_overlay {
    // Changes baked heights in place. A point must get the same height on every grid that has it.
    void (*heights)(const sample_grid *grid, float *heights_m);

    // Whether the layers differ from the bake's anywhere in an area. There the cover gains levels
    // finer than the bake's, and pages are composed instead of fetched.
    bool (*repaints)(map_area area);
    // Changes baked weights in place: RGBA maps one after another, with layer i in channel i % 4
    // of map i / 4. A texel's weights should total about 255.
    void (*weights)(const sample_grid *grid, uint8_t *maps);
} ground_overlay;

// The one that is in use. Fill it in when a world starts.
extern ground_overlay overlay;

// Says that the overlay has changed in an area. The next frame shows it.
void overlay_changed(map_area area);
