// Each material is a ground from kernels/grounds.c with plants and stones strewn over it.
#include "builtin/materials.h"

#include "kernels/grounds.h"
#include "kernels/run/compute.h"

#include <math.h>

typedef struct painter {
    const canvas *canvas;
    uint64_t random;
} painter;

static painter lay_ground(const canvas *canvas, const kernel *ground) {
    compute_launch(NULL, &(kernel_launch){.kernel = ground,
                                          .params = &(ground_params){canvas->size},
                                          .width = canvas->size,
                                          .height = canvas->size,
                                          .buffers = {{canvas->colour[0]},
                                                      {canvas->colour[1]},
                                                      {canvas->colour[2]},
                                                      {canvas->height},
                                                      {canvas->roughness}}});
    return (painter){canvas, 1};
}

// The top bits of a linear congruential generator. Draw once an expression: C leaves their order open.
static float any(painter *painter, float low, float high) {
    painter->random = painter->random * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (float)(painter->random >> 40) * 0x1p-24f;
}

static canvas_point anywhere(painter *painter) {
    float x = any(painter, 0, 1);
    return (canvas_point){x, any(painter, 0, 1)};
}

static canvas_point any_direction(painter *painter, float length) {
    for (;;) {
        float x = any(painter, -1, 1);
        float y = any(painter, -1, 1);
        float distance = sqrtf(x * x + y * y);
        if (distance > 0.1f && distance < 1) {
            return (canvas_point){x / distance * length, y / distance * length};
        }
    }
}

static canvas_point moved(canvas_point from, canvas_point by, float times) {
    return (canvas_point){from.x + by.x * times, from.y + by.y * times};
}

static canvas_colour shaded(canvas_colour colour, float gain) {
    return (canvas_colour){{colour.channel[0] * gain, colour.channel[1] * gain, colour.channel[2] * gain}};
}

// Two colours as 0xRRGGBB, between which things vary.
typedef struct palette {
    int first, second;
} palette;

static canvas_colour colour_in(palette palette, float share_of_second) {
    canvas_colour colour;
    for (int channel = 0; channel < 3; channel++) {
        float first = (float)(palette.first >> (16 - 8 * channel) & 255);
        float second = (float)(palette.second >> (16 - 8 * channel) & 255);
        colour.channel[channel] = (first + (second - first) * share_of_second) / 255;
    }
    return colour;
}

static canvas_colour any_colour(painter *painter, palette palette) {
    canvas_colour colour = colour_in(palette, any(painter, 0, 1));
    return shaded(colour, any(painter, 0.82f, 1.15f));
}

typedef struct strewing {
    int count;
    int cluster;  // how many lie together
    float spread; // the radius of a cluster
    float size;   // the largest radius or length
    palette colours;
} strewing;

static canvas_point next_place(painter *painter, const strewing *things, int index, canvas_point *cluster) {
    if (index % things->cluster == 0) {
        *cluster = anywhere(painter);
    }
    canvas_point outwards = any_direction(painter, things->spread);
    return moved(*cluster, outwards, any(painter, 0, 1));
}

// Larger stones are flatter, or a few of them would take up the whole range of heights.
static const float TALLEST_STONE = 0.009f;

// Most are small. Each is sunk a little, so that the ground meets it unevenly.
static void strew_stones(painter *painter, strewing stones) {
    canvas_point cluster = {0};
    for (int i = 0; i < stones.count; i++) {
        float radius = stones.size / sqrtf(any(painter, 1, 14));
        canvas_stone stone = {.centre = next_place(painter, &stones, i, &cluster), .roughness = 0.68f};
        stone.axis = any_direction(painter, radius);
        stone.narrowness = any(painter, 0.55f, 0.95f);
        stone.rise = MIN(radius, TALLEST_STONE) * any(painter, 0.45f, 0.75f);
        stone.base_height =
            canvas_height_at(painter->canvas, stone.centre) - stone.rise * any(painter, 0, 0.3f);
        stone.colour = any_colour(painter, stones.colours);
        for (int face = 0; face < STONE_FACES; face++) {
            stone.faces[face] = any_direction(painter, any(painter, 0.95f, 1.5f));
        }
        canvas_draw_stone(painter->canvas, &stone);
    }
}

// Twigs, needles, leaves and petals. `widths` are shares of the length; `lift` raises them off the ground.
static void strew_strands(painter *painter, strewing strands, const float widths[3], float lift) {
    canvas_point cluster = {0};
    for (int i = 0; i < strands.count; i++) {
        float length = strands.size * any(painter, 0.45f, 1);
        canvas_strand strand = {.root = next_place(painter, &strands, i, &cluster),
                                .widths = {widths[0] * length, widths[1] * length, widths[2] * length},
                                .roughness = 0.75f};
        strand.reach = any_direction(painter, length);
        strand.bend = any(painter, -0.25f, 0.25f);
        strand.root_height = canvas_height_at(painter->canvas, strand.root) + lift;
        strand.rise = canvas_height_at(painter->canvas, moved(strand.root, strand.reach, 1)) + lift -
                      strand.root_height;
        strand.tip_colour = any_colour(painter, strands.colours);
        strand.root_colour = shaded(strand.tip_colour, 0.85f);
        canvas_draw_strand(painter->canvas, &strand);
    }
}

static const float TWIG[3] = {0.06f, 0.05f, 0.025f};
static const float NEEDLE[3] = {0.05f, 0.06f, 0.03f};
static const float LEAF[3] = {0.02f, 1.1f, 0};

// Tufts of blades that fan out and lean together. They stand on a fixed level, not on each other.
static void grow_tufts(painter *painter, strewing blades, float level, float rise) {
    for (int tuft = 0; tuft < blades.count / blades.cluster; tuft++) {
        canvas_point centre = anywhere(painter);
        canvas_point lean = moved((canvas_point){0.2f, -0.12f}, any_direction(painter, 1), 0.4f);
        float vigour = any(painter, 0.55f, 1);
        float hue = any(painter, 0, 0.55f);
        for (int i = 0; i < blades.cluster; i++) {
            canvas_point outwards = any_direction(painter, 1);
            float length = blades.size * vigour * any(painter, 0.4f, 1);
            float width = any(painter, 0.0013f, 0.0026f);
            canvas_strand blade = {.root = moved(centre, outwards, blades.spread * any(painter, 0, 1)),
                                   .reach = moved((canvas_point){0}, moved(outwards, lean, 1), length),
                                   .widths = {width, 1.3f * width, 0.15f * width},
                                   .root_height = level,
                                   .roughness = 0.72f};
            blade.bend = any(painter, -0.45f, 0.45f);
            blade.rise = rise * vigour * any(painter, 0.4f, 1);
            canvas_colour colour = colour_in(blades.colours, hue + any(painter, 0, 0.45f));
            blade.tip_colour = shaded(colour, any(painter, 0.85f, 1.3f));
            blade.root_colour = shaded(colour, 0.68f);
            canvas_draw_strand(painter->canvas, &blade);
        }
    }
}

// Tiny shoots in the colour of whatever green they grow from.
static void grow_fronds(painter *painter, int count) {
    for (int i = 0; i < count; i++) {
        canvas_strand frond = {
            .root = anywhere(painter), .widths = {0.0016f, 0.0018f, 0.0006f}, .roughness = 0.9f};
        frond.root_colour = canvas_colour_at(painter->canvas, frond.root);
        frond.root_height = canvas_height_at(painter->canvas, frond.root);
        frond.reach = any_direction(painter, any(painter, 0.002f, 0.006f));
        frond.rise = any(painter, 0.0001f, 0.0006f);
        frond.tip_colour = shaded(frond.root_colour, any(painter, 0.85f, 1.35f));
        if (frond.root_colour.channel[1] > 0.95f * frond.root_colour.channel[0]) {
            canvas_draw_strand(painter->canvas, &frond);
        }
    }
}

static const palette GREY_STONE = {0x7b7770, 0x9f927c};
static const palette LUSH_GRASS = {0x587438, 0x8a924a};
static const palette DRY_GRASS = {0x857f48, 0xa89b66};
static const palette DEAD_WOOD = {0x4a3a2a, 0x8a765a};

static void paint_rock(const canvas *canvas) {
    lay_ground(canvas, &kernel_ground_rock);
}

static void paint_grass(const canvas *canvas) {
    painter painter = lay_ground(canvas, &kernel_ground_turf);
    grow_tufts(&painter, (strewing){16000, 2, 0.02f, 0.03f, {0x4c632c, 0x77793c}}, 0.003f, 0.007f);
    grow_tufts(&painter, (strewing){3600, 3, 0.03f, 0.05f, DRY_GRASS}, 0.004f, 0.011f);
    grow_tufts(&painter, (strewing){24000, 12, 0.014f, 0.042f, LUSH_GRASS}, 0.003f, 0.012f);
    grow_tufts(&painter, (strewing){4400, 40, 0.018f, 0.058f, LUSH_GRASS}, 0.006f, 0.014f);
    strew_strands(&painter, (strewing){1500, 50, 0.035f, 0.008f, {0x52763c, 0x688a48}}, LEAF, 0.0005f);
    strew_strands(&painter, (strewing){126, 7, 0, 0.0042f, {0xd8d6bc, 0xd6c860}}, LEAF, 0.002f);
}

static void paint_dirt(const canvas *canvas) {
    painter painter = lay_ground(canvas, &kernel_ground_dirt);
    strew_stones(&painter, (strewing){16000, 80, 0.08f, 0.0045f, {0x5f5040, 0x9c8c74}});
    strew_stones(&painter, (strewing){1800, 20, 0.08f, 0.011f, GREY_STONE});
    strew_stones(&painter, (strewing){70, 1, 0, 0.024f, GREY_STONE});
    strew_strands(&painter, (strewing){260, 6, 0.05f, 0.022f, DRY_GRASS}, NEEDLE, 0.0003f);
    strew_strands(&painter, (strewing){22, 1, 0, 0.05f, DEAD_WOOD}, TWIG, 0.0006f);
}

static void paint_moss(const canvas *canvas) {
    painter painter = lay_ground(canvas, &kernel_ground_moss);
    strew_stones(&painter, (strewing){90, 3, 0.05f, 0.03f, {0x66665e, 0x86826f}});
    strew_strands(&painter, (strewing){2200, 20, 0.07f, 0.018f, {0x5e452c, 0x8f7448}}, NEEDLE, 0.0002f);
    grow_fronds(&painter, 90000);
    strew_strands(&painter, (strewing){130, 4, 0.08f, 0.017f, {0x5e4830, 0x857048}}, LEAF, 0.0003f);
    strew_strands(&painter, (strewing){26, 1, 0, 0.065f, DEAD_WOOD}, TWIG, 0.001f);
}

static void paint_sand(const canvas *canvas) {
    painter painter = lay_ground(canvas, &kernel_ground_sand);
    strew_stones(&painter, (strewing){700, 25, 0.09f, 0.0042f, {0x766c5e, 0xd4c8b0}});
    strew_stones(&painter, (strewing){30, 1, 0, 0.009f, GREY_STONE});
}

static void paint_snow(const canvas *canvas) {
    lay_ground(canvas, &kernel_ground_snow);
}

// The grass is low enough to show only in the joints.
static void paint_cobblestone(const canvas *canvas) {
    painter painter = lay_ground(canvas, &kernel_ground_cobbles);
    grow_tufts(&painter, (strewing){3000, 20, 0.012f, 0.014f, {0x4f6232, 0x7d7c48}}, 0.003f, 0.005f);
}

const builtin_material builtin_materials[ROLE_COUNT] = {
    [ROLE_ROCK] = {"rock", 8, 0.6f, 1, paint_rock},
    [ROLE_GRASS] = {"grass", 2, 0.05f, 0.22f, paint_grass},
    [ROLE_DIRT] = {"dirt", 2.5f, 0.05f, 0.9f, paint_dirt},
    [ROLE_MOSS] = {"moss", 2.5f, 0.05f, 1, paint_moss},
    [ROLE_SAND] = {"sand", 3, 0.04f, 1, paint_sand},
    [ROLE_SNOW] = {"snow", 5, 0.09f, 1, paint_snow},
    [ROLE_PAVING] = {"cobblestone", 2.5f, 0.05f, 0.9f, paint_cobblestone},
};
