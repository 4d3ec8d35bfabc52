// What generated plants are made of: tubes, cards and blades, shaped by seeded chance.
#pragma once

#include "formats/mesh.h"

typedef struct chance {
    uint32_t seed;
    int drawn;
} chance;

// Draw once an expression: C leaves their order open, and compilers differ.
float chance_between(chance *chance, float low, float high);
float3 chance_direction(chance *chance);

// A level direction, this many turns from east towards south.
float3 heading(float turns);

// From one turn of a spiral to the next, so that nothing lies right over anything else.
#define GOLDEN_TURNS 0.381966f

// A model that is being made. Its woody or green parts are material 0, and its leaves or petals 1.
typedef struct sprout {
    job *job;
    mesh *mesh;
    chance chance;
} sprout;

enum { STEM_MATERIAL, LEAF_MATERIAL };

// Between two pairs of consecutive vertices.
void add_quad(sprout *sprout, uint32_t lower, uint32_t upper);

typedef struct tube_ring {
    float3 centre_m, colour;
    float radius_m;
} tube_ring;

void add_tube(sprout *sprout, const tube_ring *rings, int count, int sides);

// A picture that stands on `foot_m`. `shade` gives each corner its normal and colour.
typedef struct card {
    float3 foot_m, along_m, across_m;
    float2 first_uv;
    float uv_size;
} card;

typedef void vertex_shader(const void *context, mesh_vertex *vertex);

void add_card(sprout *sprout, card card, vertex_shader *shade, const void *context);

// A tapering ribbon that rises from its foot and curls over.
typedef struct blade {
    float3 foot_m, outward; // the way that it curls
    float length_m, width_m;
    float tilt_turns, curl_turns; // from upright at its foot, and further by its tip
    int segments;
    float3 foot_colour, tip_colour;
} blade;

// Returns its tip.
float3 add_blade(sprout *sprout, blade blade);
