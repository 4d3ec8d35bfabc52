#include "builtin/plant_cover.h"

#include "kernels/noise.h"

#include <math.h>

static const float3 straw = {0.36f, 0.3f, 0.11f};
static const float3 stem_foot = {0.03f, 0.065f, 0.012f};
static const float3 stem_tip = {0.11f, 0.2f, 0.035f};

// The `number`-th of `count` points that fill a disc of radius 1 evenly.
static float3 spiral_point(chance *chance, int number, int count) {
    return heading(GOLDEN_TURNS * (float)number + chance_between(chance, 0.0f, 0.15f)) *
           sqrtf(((float)number + 0.5f) / (float)count);
}

void grow_tuft(sprout *sprout, const tuft_shape *shape) {
    chance *chance = &sprout->chance;
    for (int i = 0; i < shape->blade_count; i++) {
        float3 place = heading(chance_between(chance, 0.0f, 1.0f)) *
                       sqrtf(((float)i + 0.5f) / (float)shape->blade_count);
        bool is_dry = chance_between(chance, 0.0f, 1.0f) < shape->dry_share;
        float3 tip = mix3(shape->tip_colour, straw, is_dry ? 0.85f : chance_between(chance, 0.0f, 0.15f));
        float3 stray = heading(chance_between(chance, 0.0f, 1.0f));
        float length_m = shape->length_m * chance_between(chance, 0.5f, 1.1f);
        float width_m = shape->width_m * chance_between(chance, 0.7f, 1.25f);
        float tilt_turns = chance_between(chance, 0.0f, 0.05f);
        add_blade(sprout, (blade){.foot_m = place * shape->spread_m,
                                  .outward = unit3(place + 0.7f * stray),
                                  .length_m = length_m * (1.1f - 0.25f * length3(place)),
                                  .width_m = width_m,
                                  .tilt_turns = tilt_turns,
                                  .curl_turns = shape->curl_turns * chance_between(chance, 0.25f, 1.4f),
                                  .segments = shape->segments,
                                  .foot_colour = shape->foot_colour,
                                  .tip_colour = tip * chance_between(chance, 0.75f, 1.15f)});
    }
}

static void shade_petals(const void *context, mesh_vertex *vertex) {
    vertex->normal = unit3(UP + *(const float3 *)context);
    vertex->colour = WHITE;
}

static void add_head(sprout *sprout, const flower_shape *shape, float3 tip_m, float3 outward) {
    chance *chance = &sprout->chance;
    float size_m = shape->head_m * chance_between(chance, 0.75f, 1.15f);
    card head = {.first_uv = (float2){(float)(shape->bloom & 1), (float)(shape->bloom >> 1)} * 0.5f,
                 .uv_size = 0.5f};
    if (shape->bloom == BLOOM_LUPIN) {
        for (int i = 0; i < 2; i++) {
            head.along_m = unit3(UP + 0.1f * outward) * size_m;
            head.across_m = (i == 0 ? outward : cross3(outward, UP)) * 0.45f * size_m;
            head.foot_m = tip_m - head.along_m * 0.25f;
            add_card(sprout, head, shade_petals, &outward);
        }
        return;
    }
    float3 facing = unit3(UP + outward * chance_between(chance, 0.4f, 1.3f));
    head.across_m = unit3(cross3(UP, outward)) * size_m;
    head.along_m = cross3(facing, head.across_m);
    head.foot_m = tip_m - 0.5f * head.along_m + 0.004f * facing;
    add_card(sprout, head, shade_petals, &outward);
}

void grow_flowers(sprout *sprout, const flower_shape *shape) {
    chance *chance = &sprout->chance;
    grow_tuft(sprout,
              &(tuft_shape){10, 2, 0.18f, 0.55f * shape->height_m, 0.03f, 0.25f, stem_foot, stem_tip});
    for (int i = 0; i < shape->stem_count; i++) {
        float3 place = spiral_point(chance, i, shape->stem_count);
        float3 outward = unit3(place + 0.5f * heading(chance_between(chance, 0.0f, 1.0f)));
        float length_m = shape->height_m * chance_between(chance, 0.65f, 1.1f);
        float3 tip_m =
            add_blade(sprout, (blade){place * 0.24f, outward, length_m, 0.008f,
                                      chance_between(chance, 0.0f, 0.035f), 0.03f, 2, stem_foot, stem_tip});
        add_head(sprout, shape, tip_m, outward);
    }
}

void grow_reeds(sprout *sprout) {
    enum { STALKS = 5 };
    const float3 brown = {0.085f, 0.04f, 0.016f};
    chance *chance = &sprout->chance;
    grow_tuft(sprout,
              &(tuft_shape){38, 4, 0.36f, 1.6f, 0.034f, 0.13f, stem_foot, {0.17f, 0.25f, 0.05f}, 0.2f});
    for (int i = 0; i < STALKS; i++) {
        float3 place = spiral_point(chance, i, STALKS);
        float3 along = unit3(UP + 0.1f * place);
        float3 head_m = place * 0.25f + along * chance_between(chance, 1.2f, 1.65f);
        tube_ring rings[] = {
            {place * 0.25f - 0.03f * UP, stem_foot, 0.008f}, {head_m, straw, 0.005f},
            {head_m + along * 0.01f, brown, 0.019f},         {head_m + along * 0.19f, brown, 0.018f},
            {head_m + along * 0.2f, straw, 0.004f},          {head_m + along * 0.31f, straw, 0.001f}};
        add_tube(sprout, rings, COUNT_OF(rings), 3);
    }
}

enum { ROCK_BREAKS = 22, ROCK_STEPS = 7 };

typedef struct rock {
    float3 radii_m, breaks[ROCK_BREAKS]; // each plane's normal over its distance
    uint32_t seed;
} rock;

// The surface in a direction. A high norm of the planes' nearness rounds their edges a little.
static float3 rock_surface_m(const rock *rock, float3 way) {
    float sum = 0.05f;
    for (int i = 0; i < ROCK_BREAKS; i++) {
        float nearness = fmaxf(dot3(way, rock->breaks[i]), 0.0f);
        for (int doubling = 0; doubling < 5; doubling++) {
            nearness *= nearness;
        }
        sum += nearness;
    }
    float reach = 1.0f / sqrtf(sqrtf(sqrtf(sqrtf(sqrtf(sum)))));
    float lumps = LANE(noise_fractal(2.0f * way[X] + way[Y], 2.0f * way[Z] - way[Y], 3, 0.5f, rock->seed), 0);
    return (way * reach * (1.0f + 0.12f * lumps) + 0.35f * UP) * rock->radii_m;
}

static mesh_vertex rock_vertex(const rock *rock, float3 way) {
    const float3 moss = {0.62f, 0.72f, 0.36f};
    float3 side = unit3(cross3(way, (float3){0.31f, 0.9f, 0.17f})) * 0.06f;
    float3 other = cross3(way, side);
    mesh_vertex vertex = {
        rock_surface_m(rock, way),
        unit3(cross3(rock_surface_m(rock, unit3(way + side)) - rock_surface_m(rock, unit3(way - side)),
                     rock_surface_m(rock, unit3(way + other)) - rock_surface_m(rock, unit3(way - other))))};
    float patch = LANE(noise_at(2.5f * way[X], 2.5f * way[Z] + way[Y], rock->seed + 1), 0);
    vertex.colour = mix3(WHITE, moss, saturate(vertex.normal[Y] + 3.0f * patch - 0.6f)) *
                    (0.5f + 0.5f * saturate(2.0f * vertex.position_m[Y] / rock->radii_m[Y]));
    return vertex;
}

void grow_rock(sprout *sprout, float3 radii_m) {
    rock rock = {radii_m, .seed = sprout->chance.seed};
    for (int i = 0; i < ROCK_BREAKS; i++) {
        rock.breaks[i] = chance_direction(&sprout->chance);
        rock.breaks[i] /= chance_between(&sprout->chance, 0.68f, 1.0f);
    }
    // The faces of a cube, each with its own piece of the texture.
    float3 normal = UP;
    for (int face = 0; face < 6; face++, normal = -rotate3(normal)) {
        float3 across = rotate3(normal);
        float3 down = cross3(normal, across);
        for (int row = 0; row <= ROCK_STEPS; row++) {
            for (int column = 0; column <= ROCK_STEPS; column++) {
                float2 place = (float2){(float)(2 * column - ROCK_STEPS), (float)(2 * row - ROCK_STEPS)};
                mesh_vertex vertex = rock_vertex(
                    &rock, unit3(normal * ROCK_STEPS + across * place[X] + down * place[Y] + 0.0f));
                vertex.uv = place * (0.4f / ROCK_STEPS) + 0.37f * (float)face;
                uint32_t index = mesh_add_vertex(sprout->job, sprout->mesh, vertex);
                if (row > 0 && column > 0) {
                    add_quad(sprout, index - ROCK_STEPS - 2, index - 1);
                }
            }
        }
    }
}
