// A tiling square of ground, and the small things that can be laid on it. Positions, lengths and
// heights are shares of its side. What is higher hides what is lower.
#pragma once

#include "base/basics.h"

typedef struct canvas {
    int size;         // a power of two, at least 16
    float *colour[3]; // sRGB
    float *height, *roughness;
} canvas;

typedef struct canvas_point {
    float x, y;
} canvas_point;

typedef struct canvas_colour {
    float channel[3];
} canvas_colour;

float canvas_height_at(const canvas *canvas, canvas_point point);
canvas_colour canvas_colour_at(const canvas *canvas, canvas_point point);

// A blade, leaf, needle or twig, along a parabola.
typedef struct canvas_strand {
    canvas_point root;
    canvas_point reach; // from the root to the tip, were it straight
    float bend;         // sideways, as a share of the reach
    float widths[3];    // at the root, the middle and the tip
    float root_height, rise;
    canvas_colour root_colour, tip_colour;
    float roughness;
} canvas_strand;

void canvas_draw_strand(const canvas *canvas, const canvas_strand *strand);

enum { STONE_FACES = 7 };

// Half an ellipsoid with flat faces knocked off it.
typedef struct canvas_stone {
    canvas_point centre;
    canvas_point axis; // the longer radius
    float narrowness;  // the shorter radius, as a share of that
    float base_height, rise;
    canvas_point faces[STONE_FACES]; // each falls to the base 1/|face| radii from the centre
    canvas_colour colour;
    float roughness;
} canvas_stone;

void canvas_draw_stone(const canvas *canvas, const canvas_stone *stone);
