#include "bake/material_arrays.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/world_maps.h"

#include <string.h>
#include <strings.h>

// The plant library takes about as long as this many materials.
enum { PLANTS_IN_SLOTS = 3 };

typedef struct arrays {
    job *job;
    baked_world *world;
    staging *beside;
    // Layers that share a material share its slot, so that the work is done once.
    int slot_count, slot_of_layer[MAX_LAYERS];
    int leader_load; // in slots: what the leading rank has to do before it starts on its share
    material packed[MAX_LAYERS];
    texture encoded[MATERIAL_MAPS]; // a layer for each slot
    image sheet;
} arrays;

static void arrays_free(arrays *arrays) {
    for (int i = 0; i < MAX_LAYERS; i++) {
        material_free(&arrays->packed[i]);
    }
    for (int map = 0; map < MATERIAL_MAPS; map++) {
        texture_free(&arrays->encoded[map]);
    }
    image_free(&arrays->sheet);
}

static bool encode_map(arrays *arrays, int first_slot, int count, material_array map) {
    ON_EXIT(texture_free) texture plain = material_array_shape(&arrays->world->manifest, map, 0);
    plain.format = KNOLL_FORMAT_RGBA8;
    plain.layer_count = count;
    if (!texture_allocate(arrays->job, &plain)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        material *packed = &arrays->packed[first_slot + i];
        image *pixels = map == ARRAY_COLOUR ? &packed->colour : &packed->surface;
        memcpy(texture_at(&plain, 0, i), pixels->pixels, texture_layer_size(&plain, 0));
        image_free(pixels);
    }
    block_encoding encoding = {.format = KNOLL_FORMAT_BC7, .quality = KNOLL_QUALITY_DEFAULT};
    // Starting OpenCL once more would take longer than this work, so it is left to "auto".
    const char **device = &arrays->job->run.device;
    const char *chosen = *device;
    *device = chosen && strncasecmp(chosen, "cpu", strlen("cpu")) == 0 ? chosen : NULL;
    ON_EXIT(texture_free) texture batch = {0};
    bool encoded =
        texture_fill_mips(arrays->job, &plain, 0) && texture_encode(arrays->job, &plain, encoding, &batch);
    *device = chosen;
    for (int level = 0; encoded && level < batch.level_count; level++) {
        memcpy(texture_at(&arrays->encoded[map], level, first_slot), texture_at(&batch, level, 0),
               count * texture_layer_size(&batch, level));
    }
    return encoded;
}

typedef struct step_work {
    const arrays *arrays;
    material_step step;
} step_work;

static void fill_layer(void *context, int layer, uint8_t *contents) {
    const step_work *work = context;
    int slot = work->arrays->slot_of_layer[layer];
    for (int level = work->step.first_level; level < work->step.first_level + work->step.level_count;
         level++) {
        for (int map = 0; map < MATERIAL_MAPS; map++) {
            const texture *encoded = &work->arrays->encoded[map];
            contents =
                mempcpy(contents, texture_at(encoded, level, slot), texture_layer_size(encoded, level));
        }
    }
}

static bool write_step(const arrays *arrays, int step) {
    const manifest *manifest = &arrays->world->manifest;
    step_work work = {arrays, material_step_of(manifest, step)};
    path name = path_format("%s/%s", arrays->world->folder.text, work.step.file);
    shard_contents contents = {(1u << manifest->rules.layer_count) - 1, work.step.layer_size, fill_layer,
                               &work};
    return shard_write(arrays->job, name.text, &contents);
}

static bool encode_batch(arrays *arrays, const material_source *slots, int first, int count) {
    job *job = arrays->job;
    return job_stage(job, "materials", count) &&
           materials_pack(job, slots + first, count, arrays->world->manifest.material_side,
                          arrays->packed + first) &&
           contact_sheet_draw(job, arrays->packed + first, count, first, &arrays->sheet) &&
           encode_map(arrays, first, count, ARRAY_COLOUR) && encode_map(arrays, first, count, ARRAY_SURFACE);
}

static bool make_room(arrays *arrays) {
    for (material_array map = ARRAY_COLOUR; map <= ARRAY_SURFACE; map++) {
        arrays->encoded[map] = material_array_shape(&arrays->world->manifest, map, 0);
        arrays->encoded[map].layer_count = arrays->slot_count;
        texture_allocate(arrays->job, &arrays->encoded[map]);
    }
    return job_ok(arrays->job) && contact_sheet_create(arrays->job, arrays->slot_count, &arrays->sheet);
}

static int first_slot_of(const arrays *arrays, int rank) {
    int start = share_start(arrays->leader_load + arrays->slot_count, rank, ranks_count(arrays->job));
    return MAX(start - arrays->leader_load, 0);
}

// A rank does its share all at once, unless memory is short.
static bool encode_slots(arrays *arrays, const material_source *slots) {
    job *job = arrays->job;
    int first = first_slot_of(arrays, ranks_own(job));
    int end = first_slot_of(arrays, ranks_own(job) + 1);
    ON_EACH_RANK(job) {
        int at_once = materials_affordable(job, MAX(end - first, 1), arrays->world->manifest.material_side);
        while (first < end && encode_batch(arrays, slots, first, MIN(at_once, end - first))) {
            first += at_once;
        }
    }
    for (int map = 0; map < MATERIAL_MAPS; map++) {
        ranks_combine(job, REDUCE_OR, arrays->encoded[map].data, texture_size(&arrays->encoded[map]));
    }
    // By now the packed materials have no pictures, only their means and reports.
    return ranks_combine(job, REDUCE_OR, arrays->packed, sizeof arrays->packed) &&
           ranks_combine(job, REDUCE_OR, arrays->sheet.pixels,
                         image_row_size(&arrays->sheet) * arrays->sheet.height);
}

static bool encode_layers(arrays *arrays, const material_source *layers, int count) {
    SCOPED material_source *slots = ALLOC(arrays->job, material_source, count);
    for (int layer = 0; slots && layer < count; layer++) {
        int slot = 0;
        while (slot < arrays->slot_count &&
               strcmp(slots[slot].reference.text, layers[layer].reference.text) != 0) {
            slot++;
        }
        if (slot == arrays->slot_count) {
            slots[arrays->slot_count++] = layers[layer];
        }
        arrays->slot_of_layer[layer] = slot;
    }
    if (!slots || !make_room(arrays) || !encode_slots(arrays, slots)) {
        return false;
    }
    for (int slot = 0; slot < arrays->slot_count; slot++) {
        if (arrays->packed[slot].report[0] != '\0') {
            job_note(arrays->job, KNOLL_NOTE_INFO, "%s: %s", slots[slot].name, arrays->packed[slot].report);
        }
    }
    return true;
}

static void set_means(manifest_layer *layer, const float albedo[3], float height, float roughness) {
    memcpy(layer->mean_albedo, albedo, sizeof layer->mean_albedo);
    layer->mean_height = height;
    layer->mean_roughness = roughness;
}

static bool write_contact_sheet(const arrays *arrays) {
    path name = staging_path(arrays->beside, PICTURES_FOLDER "/materials.png");
    return image_write_png(arrays->job, name.text, &arrays->sheet);
}

// The slowest first: the picture, and then the steps from the largest.
static bool write_file(void *context, int index, int) {
    const arrays *arrays = context;
    return index == 0 ? write_contact_sheet(arrays)
                      : write_step(arrays, material_step_count(&arrays->world->manifest) - index);
}

bool material_arrays_write(job *job, const plan *plan, draft *draft) {
    manifest *manifest = &draft->world.manifest;
    int count = manifest->rules.layer_count;
    if (draft->kept[PART_MATERIALS]) {
        for (int layer = 0; layer < count; layer++) {
            const manifest_layer *kept = &draft->current.manifest.layers[layer];
            set_means(&manifest->layers[layer], kept->mean_albedo, kept->mean_height, kept->mean_roughness);
        }
        return true;
    }

    ON_EXIT(arrays_free) arrays arrays = {.job = job, .world = &draft->world, .beside = &draft->beside};
    arrays.leader_load = plan->models.model_count > 0 && !draft->kept[PART_PLANTS] ? PLANTS_IN_SLOTS : 0;
    if (!job_stage(job, "materials", 1) || !encode_layers(&arrays, plan->materials, count)) {
        return false;
    }
    for (int layer = 0; layer < count; layer++) {
        const material *packed = &arrays.packed[arrays.slot_of_layer[layer]];
        set_means(&manifest->layers[layer], packed->mean_albedo, packed->mean_height, packed->mean_roughness);
    }
    return ranks_for(job, 1 + material_step_count(manifest), write_file, &arrays);
}
