#include "builtin/plant_parts.h"

#include "kernels/maths.h"
#include "kernels/noise.h"

#include <math.h>

// Metres of a branch to one repeat of its bark.
#define BARK_REPEAT_M 1.6f

float chance_between(chance *chance, float low, float high) {
    return low + (high - low) * LANE(hash_unit(hash_cell(chance->drawn++, 0, chance->seed)), 0);
}

float3 heading(float turns) {
    return (float3){LANE(cos_turns_f(turns), 0), 0.0f, LANE(sin_turns_f(turns), 0)};
}

float3 chance_direction(chance *chance) {
    float rise = chance_between(chance, -1.0f, 1.0f);
    return heading(chance_between(chance, 0.0f, 1.0f)) * sqrtf(1.0f - rise * rise) + UP * rise;
}

void add_quad(sprout *sprout, uint32_t lower, uint32_t upper) {
    mesh_add_triangle(sprout->job, sprout->mesh, lower, lower + 1, upper + 1);
    mesh_add_triangle(sprout->job, sprout->mesh, lower, upper + 1, upper);
}

void add_tube(sprout *sprout, const tube_ring *rings, int count, int sides) {
    float3 side = {0.8f, 0.1f, 0.6f};
    float along = 0.0f;
    for (int ring = 0; ring < count; ring++) {
        float3 forward = unit3(rings[MIN(ring + 1, count - 1)].centre_m - rings[MAX(ring - 1, 0)].centre_m);
        side = unit3(side - forward * dot3(side, forward));
        along += length3(rings[ring].centre_m - rings[MAX(ring - 1, 0)].centre_m) / BARK_REPEAT_M;
        for (int i = 0; i <= sides; i++) {
            float3 around = heading((float)(i % sides) / (float)sides);
            float3 normal = side * around[X] + cross3(forward, side) * around[Z];
            uint32_t index =
                mesh_add_vertex(sprout->job, sprout->mesh,
                                (mesh_vertex){rings[ring].centre_m + normal * rings[ring].radius_m,
                                              normal,
                                              rings[ring].colour,
                                              {(float)i / (float)sides, -along},
                                              STEM_MATERIAL});
            if (ring > 0 && i > 0) {
                add_quad(sprout, index - (uint32_t)sides - 2, index - 1);
            }
        }
    }
}

void add_card(sprout *sprout, card card, vertex_shader *shade, const void *context) {
    uint32_t first = (uint32_t)sprout->mesh->vertex_count;
    for (int corner = 0; corner < 4; corner++) {
        float right = (float)(corner & 1);
        float up = (float)(corner >> 1);
        mesh_vertex vertex = {card.foot_m + card.across_m * (right - 0.5f) + card.along_m * up,
                              .uv = card.first_uv + (float2){right, 1.0f - up} * card.uv_size,
                              .material = LEAF_MATERIAL};
        shade(context, &vertex);
        mesh_add_vertex(sprout->job, sprout->mesh, vertex);
    }
    add_quad(sprout, first, first + 2);
}

float3 add_blade(sprout *sprout, blade blade) {
    float3 twist = heading(chance_between(&sprout->chance, 0.0f, 1.0f)) * 0.6f;
    float3 across = unit3(cross3(UP, blade.outward) + twist);
    float3 at_m = blade.foot_m - UP * 0.03f;
    for (int joint = 0; joint <= blade.segments; joint++) {
        float share = (float)joint / (float)blade.segments;
        float3 bend = heading(blade.tilt_turns + blade.curl_turns * share);
        // Lit more like the ground than like a wall, as a sward is.
        mesh_vertex vertex = {.normal = unit3(UP + blade.outward * 0.5f),
                              .colour = mix3(blade.foot_colour, blade.tip_colour, share),
                              .material = STEM_MATERIAL};
        float3 half_m = across * (0.5f * blade.width_m * (1.0f - share * share * share));
        vertex.position_m = at_m - half_m;
        uint32_t left = mesh_add_vertex(sprout->job, sprout->mesh, vertex);
        if (joint == blade.segments) {
            mesh_add_triangle(sprout->job, sprout->mesh, left - 2, left - 1, left);
            break;
        }
        vertex.position_m = at_m + half_m;
        mesh_add_vertex(sprout->job, sprout->mesh, vertex);
        if (joint > 0) {
            add_quad(sprout, left - 2, left);
        }
        at_m += (UP * bend[X] + blade.outward * bend[Z]) * (blade.length_m / (float)blade.segments);
    }
    return at_m;
}
