#include "bake/plant_files.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/kept_tiles.h"
#include "plants/build.h"
#include "plants/canopy.h"
#include "plants/world_plants.h"
#include "world/areas.h"

#include <math.h>
#include <string.h>

// Further from the sea than this, every distance is the same to a plant.
#define FARTHEST_SHORE_M 16384.0f

void plants_key_add(const plan *plan, digest *key) {
    const recipe_plants *recipe = &plan->recipe.plants;
    DIGEST_ADD(key, plan->models.key);
    DIGEST_ADD(key, plan->scatter);
    for (int i = 0; i < recipe->model_count; i++) {
        recipe_model entry = recipe->models[i];
        entry.line = 0;
        DIGEST_ADD(key, entry);
    }
    for (int i = 0; i < recipe->material_count; i++) {
        recipe_plant_material entry = recipe->materials[i];
        entry.line = 0;
        DIGEST_ADD(key, entry);
    }
}

uint32_t plants_stored_masks(const plan *plan) {
    return plant_rules_masks(&plan->scatter.rules, -1) & (MASK_BIT(MASK_GULLY) | MASK_BIT(MASK_SHORE));
}

typedef struct map_maker {
    job *job;
    const plan *plan;
    plant_header *header;
    uint8_t *bytes;
} map_maker;

// The maps are texel-centred over the world, which may be a window of the heightmap.
static bool fill_maps(compute_device *device, void *context) {
    const map_maker *maker = context;
    const site *site = &maker->plan->site;
    int width = maker->header->maps[0].width;
    int height = maker->header->maps[0].height;
    double spacing_x_m = site->extent_x_m / width;
    double spacing_z_m = site->extent_z_m / height;
    mask_grid grid = {site->grid.origin_x_m + (spacing_x_m - site->grid.spacing_x_m) / 2,
                      site->grid.origin_z_m + (spacing_z_m - site->grid.spacing_z_m) / 2, spacing_x_m,
                      spacing_z_m};
    mask_tiles_desc desc = {&site->survey, grid, plants_stored_masks(maker->plan), MASK_TILE_SIDE};
    mask_tiles *tiles = mask_tiles_create(maker->job, device, &desc);
    for (int i = 0; tiles && i < tile_count(width, height, MASK_TILE_SIDE); i++) {
        rect area = tile_area(width, height, MASK_TILE_SIDE, i);
        mask_tile tile;
        if (!mask_tiles_fetch(tiles, 0, area, &tile)) {
            return false;
        }
        for (const plant_map *map = maker->header->maps; map < maker->header->maps + maker->header->map_count;
             map++) {
            const float *values = mask_tile_values(&tile, (mask_id)map->mask);
            for (int y = 0; y < area.height; y++) {
                uint8_t *row = maker->bytes + map->first_byte + (area.y + y) * width + area.x;
                for (int x = 0; x < area.width; x++) {
                    row[x] =
                        (uint8_t)(sqrtf(saturate(values[y * tile.stride + x] / map->scale)) * 255.0f + 0.5f);
                }
            }
        }
    }
    return tiles != NULL;
}

static bool make_maps(map_maker *maker) {
    const site *site = &maker->plan->site;
    plant_header *header = maker->header;
    int shrink = DIVIDE_UP(MAX(site->texels_x, site->texels_z), MAX_PLANT_MAP_SIDE);
    for (uint32_t masks = plants_stored_masks(maker->plan); masks; masks &= masks - 1) {
        int mask = __builtin_ctz(masks);
        plant_map *map = &header->maps[header->map_count++];
        *map = (plant_map){mask, DIVIDE_UP(site->texels_x, shrink), DIVIDE_UP(site->texels_z, shrink),
                           header->map_byte_count, mask == MASK_SHORE ? FARTHEST_SHORE_M : 1.0f};
        header->map_byte_count += map->width * map->height;
    }
    return header->map_count == 0 || ((maker->bytes = ALLOC(maker->job, uint8_t, header->map_byte_count)) &&
                                      compute_run_on_cpu(maker->job, fill_maps, maker));
}

static void copy_entry(void *context, int, uint8_t *contents) {
    const bytes *from = context;
    memcpy(contents, from->data, from->size);
}

static bool write_file(job *job, const baked_world *world, const char *file, bytes contents) {
    path name = path_format("%s/%s", world->folder.text, file);
    return shard_write(job, name.text, &(shard_contents){1, contents.size, copy_entry, &contents});
}

static bool write_portraits(job *job, const baked_world *world, const image *portraits) {
    path name = path_format("%s/" PLANT_PORTRAITS_FILE, world->folder.text);
    bytes png = {0};
    bool written =
        image_encode_png(job, portraits, &png) && write_at_once(job, name.text, png.data, png.size);
    memory_free(png.data);
    return written;
}

bool plant_library_write(job *job, const plan *plan, draft *draft) {
    manifest *manifest = &draft->world.manifest;
    if (draft->kept[PART_PLANTS]) {
        manifest->plant_library_bytes = draft->current.manifest.plant_library_bytes;
        manifest->plant_texture_count = draft->current.manifest.plant_texture_count;
    }
    if (draft->kept[PART_PLANTS] || plan->models.model_count == 0) {
        return true;
    }
    plant_header header = plan->scatter;
    map_maker maps = {job, plan, &header};
    ON_EXIT(built_plants_free) built_plants built = {0};
    bool made =
        make_maps(&maps) &&
        plants_build(job, &(plant_build_desc){&plan->models, &plan->recipe.plants, &header, maps.bytes},
                     &built);
    memory_free(maps.bytes);
    if (!made) {
        return false;
    }
    manifest->plant_library_bytes = (int)built.library.size;
    manifest->plant_texture_count = built.textures.layer_count;
    return write_file(job, &draft->world, PLANT_LIBRARY_FILE, built.library) &&
           write_file(job, &draft->world, PLANT_TEXTURES_FILE,
                      (bytes){built.textures.data, texture_size(&built.textures)}) &&
           write_portraits(job, &draft->world, &built.portraits);
}

typedef struct canopy_work {
    job *job;
    const baked_world *world;
    const plant_library *library;
    grid_size size;
    uint8_t (*texels)[4];
} canopy_work;

static bool draw_canopy_band(void *context, int band, int) {
    const canopy_work *work = context;
    ON_EXIT(kept_tiles_free) kept_tiles tiles = {work->job, work->world};
    scatter_source source = {work->job, work->library, {&work->world->manifest, kept_tiles_get, &tiles}};
    int width = work->size.width;
    int top = band * CANOPY_SQUARE_SIDE;
    rect rows = {0, top, width, MIN(CANOPY_SQUARE_SIDE, work->size.height - top)};
    for (rect square = {}; area_next_piece(rows, CANOPY_SQUARE_SIDE, &square);) {
        if (!canopy_draw(&source, square, work->texels + top * width + square.x, width)) {
            return false;
        }
    }
    return true;
}

bool canopy_write(job *job, const draft *draft) {
    const baked_world *world = &draft->world;
    if (draft->kept[PART_CANOPY] || world->manifest.plant_library_bytes == 0) {
        return true;
    }
    grid_size size = canopy_size(&world->manifest);
    int bands = DIVIDE_UP(size.height, CANOPY_SQUARE_SIDE);
    size_t byte_count = (size_t)4 * size.width * size.height;
    SCOPED uint8_t *texels = ALLOC(job, uint8_t, byte_count);
    ON_EXIT(world_plants_free) world_plants plants = {};
    canopy_work work = {job, world, &plants.library, size, (uint8_t (*)[4])texels};
    if (!texels || !job_stage(job, "canopy", (uint64_t)bands) || !world_read_plants(job, world, &plants) ||
        !ranks_for(job, bands, draw_canopy_band, &work) ||
        !ranks_combine(job, REDUCE_OR, texels, byte_count)) {
        return false;
    }
    ON_LEADER(job) {
        write_file(job, world, CANOPY_FILE, (bytes){texels, byte_count});
    }
    return job_ok(job);
}
