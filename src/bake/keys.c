#include "bake/keys.h"

#include "bake/plant_files.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/tiles.h"

// Stored edits name their base by its hash, so this, and how it is used, must never change.
enum { HASHED_SIDE = 256 };

typedef struct plane_hasher {
    job *job;
    const plane *values;
    digest *tiles;
} plane_hasher;

static bool hash_tile(void *context, int index, int) {
    const plane_hasher *hasher = context;
    rect area = tile_area(hasher->values->width, hasher->values->height, HASHED_SIDE, index);
    size_t size = (size_t)area.width * (size_t)area.height * hasher->values->element_size;
    SCOPED uint8_t *values = ALLOC(hasher->job, uint8_t, size);
    if (!values) {
        return false;
    }
    plane_read(hasher->values, area, values, (size_t)area.width);
    digest_add(&hasher->tiles[index], values, size);
    return true;
}

static bool add_plane(job *job, digest *key, const plane *values) {
    int count = tile_count(values->width, values->height, HASHED_SIDE);
    SCOPED digest *tiles = ALLOC(job, digest, count);
    if (!tiles || !ranks_for(job, count, hash_tile, &(plane_hasher){job, values, tiles}) ||
        !ranks_combine(job, REDUCE_OR, tiles, count * sizeof *tiles)) {
        return false;
    }
    DIGEST_ADD(key, values->width);
    DIGEST_ADD(key, values->height);
    digest_add(key, tiles, (size_t)count * sizeof *tiles);
    return true;
}

static bool find_base_hash(job *job, const heightfield *ground, digest *hash) {
    *hash = (digest){0};
    DIGEST_ADD(hash, ground->cell_x_m);
    DIGEST_ADD(hash, ground->cell_z_m);
    return add_plane(job, hash, &ground->metres);
}

static bool find_heights_key(job *job, const site *site, const manifest *manifest, digest *key) {
    DIGEST_ADD(key, manifest->base_hash);
    DIGEST_ADD(key, manifest->has_holes);
    DIGEST_ADD(key, site->window);
    // Voids, and the ground around a window, shape the masks too.
    const plane *source = &site->source.field.metres;
    bool is_all = site->source.nodata_count == 0 && site->window.width == source->width &&
                  site->window.height == source->height;
    return is_all || add_plane(job, key, source);
}

static void find_masks_key(const manifest *manifest, digest *key) {
    const knoll_mask_settings *masks = &manifest->masks;
    double settings[] = {masks->curvature_radius_m,
                         masks->cavity_radius_m,
                         masks->occlusion_radius_m,
                         masks->gully_area_m2,
                         masks->flow,
                         masks->voids,
                         masks->has_sea,
                         masks->sea_level_m};
    DIGEST_ADD(key, manifest->part_keys[PART_HEIGHTS]);
    DIGEST_ADD(key, settings);
    DIGEST_ADD(key, manifest->texels);
    DIGEST_ADD(key, manifest->packing);
}

// For `count` of the plan's images.
static bool find_images_key(job *job, const plan *plan, int first, int count, digest *key) {
    const site *site = &plan->site;
    int sizes[] = {site->texels_x, site->texels_z, site->source.field.metres.width,
                   site->source.field.metres.height};
    DIGEST_ADD(key, sizes);
    DIGEST_ADD(key, site->window);
    for (int i = first; i < first + count; i++) {
        add_plane(job, key, &plan->images[i]);
    }
    return job_ok(job);
}

static void find_weights_key(const manifest *manifest, digest *key) {
    DIGEST_ADD(key, manifest->part_keys[PART_MASKS]);
    DIGEST_ADD(key, manifest->part_keys[PART_IMAGES]);
    DIGEST_ADD(key, manifest->rules);
}

static bool find_materials_key(job *job, const plan *plan, const manifest *manifest, digest *key) {
    DIGEST_ADD(key, manifest->material_side);
    for (int layer = 0; job_ok(job) && layer < manifest->rules.layer_count; layer++) {
        uint64_t hash = 0;
        material_hash(job, &plan->materials[layer], &hash);
        DIGEST_ADD(key, hash);
    }
    return job_ok(job);
}

static void find_pages_key(const manifest *manifest, digest *key) {
    DIGEST_ADD(key, manifest->part_keys[PART_WEIGHTS]);
    DIGEST_ADD(key, manifest->part_keys[PART_MATERIALS]);
    DIGEST_ADD(key, manifest->page_texels);
    DIGEST_ADD(key, manifest->blend);
    for (const manifest_layer *layer = manifest->layers;
         layer < manifest->layers + manifest->rules.layer_count; layer++) {
        DIGEST_ADD(key, layer->role);
        DIGEST_ADD(key, layer->size_m);
        DIGEST_ADD(key, layer->relief_m);
        DIGEST_ADD(key, layer->tint);
    }
}

static void find_plants_keys(const plan *plan, digest *keys) {
    plants_key_add(plan, &keys[PART_PLANTS]);
    if (plants_stored_masks(plan)) {
        DIGEST_ADD(&keys[PART_PLANTS], keys[PART_MASKS]);
    }
    DIGEST_ADD(&keys[PART_CANOPY], keys[PART_PLANTS]);
    DIGEST_ADD(&keys[PART_CANOPY], keys[PART_WEIGHTS]);
}

bool keys_find(job *job, const plan *plan, manifest *manifest) {
    digest *keys = manifest->part_keys;
    for (bake_part part = 0; part < PART_COUNT; part++) {
        keys[part] = (digest){0};
        digest_add_text(&keys[part], baking_source_hash);
    }
    if (!find_base_hash(job, &plan->site.ground, &manifest->base_hash) ||
        !find_heights_key(job, &plan->site, manifest, &keys[PART_HEIGHTS])) {
        return false;
    }
    find_masks_key(manifest, &keys[PART_MASKS]);
    int colour_channels = 3 * tile_maps(manifest, TILES_COLOURS);
    if (!find_images_key(job, plan, 0, manifest->mask_image_count, &keys[PART_IMAGES]) ||
        !find_images_key(job, plan, PLAN_COLOUR_RED, colour_channels, &keys[PART_COLOURS]) ||
        !find_materials_key(job, plan, manifest, &keys[PART_MATERIALS])) {
        return false;
    }
    find_weights_key(manifest, &keys[PART_WEIGHTS]);
    find_pages_key(manifest, &keys[PART_PAGES]);
    find_plants_keys(plan, keys);
    return true;
}
