#include "plants/build.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "plants/packing.h"
#include "plants/portraits.h"

enum { MOST_PICTURES = MAX_PLANT_MODELS * MAX_MODEL_MATERIALS + 1 };

// A little over the size of an impostor's view.
#define IMPOSTOR_PIXELS 76.0f

typedef struct builder {
    job *job;
    const plant_build_desc *desc;
    image *portraits;
    meshopt_api meshopt;

    // A picture for each distinct way that materials use one. The first is white.
    model_material uses[MOST_PICTURES];
    plant_picture pictures[MOST_PICTURES];
    int picture_count;

    finished_model models[MAX_PLANT_MODELS];
} builder;

static void builder_free(builder **address) {
    builder *builder = *address;
    for (int i = 0; builder && i < builder->picture_count; i++) {
        texture_free(&builder->pictures[i].texture);
    }
    for (int i = 0; builder && i < MAX_PLANT_MODELS; i++) {
        details_free(&builder->models[i].levels);
        texture_free(&builder->models[i].impostor[0]);
        texture_free(&builder->models[i].impostor[1]);
    }
    memory_free(builder);
}

// The picture count if it has none yet.
static int picture_for(const builder *builder, const model_material *material) {
    int index = 0;
    for (; index < builder->picture_count; index++) {
        const model_material *use = &builder->uses[index];
        bool is_white = material->picture == NO_PICTURE && material->opacity == NO_PICTURE;
        if (use->picture == material->picture && use->opacity == material->opacity &&
            (is_white || use->alpha_cutoff == material->alpha_cutoff)) {
            break;
        }
    }
    return index;
}

static void list_pictures(builder *builder) {
    const model_set *set = builder->desc->models;
    builder->uses[builder->picture_count++] = (model_material){.picture = NO_PICTURE, .opacity = NO_PICTURE};
    for (const model *model = set->models; model < set->models + set->model_count; model++) {
        for (int i = 0; i < model->material_count; i++) {
            if (picture_for(builder, &model->materials[i]) == builder->picture_count) {
                builder->uses[builder->picture_count++] = model->materials[i];
            }
        }
    }
}

static bool make_picture(void *context, int index, int) {
    builder *builder = context;
    return plant_picture_make(builder->job, builder->desc->models, &builder->uses[index],
                              &builder->pictures[index]);
}

static bool find_bounds(job *job, finished_model *model) {
    ON_EXIT(mesh_free) mesh all = {0};
    for (int level = 0; level < model->levels.count; level++) {
        mesh_append(job, &all, &model->levels.meshes[level]);
    }
    model->bounds = mesh_bounds_of(&all);
    return job_ok(job);
}

static bool finish_model(void *context, int index, int) {
    builder *builder = context;
    job *job = builder->job;
    finished_model *finished = &builder->models[index];
    finished->source = &builder->desc->models->models[index];
    model own = *finished->source;
    ON_EXIT(mesh_free) mesh whole = {0};
    mesh_append(job, &whole, &own.mesh);
    own.mesh = whole;
    if (!job_ok(job)) {
        return false;
    }

    mesh_measure_heights(&whole, own.material_count);
    for (int i = 0; i < own.material_count; i++) {
        const plant_picture *picture = &builder->pictures[picture_for(builder, &own.materials[i])];
        picture = look_absorb_picture(&own, i, picture) ? &builder->pictures[0] : picture;
        finished->looks[i] = look_of(&own, i, picture, builder->desc->recipe);
    }
    bool has_impostor = own.kind == PLANT_TREE || own.kind == PLANT_BUSH;
    return details_make(job, &builder->meshopt, &whole, finished->looks,
                        has_impostor ? IMPOSTOR_PIXELS : 0.0f, &finished->levels) &&
           find_bounds(job, finished) && crown_measure(job, &whole, finished->looks, &finished->crown) &&
           (!has_impostor ||
            impostor_draw(job, &whole, finished->looks, finished->bounds, finished->impostor)) &&
           portrait_draw(job, &whole, finished->looks, builder->portraits, index);
}

bool plants_build(job *job, const plant_build_desc *desc, built_plants *built) {
    int count = desc->models->model_count;
    ON_EXIT(builder_free) builder *builder = ALLOC(job, struct builder, 1);
    built->portraits = (image){count * PORTRAIT_SIDE, PORTRAIT_SIDE, 4, IMAGE_U8};
    if (!builder || !meshopt_load(job, &builder->meshopt) || !image_allocate(job, &built->portraits)) {
        return false;
    }
    builder->job = job;
    builder->desc = desc;
    builder->portraits = &built->portraits;
    list_pictures(builder);

    ON_EXIT(texture_free) texture plain = {0};
    block_encoding encoding = {.format = KNOLL_FORMAT_BC7, .quality = KNOLL_QUALITY_DEFAULT};
    return job_stage(job, "plants", (uint64_t)builder->picture_count + (uint64_t)count) &&
           parallel_for(job, builder->picture_count, make_picture, builder) &&
           parallel_for(job, count, finish_model, builder) &&
           plants_pack(job, desc, builder->models, &built->library, &plain) &&
           texture_encode(job, &plain, encoding, &built->textures);
}

void built_plants_free(built_plants *built) {
    memory_free(built->library.data);
    texture_free(&built->textures);
    image_free(&built->portraits);
}
