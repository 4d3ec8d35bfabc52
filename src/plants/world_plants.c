#include "plants/world_plants.h"

#include "base/memory.h"
#include "formats/kept_tiles.h"

#include <math.h>

static bool read_empty_library(job *job, bytes *file) {
    plant_header *header = ALLOC(job, plant_header, 1);
    if (header) {
        plant_header_begin(header);
    }
    *file = (bytes){(uint8_t *)header, sizeof *header};
    return header != NULL;
}

bool world_read_plants(job *job, const baked_world *world, world_plants *plants) {
    size_t size = (size_t)world->manifest.plant_library_bytes;
    bool read = false;
    if (size == 0) {
        read = read_empty_library(job, &plants->file);
    } else {
        plants->file = (bytes){ALLOC(job, uint8_t, size), size};
        read = plants->file.data && world_read_entry(job, world, PLANT_LIBRARY_FILE, 0, plants->file);
    }
    path name = path_format("%s/" PLANT_LIBRARY_FILE, world->folder.text);
    return read && plant_library_decode(job, name.text, plants->file, &plants->library) &&
           (plants->library.header->texture_count == world->manifest.plant_texture_count ||
            job_fail(job, KNOLL_ERROR_INPUT, "%s: belongs to another bake; bake the world again", name.text));
}

void world_plants_free(world_plants *plants) {
    memory_free(plants->file.data);
    *plants = (world_plants){0};
}

bool world_read_plant_textures(job *job, const baked_world *world, texture *textures) {
    *textures = (texture){.format = KNOLL_FORMAT_BC7,
                          .content = KNOLL_CONTENT_COLOUR,
                          .width = PLANT_TEXTURE_SIDE,
                          .height = PLANT_TEXTURE_SIDE,
                          .layer_count = world->manifest.plant_texture_count,
                          .level_count = PLANT_TEXTURE_LEVELS,
                          .is_array = true};
    return textures->layer_count == 0 || (texture_allocate(job, textures) &&
                                          world_read_entry(job, world, PLANT_TEXTURES_FILE, 0,
                                                           (bytes){textures->data, texture_size(textures)}));
}

// Moves those that stand in the region to the front, and counts them.
static int keep_inside(const scatter_region *region, plant_instance *plants, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const float *at = plants[i].position_m;
        if (at[0] >= region->west_m && at[0] < region->east_m && at[2] >= region->north_m &&
            at[2] < region->south_m) {
            plants[kept++] = plants[i];
        }
    }
    return kept;
}

static int cell_at(double metres, double extent_m, scatter_tier tier) {
    return (int)fmin(fmin(fmax(metres, 0.0), extent_m) / scatter_cell_side_m(tier), WORLD_MAX_SIDE);
}

static bool scatter_cells(const scatter_source *source, const scatter_region *region) {
    job *job = source->job;
    scatter_tier tier = region->tier;
    double extent_x_m = manifest_extent_x_m(source->ground.manifest);
    double extent_z_m = manifest_extent_z_m(source->ground.manifest);
    SCOPED plant_instance *plants = ALLOC(job, plant_instance, scatter_capacity(source->library, tier));
    double side_m = scatter_cell_side_m(tier);
    scatter_cell cell = {tier, .z = cell_at(region->north_m, extent_z_m, tier)};
    for (; job_advance(job, 0) && cell.z * side_m < region->south_m &&
           cell.z <= cell_at(region->south_m, extent_z_m, tier);
         cell.z++) {
        cell.x = cell_at(region->west_m, extent_x_m, tier);
        for (; cell.x * side_m < region->east_m && cell.x <= cell_at(region->east_m, extent_x_m, tier);
             cell.x++) {
            int count = keep_inside(region, plants, scatter_fill(source, cell, plants));
            if (!job_ok(job) || (count > 0 && !region->receive(region->user, plants, count))) {
                return false;
            }
        }
    }
    return job_ok(job);
}

bool world_scatter(job *job, const baked_world *world, const plant_library *library,
                   const scatter_region *region) {
    ON_EXIT(kept_tiles_free) kept_tiles tiles = {job, world};
    ground_source ground = {&world->manifest, kept_tiles_get, &tiles, region->land, region->painted_layers};
    scatter_source source = {job, library, ground, retexturer_create(job, &ground, DRAIN_AT_ONCE),
                             region->thinning};
    bool is_done = source.retexturer && scatter_cells(&source, region);
    retexturer_destroy(source.retexturer);
    return is_done;
}
