// One walk over the fields both writes and reads a manifest, and checks each value either way.
#include "formats/manifest.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "worlds are stored in little-endian order");

static const char magic[8] = {'K', 'N', 'O', 'L', 'L', 'M', 'A', 'N'};

typedef struct stream {
    uint8_t *at, *end;
    bool writing, broken;
} stream;

static void require(stream *stream, bool holds) {
    stream->broken |= !holds;
}

static void walk_bytes(stream *stream, void *data, size_t size) {
    require(stream, size <= (size_t)(stream->end - stream->at));
    if (!stream->broken) {
        memcpy(stream->writing ? stream->at : data, stream->writing ? data : stream->at, size);
        stream->at += size;
    }
}

// For an int or an enum. A value out of range becomes `low`, so the walk can go on safely.
static void walk_int(stream *stream, void *field, int low, int high) {
    int32_t *value = field;
    walk_bytes(stream, value, sizeof *value);
    require(stream, *value >= low && *value <= high);
    *value = stream->broken ? low : *value;
}

static void walk_bool(stream *stream, bool *value) {
    int32_t number = *value;
    walk_int(stream, &number, 0, 1);
    *value = number;
}

static void walk_float(stream *stream, float *value, float low, float high) {
    walk_bytes(stream, value, sizeof *value);
    require(stream, *value >= low && *value <= high);
}

static void walk_double(stream *stream, double *value, double low, double high) {
    walk_bytes(stream, value, sizeof *value);
    require(stream, *value >= low && *value <= high);
}

static void walk_text(stream *stream, char *text, int size) {
    int length = (int)strnlen(text, (size_t)size);
    walk_int(stream, &length, 0, size - 1);
    walk_bytes(stream, text, (size_t)length);
}

static void walk_size(stream *stream, grid_size *size, int least) {
    walk_int(stream, &size->width, least, WORLD_MAX_SIDE);
    walk_int(stream, &size->height, least, WORLD_MAX_SIDE);
    require(stream, (size->width == 0) == (size->height == 0));
}

static void walk_place(stream *stream, georeference *place) {
    walk_bool(stream, &place->is_placed);
    for (int axis = 0; axis < 2; axis++) {
        walk_double(stream, &place->corner[axis], -DBL_MAX, DBL_MAX);
        walk_double(stream, &place->column_step[axis], -DBL_MAX, DBL_MAX);
        walk_double(stream, &place->row_step[axis], -DBL_MAX, DBL_MAX);
    }
    geo_keys *keys = &place->keys;
    walk_int(stream, &keys->directory_count, 0, COUNT_OF(keys->directory));
    walk_bytes(stream, keys->directory, (size_t)keys->directory_count * sizeof keys->directory[0]);
    walk_int(stream, &keys->number_count, 0, COUNT_OF(keys->numbers));
    walk_bytes(stream, keys->numbers, (size_t)keys->number_count * sizeof keys->numbers[0]);
    walk_text(stream, keys->text, COUNT_OF(keys->text));
}

static void walk_rule(stream *stream, rule *rule, int least_layer, const manifest *manifest) {
    walk_int(stream, &rule->layer, least_layer, manifest->rules.layer_count - 1);
    walk_int(stream, &rule->image, -1, manifest->mask_image_count - 1);
    walk_float(stream, &rule->strength, 0, 1);
    walk_float(stream, &rule->patches, 0, 1);
    walk_float(stream, &rule->noise, 0, FLT_MAX);
    walk_float(stream, &rule->noise_size_m, 0, FLT_MAX);
    walk_bytes(stream, &rule->seed, sizeof rule->seed);
    walk_int(stream, &rule->range_count, 0, MAX_RULE_RANGES);
    for (rule_range *range = rule->ranges; range < rule->ranges + rule->range_count; range++) {
        walk_int(stream, &range->mask, 0, MASK_COUNT + manifest->mask_image_count - 1);
        walk_float(stream, &range->rise_start, -FLT_MAX, FLT_MAX);
        walk_float(stream, &range->rise_end, -FLT_MAX, FLT_MAX);
        walk_float(stream, &range->fall_start, -FLT_MAX, FLT_MAX);
        walk_float(stream, &range->fall_end, -FLT_MAX, FLT_MAX);
    }
}

static void walk_rules(stream *stream, manifest *manifest) {
    rule_set *set = &manifest->rules;
    walk_int(stream, &manifest->mask_image_count, 0, MAX_MASK_IMAGES);
    walk_int(stream, &set->layer_count, 1, MAX_LAYERS);
    walk_int(stream, &set->shares, 0, 1);
    walk_int(stream, &set->rule_count, 0, MAX_RULES);
    for (int i = 0; i < set->rule_count; i++) {
        walk_rule(stream, &set->rules[i], i > 0 ? set->rules[i - 1].layer : 0, manifest);
    }
}

static void walk_masks(stream *stream, knoll_mask_settings *masks, manifest_packing *packing) {
    walk_double(stream, &masks->curvature_radius_m, 0, FLT_MAX);
    walk_double(stream, &masks->cavity_radius_m, 0, FLT_MAX);
    walk_double(stream, &masks->occlusion_radius_m, 0, FLT_MAX);
    walk_double(stream, &masks->gully_area_m2, 0, FLT_MAX);
    walk_int(stream, &masks->flow, KNOLL_FLOW_AUTO, KNOLL_FLOW_MFD);
    walk_int(stream, &masks->voids, KNOLL_VOIDS_AUTO, KNOLL_VOIDS_HOLES);
    walk_bool(stream, &masks->has_sea);
    walk_double(stream, &masks->sea_level_m, -FLT_MAX, FLT_MAX);
    walk_float(stream, &packing->curvature_scale, FLT_MIN, FLT_MAX);
    walk_float(stream, &packing->flow_low, -FLT_MAX, FLT_MAX);
    walk_float(stream, &packing->flow_high, packing->flow_low + 1, FLT_MAX);
}

static void walk_layer(stream *stream, manifest_layer *layer) {
    walk_text(stream, layer->name, LAYER_NAME_SIZE);
    require(stream, layer->name[0] != '\0' && !strchr(layer->name, '/'));
    walk_int(stream, &layer->role, 0, ROLE_COUNT - 1);
    walk_float(stream, &layer->size_m, FLT_MIN, FLT_MAX);
    walk_float(stream, &layer->relief_m, 0, FLT_MAX);
    for (int channel = 0; channel < 3; channel++) {
        walk_float(stream, &layer->tint[channel], 0, FLT_MAX);
        walk_float(stream, &layer->mean_albedo[channel], 0, FLT_MAX);
    }
    walk_float(stream, &layer->mean_height, 0, 1);
    walk_float(stream, &layer->mean_roughness, 0, 1);
}

static void walk_manifest(stream *stream, manifest *manifest) {
    walk_size(stream, &manifest->samples, 2);
    walk_double(stream, &manifest->cell_x_m, 1e-9, 1e9);
    walk_double(stream, &manifest->cell_z_m, 1e-9, 1e9);
    walk_float(stream, &manifest->lowest_m, -FLT_MAX, FLT_MAX);
    walk_float(stream, &manifest->highest_m, manifest->lowest_m, FLT_MAX);
    walk_bool(stream, &manifest->has_holes);
    walk_bytes(stream, &manifest->base_hash, sizeof manifest->base_hash);
    walk_place(stream, &manifest->place);

    walk_size(stream, &manifest->texels, 1);
    walk_size(stream, &manifest->page_texels, 0);
    walk_rules(stream, manifest);
    walk_masks(stream, &manifest->masks, &manifest->packing);

    walk_int(stream, &manifest->material_side, 4, 8192);
    require(stream, __builtin_popcount((unsigned)manifest->material_side) == 1);
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        walk_layer(stream, &manifest->layers[layer]);
    }
    walk_float(stream, &manifest->blend.triplanar_sharpness, 0, FLT_MAX);
    walk_float(stream, &manifest->blend.height_blend, 0, 1);
    walk_float(stream, &manifest->colour_strength, 0, 1);
    walk_int(stream, &manifest->plant_library_bytes, 0, MAX_PLANT_LIBRARY_BYTES);
    walk_int(stream, &manifest->plant_texture_count, 0, MAX_PLANT_TEXTURES);
    walk_bytes(stream, manifest->part_keys, sizeof manifest->part_keys);
}

bool manifests_take_same_rules(const manifest *one, const manifest *other) {
    bool same = one->rules.layer_count == other->rules.layer_count &&
                one->mask_image_count == other->mask_image_count;
    for (int i = 0; same && i < one->rules.layer_count; i++) {
        same = strcmp(one->layers[i].name, other->layers[i].name) == 0;
    }
    return same;
}

size_t manifest_encode(const manifest *manifest, uint8_t file[MANIFEST_MAX_BYTES]) {
    struct manifest copy = *manifest;
    int32_t version = WORLD_FORMAT_VERSION;
    memcpy(file, magic, sizeof magic);
    stream stream = {.at = file + sizeof magic, .end = file + MANIFEST_MAX_BYTES, .writing = true};
    walk_bytes(&stream, &version, sizeof version);
    walk_manifest(&stream, &copy);
    return stream.broken ? 0 : (size_t)(stream.at - file);
}

static bool check_version(job *job, const char *name, long version) {
    return version == WORLD_FORMAT_VERSION ||
           job_fail(job, KNOLL_ERROR_INPUT,
                    "%s: has format version %ld, and this Knoll reads %d; update Knoll", name, version,
                    WORLD_FORMAT_VERSION);
}

bool manifest_decode(job *job, const char *name, bytes file, manifest *manifest) {
    memset(manifest, 0, sizeof *manifest);
    int32_t version = 0;
    if (file.size < sizeof magic + sizeof version || memcmp(file.data, magic, sizeof magic) != 0) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: is not a manifest; bake the world again", name);
    }
    stream stream = {.at = file.data + sizeof magic, .end = file.data + file.size};
    walk_bytes(&stream, &version, sizeof version);
    if (!check_version(job, name, version)) {
        return false;
    }
    walk_manifest(&stream, manifest);
    return (!stream.broken && stream.at == stream.end) ||
           job_fail(job, KNOLL_ERROR_INPUT, "%s: is damaged; bake the world again", name);
}

pointer_text pointer_encode(const digest_text *bake) {
    pointer_text pointer;
    snprintf(pointer.text, sizeof pointer.text, "{\"knoll_world\": %d, \"bake\": \"%s\"}\n",
             WORLD_FORMAT_VERSION, bake->text);
    return pointer;
}

bool pointer_decode(job *job, const char *name, bytes file, digest_text *bake) {
    pointer_text pointer = {0};
    if (file.size > 0) {
        memcpy(pointer.text, file.data, MIN(file.size, sizeof pointer.text - 1));
    }
    int version = 0;
    int end = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): nine digits cannot overflow
    int found = sscanf(pointer.text, " { \"knoll_world\" : %9d , \"bake\" : \"%32[0-9a-f]\"%n", &version,
                       bake->text, &end);
    if (found >= 1 && !check_version(job, name, version)) {
        return false;
    }
    return (end > 0 && strlen(bake->text) == DIGEST_DIGITS) ||
           job_fail(job, KNOLL_ERROR_INPUT, "%s: is not the pointer of a Knoll world", name);
}
