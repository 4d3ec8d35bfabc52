#include "bake/material_arrays.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "formats/world_maps.h"

#include <string.h>
#include <strings.h>

typedef struct arrays {
    job *job;
    baked_world *world;
    staging *beside;
    // Layers that share a material share its slot, so that the work is done once.
    int slot_count, slot_of_layer[MAX_LAYERS];
    material packed[MAX_LAYERS];
    texture encoded[MATERIAL_MAPS];
} arrays;

static void arrays_free(arrays *arrays) {
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        material_free(&arrays->packed[layer]);
    }
    for (int map = 0; map < MATERIAL_MAPS; map++) {
        texture_free(&arrays->encoded[map]);
    }
}

static bool encode_map(arrays *arrays, material_array map) {
    ON_EXIT(texture_free) texture plain = material_array_shape(&arrays->world->manifest, map, 0);
    plain.format = KNOLL_FORMAT_RGBA8;
    plain.layer_count = arrays->slot_count;
    if (!texture_allocate(arrays->job, &plain)) {
        return false;
    }
    for (int layer = 0; layer < plain.layer_count; layer++) {
        const material *packed = &arrays->packed[layer];
        memcpy(texture_at(&plain, 0, layer), (map == ARRAY_COLOUR ? packed->colour : packed->surface).pixels,
               texture_layer_size(&plain, 0));
    }
    block_encoding encoding = {.format = KNOLL_FORMAT_BC7, .quality = KNOLL_QUALITY_DEFAULT};
    // Starting OpenCL once more would take longer than this work, so it is left to "auto".
    const char **device = &arrays->job->run.device;
    const char *chosen = *device;
    *device = chosen && strncasecmp(chosen, "cpu", strlen("cpu")) == 0 ? chosen : NULL;
    bool encoded = texture_fill_mips(arrays->job, &plain, 0) &&
                   texture_encode(arrays->job, &plain, encoding, &arrays->encoded[map]);
    *device = chosen;
    return encoded;
}

typedef struct step_work {
    const arrays *arrays;
    material_step step;
} step_work;

static void fill_layer(void *context, int layer, uint8_t *contents) {
    const step_work *work = context;
    for (int level = work->step.first_level; level < work->step.first_level + work->step.level_count;
         level++) {
        for (int map = 0; map < MATERIAL_MAPS; map++) {
            const texture *encoded = &work->arrays->encoded[map];
            contents = mempcpy(contents, texture_at(encoded, level, work->arrays->slot_of_layer[layer]),
                               texture_layer_size(encoded, level));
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

static bool pack_layers(arrays *arrays, const material_source *layers, int count) {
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
    if (!slots || !job_stage(arrays->job, "materials", arrays->slot_count) ||
        !materials_pack(arrays->job, slots, arrays->slot_count, arrays->world->manifest.material_side,
                        arrays->packed)) {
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
    ON_EXIT(image_free) image sheet = {0};
    path name = staging_path(arrays->beside, PICTURES_FOLDER "/materials.png");
    return materials_contact_sheet(arrays->job, arrays->packed, arrays->slot_count, &sheet) &&
           image_write_png(arrays->job, name.text, &sheet);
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
    if (!pack_layers(&arrays, plan->materials, count)) {
        return false;
    }
    for (int layer = 0; layer < count; layer++) {
        const material *packed = &arrays.packed[arrays.slot_of_layer[layer]];
        set_means(&manifest->layers[layer], packed->mean_albedo, packed->mean_height, packed->mean_roughness);
    }
    return encode_map(&arrays, ARRAY_COLOUR) && encode_map(&arrays, ARRAY_SURFACE) &&
           parallel_for(job, 1 + material_step_count(manifest), write_file, &arrays);
}
