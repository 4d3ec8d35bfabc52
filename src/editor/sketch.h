// Lines and labels that lie over the picture: cursors, handles and people. They are projected here and
// drawn by web/editor/sketch.ts, which knows the styles, so moving them costs the GPU nothing.
#pragma once

#include "base/printer.h"
#include "render/views.h"

typedef struct sketch {
    printer *out;
    const scene *scene;
    int hue_deg; // of what is drawn next, or OWN_HUE
} sketch;

enum { OWN_HUE = -1 };

// Where a point shows, from (0, 0) at the picture's top left to (1, 1). False if it is behind the eye.
bool picture_place(const scene *scene, world_point point, vec2s *place);

void sketch_line(const sketch *sketch, const char *style, const world_point *points, int count);

// A mark at a point, which may show a length and a label.
void sketch_mark(const sketch *sketch, const char *style, world_point point, double size_m,
                 const char *label);

// A circle on the ground, and one in the level plane of its centre.
void sketch_ring(const sketch *sketch, const char *style, world_point centre, double radius_m);
void sketch_level_ring(const sketch *sketch, const char *style, world_point centre, double radius_m);
