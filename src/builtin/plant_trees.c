// Branch thickness follows the pipe model (Shinozaki and others, 1964): a cross-section in proportion to
// the leaves that it carries. Leaves are lit by the shape of their crown, and not by their cards.
#include "builtin/plant_trees.h"

#include <math.h>

enum {
    MAX_CLUMPS = 64,
    JOINTS_A_BRANCH = 4,
    TRUNK_JOINTS = 9,
    MAX_JOINTS = TRUNK_JOINTS + MAX_CLUMPS * JOINTS_A_BRANCH
};

typedef struct joint {
    float3 at_m, direction;
    int parent; // the one before it, unless a branch starts here
    float load; // in clumps
} joint;

typedef struct skeleton {
    joint joints[MAX_JOINTS];
    int count;
} skeleton;

// What shades one card.
typedef struct foliage {
    float3 crown_m, radii_m, clump_m, tint;
} foliage;

static void shade_leaf(const void *context, mesh_vertex *vertex) {
    const foliage *foliage = context;
    float3 in_crown = (vertex->position_m - foliage->crown_m) / foliage->radii_m;
    float3 from_clump = unit3(vertex->position_m - foliage->clump_m);
    float openness = saturate(0.8f * length3(in_crown) + 0.22f * in_crown[Y] + 0.2f * from_clump[Y] - 0.1f);
    vertex->normal = unit3(unit3(in_crown / foliage->radii_m) + 0.8f * from_clump + 0.35f * UP);
    vertex->colour = saturate3(foliage->tint * (0.28f + 0.72f * openness * openness));
}

static float3 varied(chance *chance, float3 tint) {
    float red = chance_between(chance, 0.72f, 1.0f);
    return tint * (float3){red, chance_between(chance, 0.86f, 1.0f), 0.9f};
}

static void grow_trunk(sprout *sprout, float height_m, float wander, skeleton *wood) {
    static const float shares[TRUNK_JOINTS] = {0.0f, 0.02f, 0.08f, 0.2f, 0.36f, 0.52f, 0.68f, 0.84f, 1.0f};
    const float root_m = 0.5f;
    float3 direction = UP;
    wood->joints[wood->count++] = (joint){UP * -root_m * saturate(height_m), UP, -1};
    for (int i = 1; height_m > 0.0f && i < TRUNK_JOINTS; i++) {
        direction = unit3(direction + 0.4f * UP + chance_direction(&sprout->chance) * wander);
        float3 from_m = i == 1 ? (float3){} : wood->joints[i - 1].at_m;
        wood->joints[wood->count++] =
            (joint){from_m + direction * (shares[i] - shares[i - 1]) * height_m, direction, i - 1};
    }
}

// Branches leave near wood, but would rather rise than hang, and rather go on than turn back.
static int best_fork(const skeleton *wood, float3 clump_m, float lowest_m) {
    int best = 0;
    float least_cost = INFINITY;
    for (int i = 0; i < wood->count; i++) {
        float3 reach_m = clump_m - wood->joints[i].at_m;
        float3 way = unit3(reach_m);
        float cost =
            (length3(reach_m) + 0.6f) * (2.2f - 0.7f * way[Y] - 0.5f * dot3(way, wood->joints[i].direction));
        if (wood->joints[i].at_m[Y] >= lowest_m && cost < least_cost) {
            least_cost = cost;
            best = i;
        }
    }
    return best;
}

static void grow_branch(sprout *sprout, float3 clump_m, float lowest_m, skeleton *wood) {
    int parent = best_fork(wood, clump_m, lowest_m);
    joint fork = wood->joints[parent];
    float length_m = length3(clump_m - fork.at_m);
    float3 elbow_m = mix3(fork.at_m, clump_m, 0.45f) + (0.14f * fork.direction - 0.08f * UP) * length_m;
    for (int i = 1; i <= JOINTS_A_BRANCH; i++) {
        float share = (float)i / JOINTS_A_BRANCH;
        float3 at_m = mix3(mix3(fork.at_m, elbow_m, share), mix3(elbow_m, clump_m, share), share) +
                      chance_direction(&sprout->chance) * 0.045f * length_m;
        wood->joints[wood->count] = (joint){at_m, unit3(at_m - wood->joints[parent].at_m), parent};
        parent = wood->count++;
    }
    for (; parent >= 0; parent = wood->joints[parent].parent) {
        wood->joints[parent].load += 1.0f;
    }
}

// Joints `first` to `last`, and for a branch also the one that it leaves from.
static void add_wood(sprout *sprout, const skeleton *wood, int first, int last, float radius_m, float3 tint) {
    tube_ring rings[TRUNK_JOINTS];
    int count = 0;
    for (int i = first > 0 ? first - 1 : 0; i <= last; i++) {
        const joint *joint = &wood->joints[MAX(i, first)];
        float flare = first > 0 ? 1.0f : i == 0 ? 1.9f : i == 1 ? 1.4f : i == 2 ? 1.1f : 1.0f;
        float thickness = sqrtf((joint->load + 0.1f) / wood->joints[0].load) *
                          (i == last && joint->load <= 1.0f ? 0.4f : flare);
        rings[count++] = (tube_ring){i < first ? wood->joints[joint->parent].at_m : joint->at_m,
                                     tint * (first > 0 ? 0.6f
                                             : i < 2   ? 0.65f
                                                       : 1.0f),
                                     radius_m * thickness};
    }
    add_tube(sprout, rings, count, first == 0 ? 9 : rings[0].radius_m > 0.09f ? 5 : 3);
}

// On a spiral from the top of the crown to its underside. Every fourth lies deep, and fills the middle.
static float3 clump_place(sprout *sprout, const crown_shape *shape, int number) {
    chance *chance = &sprout->chance;
    float rise = 1.0f - 1.6f * ((float)number + 0.5f) / (float)shape->clump_count;
    float3 way = heading(GOLDEN_TURNS * (float)number + chance_between(chance, -0.05f, 0.05f)) *
                     sqrtf(1.0f - rise * rise) +
                 UP * rise;
    float depth =
        number % 4 == 3 ? chance_between(chance, 0.35f, 0.6f) : chance_between(chance, 0.68f, 1.08f);
    return shape->centre_m + way * shape->radii_m * depth;
}

static void add_clump(sprout *sprout, const crown_shape *shape, float3 clump_m) {
    chance *chance = &sprout->chance;
    float3 outward = unit3(clump_m - shape->centre_m);
    float3 squash = {1.0f, 1.0f - shape->flatness, 1.0f};
    float3 tint = varied(chance, shape->leaf_tint);
    foliage foliage = {shape->centre_m, shape->radii_m + shape->clump_m, clump_m - UP * 0.3f * shape->clump_m,
                       tint};
    for (int i = 0; i < shape->cards_a_clump; i++) {
        float3 way = unit3(chance_direction(chance) + 0.45f * outward) * squash;
        float3 along = unit3(way + 0.5f * chance_direction(chance) * squash - UP * shape->droop);
        float3 facing = chance_direction(chance) + 0.6f * outward + UP * (0.3f + shape->flatness);
        float size_m = shape->card_m * chance_between(chance, 0.8f, 1.2f);
        float3 foot_m =
            clump_m + way * shape->clump_m * chance_between(chance, 0.2f, 1.0f) - along * 0.35f * size_m;
        add_card(sprout, (card){foot_m, along * size_m, unit3(cross3(along, facing)) * size_m, {}, 1.0f},
                 shade_leaf, &foliage);
    }
}

void grow_crown(sprout *sprout, const crown_shape *shape) {
    float3 clumps_m[MAX_CLUMPS];
    for (int i = 0; i < shape->clump_count; i++) {
        clumps_m[i] = clump_place(sprout, shape, i);
        add_clump(sprout, shape, clumps_m[i]);
    }
    skeleton wood = {0};
    grow_trunk(sprout, shape->trunk_m, 0.16f, &wood);
    int trunk_joints = wood.count;
    // In strides around the crown, so that the first few become the main limbs.
    const int stride = 11;
    float lowest_m = fminf(shape->centre_m[Y] - shape->radii_m[Y], 0.6f * shape->trunk_m);
    for (int i = 0; i < shape->clump_count; i++) {
        grow_branch(sprout, clumps_m[i * stride % shape->clump_count], lowest_m, &wood);
    }
    if (trunk_joints > 1) {
        add_wood(sprout, &wood, 0, trunk_joints - 1, shape->trunk_radius_m, shape->bark_tint);
    }
    for (int first = trunk_joints; first < wood.count; first += JOINTS_A_BRANCH) {
        add_wood(sprout, &wood, first, first + JOINTS_A_BRANCH - 1, shape->trunk_radius_m, shape->bark_tint);
    }
}

// What shades the needles of one bough.
typedef struct bough {
    float3 root_m, outward, tint;
    float length_m;
} bough;

static void shade_needles(const void *context, mesh_vertex *vertex) {
    const bough *bough = context;
    float3 from_trunk_m = (vertex->position_m - bough->root_m) * (float3){1.0f, 0.0f, 1.0f};
    float openness =
        saturate(length3(from_trunk_m) / (bough->length_m + 0.3f) + 0.5f / (1.0f + 2.0f * bough->length_m));
    vertex->normal = unit3(unit3(from_trunk_m + 0.2f * bough->outward) + 0.75f * UP);
    vertex->colour = saturate3(bough->tint * (0.22f + 0.78f * openness * openness));
}

static void add_spray(sprout *sprout, const bough *bough, float3 foot_m, float3 along, float roll,
                      float size_m) {
    float3 level = unit3(cross3(along, UP));
    float3 across = unit3(level + cross3(level, along) * roll);
    add_card(sprout, (card){foot_m, unit3(along) * size_m, across * 0.8f * size_m, {}, 1.0f}, shade_needles,
             bough);
}

// It sags under its weight and turns up again at the tip, with a curtain of sprays on either side.
static void add_bough(sprout *sprout, const bough *bough, float rise, float3 bark_tint) {
    enum { MOST_STEPS = 5 };
    chance *chance = &sprout->chance;
    int steps = CLAMP((int)(bough->length_m / 0.6f + 0.9f), 1, MOST_STEPS);
    float size_m = 0.6f + 0.62f * sqrtf(bough->length_m);
    float3 sideways = cross3(bough->outward, UP);
    float3 at_m = bough->root_m;
    tube_ring rings[MOST_STEPS];
    for (int step = 0; step < steps; step++) {
        float share = (float)(step + 1) / (float)steps;
        float3 along = unit3(bough->outward +
                             UP * (rise + 0.45f * (share * share - 0.6f) * saturate(bough->length_m - 0.6f)));
        rings[step] = (tube_ring){at_m, bark_tint * 0.5f, 0.014f * bough->length_m * (1.15f - share)};
        if (step > 0 || steps < 4) {
            for (int side = -1; side <= 1; side += 2) {
                float3 fan = along + sideways * (float)side * chance_between(chance, 0.5f, 0.9f);
                fan -= UP * chance_between(chance, 0.15f, 0.6f);
                add_spray(sprout, bough, at_m, fan, (float)-side * chance_between(chance, 0.4f, 1.4f),
                          size_m * 0.9f);
            }
        }
        if (step == steps - 1) {
            add_spray(sprout, bough, at_m, along, chance_between(chance, -1.0f, 1.0f), size_m);
        }
        at_m += along * bough->length_m / (float)steps;
    }
    if (steps > 2) {
        add_tube(sprout, (tube_ring[]){rings[0], rings[steps / 2], rings[steps - 1]}, 3, 3);
    }
}

void grow_spire(sprout *sprout, const spire_shape *shape) {
    chance *chance = &sprout->chance;
    skeleton wood = {0};
    grow_trunk(sprout, shape->height_m, 0.0f, &wood);
    for (int i = 0; i < wood.count; i++) {
        float left = saturate(1.0f - wood.joints[i].at_m[Y] / shape->height_m);
        wood.joints[i].load = 200.0f * left * left;
    }
    add_wood(sprout, &wood, 0, wood.count - 1, 0.016f * shape->height_m, shape->bark_tint);

    float crown_m = shape->height_m * (1.0f - shape->bare_share);
    float turns = 0.0f;
    for (float down_m = 0.35f; down_m < crown_m;) {
        float share = down_m / crown_m;
        float girth =
            (0.75f * share + 0.25f * sqrtf(share)) * (1.0f - 0.45f * saturate((share - 0.82f) / 0.18f));
        float whorl = chance_between(chance, 0.85f, 1.1f);
        int bough_count = 4 + (int)(3.5f * girth);
        for (int i = 0; i < bough_count; i++) {
            turns += 1.0f / (float)bough_count + chance_between(chance, -0.03f, 0.05f);
            float root_m = shape->height_m - down_m + chance_between(chance, -0.15f, 0.15f);
            float3 tint = varied(chance, shape->leaf_tint);
            bough bough = {UP * root_m, heading(turns), tint,
                           shape->reach_m * girth * whorl * chance_between(chance, 0.75f, 1.15f)};
            add_bough(sprout, &bough, 0.55f - 0.95f * sqrtf(share), shape->bark_tint);
        }
        down_m += 0.38f + 0.42f * share;
    }
    bough leader = {UP * (shape->height_m - 0.5f), heading(0.0f), shape->leaf_tint, 0.1f};
    for (int i = 0; i < 3; i++) {
        add_card(sprout, (card){leader.root_m, UP * 1.1f, heading((float)i / 6) * 0.45f, {}, 1.0f},
                 shade_needles, &leader);
    }
}
