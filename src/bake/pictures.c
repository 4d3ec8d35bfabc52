#include "bake/pictures.h"

#include "bake/level_grid.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/image.h"
#include "formats/world_maps.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PICTURE_SIDE = 1024, MAX_PICTURES = MASK_COUNT + MAX_LAYERS };

static const char *const mask_files[MASK_COUNT] = {
    [MASK_HEIGHT] = "height",       [MASK_SLOPE] = "slope",   [MASK_ASPECT] = "aspect",
    [MASK_CURVATURE] = "curvature", [MASK_CAVITY] = "cavity", [MASK_OCCLUSION] = "occlusion",
    [MASK_FLOW] = "flow",           [MASK_GULLY] = "gully",   [MASK_DEPTH] = "depth",
    [MASK_SHORE] = "shore",
};

// Pictures are counted through the masks and then the layers. The name is empty if there is no such one.
static path picture_name(const manifest *manifest, int index) {
    int layer = index - MASK_COUNT;
    bool lacks_sea = (index == MASK_DEPTH || index == MASK_SHORE) && !manifest->masks.has_sea;
    if (lacks_sea || layer >= manifest->rules.layer_count) {
        return (path){0};
    }
    return layer < 0 ? path_format(PICTURES_FOLDER "/masks/%s.png", mask_files[index])
                     : path_format(PICTURES_FOLDER "/layers/%s.png", manifest->layers[layer].name);
}

typedef struct grey_scale {
    float black, white;
    bool is_root; // for masks that are mostly faint
} grey_scale;

static grey_scale scale_of(const manifest *manifest, mask_id mask) {
    const manifest_packing *packing = &manifest->packing;
    switch (mask) {
    case MASK_HEIGHT:
        return (grey_scale){manifest->lowest_m, manifest->highest_m};
    case MASK_SLOPE:
        return (grey_scale){0, 90, true};
    case MASK_ASPECT:
        return (grey_scale){0, 360};
    case MASK_CURVATURE:
        return (grey_scale){-packing->curvature_scale, packing->curvature_scale};

    case MASK_FLOW:
        return (grey_scale){packing->flow_low, packing->flow_high};
    case MASK_DEPTH:
        return (grey_scale){0, (float)manifest->masks.sea_level_m - manifest->lowest_m};
    case MASK_SHORE:
        return (grey_scale){0, (float)fmax(manifest_extent_x_m(manifest), manifest_extent_z_m(manifest)) / 4};
    default:
        return (grey_scale){0, 1, true};
    }
}

typedef struct album {
    job *job;
    const manifest *manifest;
    staging *beside;
    mask_tiles *masks;
    level_maps weights;
    grid_size size;
    size_t picture_size;
    uint8_t *pictures;
} album;

static bool draw_tile(void *context, int index, int worker) {
    const album *album = context;
    rect area = tile_area(album->size.width, album->size.height, MASK_TILE_SIDE, index);
    uint8_t *corner = album->pictures + area.y * album->size.width + area.x;
    mask_tile tile;
    if (!mask_tiles_fetch(album->masks, worker, area, &tile)) {
        return false;
    }
    for (mask_id mask = 0; mask < MASK_COUNT; mask++) {
        grey_scale scale = scale_of(album->manifest, mask);
        float per_unit = 1 / fmaxf(scale.white - scale.black, 1e-12f);
        for (int y = 0; y < area.height; y++) {
            const float *values = mask_tile_values(&tile, mask) + y * tile.stride;
            uint8_t *row = corner + mask * album->picture_size + y * album->size.width;
            for (int x = 0; x < area.width; x++) {
                float share = CLAMP((values[x] - scale.black) * per_unit, 0.0f, 1.0f);
                row[x] = (uint8_t)((scale.is_root ? sqrtf(share) : share) * 255 + 0.5f);
            }
        }
    }
    weights_read(&album->weights, area,
                 (weight_planes){corner + MASK_COUNT * album->picture_size,
                                 album->manifest->rules.layer_count, album->size.width, album->picture_size});
    return true;
}

static bool write_picture(void *context, int index, int) {
    const album *album = context;
    path name = picture_name(album->manifest, index);
    if (name.text[0] == '\0') {
        return true;
    }
    image picture = {album->size.width, album->size.height, 1, IMAGE_U8,
                     album->pictures + index * album->picture_size};
    name = staging_path(album->beside, name.text);
    return image_write_png(album->job, name.text, &picture);
}

bool pictures_write(job *job, compute_device *device, const site *site, const baked_world *world,
                    staging *beside) {
    const manifest *manifest = &world->manifest;
    int level = 0;
    while (MAX(manifest->texels.width, manifest->texels.height) > MAX_PICTURE_SIDE << level) {
        level++;
    }
    grid_size size = level_size(manifest, TILES_WEIGHTS, level);
    int tiles = tile_count(size.width, size.height, MASK_TILE_SIDE);
    int count = MASK_COUNT + manifest->rules.layer_count;
    album album = {job, manifest, beside, .size = size, .picture_size = (size_t)size.width * size.height};
    mask_tiles_desc masks = {&site->survey, level_grid(site, manifest->texels, level), ALL_MASKS,
                             MASK_TILE_SIDE};

    SCOPED uint8_t *pictures = album.pictures = memory_alloc(job, count, album.picture_size);
    bool written = pictures && job_stage(job, "pictures", tiles + count) &&
                   (album.masks = mask_tiles_create(job, device, &masks)) &&
                   world_read_level(job, world, TILES_WEIGHTS, level, &album.weights) &&
                   ranks_for(job, tiles, draw_tile, &album) &&
                   ranks_combine(job, REDUCE_OR, pictures, count * album.picture_size) &&
                   ranks_for(job, count, write_picture, &album);
    level_maps_free(&album.weights);
    return written;
}

static bool has_picture(const manifest *manifest, const char *name) {
    for (int index = 0; index < MAX_PICTURES; index++) {
        path own = picture_name(manifest, index);
        if (strcmp(own.text, name) == 0) {
            return true;
        }
    }
    return false;
}

void pictures_remove_stale(const char *folder, const manifest *before, const manifest *now) {
    for (int index = 0; index < MAX_PICTURES; index++) {
        path name = picture_name(before, index);
        if (name.text[0] != '\0' && !has_picture(now, name.text)) {
            name = path_format("%s/%s", folder, name.text);
            unlink(name.text);
        }
    }
}
