#include "builtin/plants.h"

#include "builtin/plant_cover.h"
#include "builtin/plant_pictures.h"
#include "builtin/plant_trees.h"

#include <stdio.h>

typedef struct builtin_material {
    const char *name;
    picture_painter *paint;
} builtin_material;

static const builtin_material bark = {"Bark_Furrowed", paint_bark};
static const builtin_material birch_bark = {"Bark_Birch", paint_birch_bark};
static const builtin_material leaves = {"Leaves_Broad", paint_leaves};
static const builtin_material needles = {"Leaves_Needles", paint_needles};
static const builtin_material blades = {"Grass_Blades"};
static const builtin_material reeds = {"Grass_Reeds"};
static const builtin_material stems = {"Stems"};
static const builtin_material petals = {"Petals", paint_petals};
static const builtin_material stone = {"Stone", paint_stone};

// Props remember their models by these names. A plant has one of the shapes, or as reeds have, none.
typedef struct builtin_plant {
    const char *name;
    plant_kind kind;
    const builtin_material *materials[2];
    const crown_shape *crown;
    const spire_shape *spire;
    const tuft_shape *tuft;
    const flower_shape *flowers;
    float3 rock_radii_m;
} builtin_plant;

// clang-format off
static const builtin_plant plants[] = {
    {"Oak", PLANT_TREE, {&bark, &leaves}, .crown = &(crown_shape){
        .centre_m = {0, 7.2f, 0}, .radii_m = {4.8f, 4.2f, 4.5f}, .trunk_m = 4.2f, .trunk_radius_m = 0.42f,
        .clump_count = 52, .cards_a_clump = 15, .clump_m = 1.0f, .card_m = 1.55f, .flatness = 0.3f,
        .bark_tint = {0.9f, 0.9f, 0.85f}, .leaf_tint = {0.8f, 0.85f, 0.8f}}},
    {"Beech", PLANT_TREE, {&bark, &leaves}, .crown = &(crown_shape){
        .centre_m = {0.2f, 8.6f, 0}, .radii_m = {3.5f, 5.6f, 3.7f}, .trunk_m = 9.0f, .trunk_radius_m = 0.32f,
        .clump_count = 50, .cards_a_clump = 15, .clump_m = 1.0f, .card_m = 1.5f, .droop = 0.1f, .flatness = 0.4f,
        .bark_tint = {0.85f, 0.95f, 1.0f}, .leaf_tint = {0.9f, 1.0f, 0.75f}}},
    {"Birch", PLANT_TREE, {&birch_bark, &leaves}, .crown = &(crown_shape){
        .centre_m = {0, 7.6f, 0.2f}, .radii_m = {2.1f, 4.6f, 2.0f}, .trunk_m = 10.0f, .trunk_radius_m = 0.17f,
        .clump_count = 42, .cards_a_clump = 12, .clump_m = 0.7f, .card_m = 1.05f, .droop = 0.9f,
        .bark_tint = {1, 1, 1}, .leaf_tint = {1.2f, 1.15f, 0.9f}}},
    {"Pine", PLANT_TREE, {&bark, &needles}, .crown = &(crown_shape){
        .centre_m = {0.2f, 11.0f, 0}, .radii_m = {3.0f, 4.2f, 2.8f}, .trunk_m = 13.5f, .trunk_radius_m = 0.27f,
        .clump_count = 34, .cards_a_clump = 17, .clump_m = 0.85f, .card_m = 1.25f, .droop = -0.3f, .flatness = 0.6f,
        .bark_tint = {1.0f, 0.72f, 0.55f}, .leaf_tint = {1, 1, 1}}},
    {"Spruce", PLANT_TREE, {&bark, &needles},
        .spire = &(spire_shape){17.0f, 3.5f, 0.13f, {0.8f, 0.7f, 0.65f}, {0.95f, 1.0f, 0.9f}}},
    {"Fir", PLANT_TREE, {&bark, &needles},
        .spire = &(spire_shape){11.5f, 2.7f, 0.1f, {0.8f, 0.8f, 0.8f}, {0.8f, 0.95f, 1.1f}}},
    {"Bush", PLANT_BUSH, {&bark, &leaves}, .crown = &(crown_shape){
        .centre_m = {0, 0.75f, 0}, .radii_m = {0.95f, 0.8f, 0.85f}, .trunk_radius_m = 0.06f,
        .clump_count = 16, .cards_a_clump = 10, .clump_m = 0.3f, .card_m = 0.68f, .droop = -0.2f,
        .bark_tint = {1, 1, 1}, .leaf_tint = {0.95f, 1.0f, 0.9f}}},
    {"Juniper", PLANT_BUSH, {&bark, &needles}, .crown = &(crown_shape){
        .centre_m = {0, 0.35f, 0}, .radii_m = {1.0f, 0.45f, 0.8f}, .trunk_radius_m = 0.05f,
        .clump_count = 14, .cards_a_clump = 10, .clump_m = 0.25f, .card_m = 0.65f, .droop = -0.7f,
        .bark_tint = {1, 1, 1}, .leaf_tint = {1.15f, 1.15f, 1.2f}}},
    {"Grass_Short", PLANT_GRASS, {&blades},
        .tuft = &(tuft_shape){60, 2, 0.36f, 0.38f, 0.017f, 0.2f, {0.04f, 0.08f, 0.014f}, {0.16f, 0.27f, 0.045f}, 0.04f}},
    {"Grass_Tall", PLANT_GRASS, {&blades},
        .tuft = &(tuft_shape){46, 3, 0.3f, 0.66f, 0.016f, 0.19f, {0.04f, 0.075f, 0.014f}, {0.19f, 0.28f, 0.055f}, 0.16f}},
    {"Daisies", PLANT_FLOWER, {&stems, &petals}, .flowers = &(flower_shape){BLOOM_DAISY, 11, 0.52f, 0.085f}},
    {"Poppies", PLANT_FLOWER, {&stems, &petals}, .flowers = &(flower_shape){BLOOM_POPPY, 7, 0.62f, 0.1f}},
    {"Buttercups", PLANT_FLOWER, {&stems, &petals}, .flowers = &(flower_shape){BLOOM_BUTTERCUP, 14, 0.48f, 0.06f}},
    {"Lupins", PLANT_FLOWER, {&stems, &petals}, .flowers = &(flower_shape){BLOOM_LUPIN, 6, 0.55f, 0.28f}},
    {"Reeds", PLANT_REED, {&reeds}},
    {"Boulder", PLANT_ROCK, {&stone}, .rock_radii_m = {1.1f, 0.95f, 0.9f}},
    {"Slab", PLANT_ROCK, {&stone}, .rock_radii_m = {1.3f, 0.5f, 0.9f}},
    {"Stone", PLANT_ROCK, {&stone}, .rock_radii_m = {0.6f, 0.5f, 0.5f}},
};
// clang-format on

static void grow(sprout *sprout, const builtin_plant *plant) {
    if (plant->crown) {
        grow_crown(sprout, plant->crown);
    } else if (plant->spire) {
        grow_spire(sprout, plant->spire);
    } else if (plant->tuft) {
        grow_tuft(sprout, plant->tuft);
    } else if (plant->flowers) {
        grow_flowers(sprout, plant->flowers);
    } else if (plant->kind == PLANT_ROCK) {
        grow_rock(sprout, plant->rock_radii_m);
    } else {
        grow_reeds(sprout);
    }
}

static void add_material(job *job, model_set *set, const builtin_material *from, model *model) {
    model_material *material = &model->materials[model->material_count++];
    *material =
        (model_material){.colour = WHITE, .alpha_cutoff = 0.5f, .roughness = 0.8f, .opacity = NO_PICTURE};
    snprintf(material->name, sizeof material->name, "%s", from->name);
    material->picture =
        from->paint ? model_set_add_picture(job, set, &(model_picture){.paint = from->paint}) : NO_PICTURE;
}

bool builtin_plants_add(job *job, model_set *set) {
    for (int i = 0; i < COUNT_OF(plants); i++) {
        // A model that was read keeps its name.
        if (model_set_has(set, plants[i].name)) {
            continue;
        }
        model *model = model_set_add(job, set, plants[i].name);
        if (!model) {
            return false;
        }
        model->kind = plants[i].kind;
        for (int material = 0; material < COUNT_OF(plants[i].materials) && plants[i].materials[material];
             material++) {
            add_material(job, set, plants[i].materials[material], model);
        }
        grow(&(sprout){job, &model->mesh, {(uint32_t)i + 1}}, &plants[i]);
    }
    return job_ok(job);
}
