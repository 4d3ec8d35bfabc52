#include "client/vegetation.h"

#include "client/bake_reader.h"
#include "client/canopy.h"
#include "client/part.h"
#include "client/plant_cells.h"
#include "client/stream.h"
#include "render/plant_pool.h"
#include "render/plants.h"
#include "render/tile_cache.h"

#include <string.h>

typedef struct placed_plants {
    plant_instance *plants;
    int count;
    plant_batch batch;
    bool is_stored;
} placed_plants;

static uint8_t *library_file;
static plant_library library;
static bool is_refused;   // the library was whole, but made no sense
static bool is_asked_for; // by a tool, a prop or an edit
static job scatter_job;
static scatter_source source = {&scatter_job, .ground.tile = bake_source_tile};
static placed_plants groups[GROUP_COUNT];

const plant_library *vegetation_library(void) {
    is_asked_for = true;
    return source.library;
}

int vegetation_model(const char *name) {
    return source.library ? plant_model_named(source.library, name) : -1;
}

void vegetation_use_edits(const ground_source *edited, retexturer *retexturer) {
    if (edited->land != source.ground.land || edited->painted_layers != source.ground.painted_layers) {
        plant_cells_outdate(EVERYWHERE, NULL);
    }
    source.ground = *edited;
    source.retexturer = retexturer;
}

void vegetation_changed(map_area area) {
    plant_cells_outdate(area, NULL);
    canopy_outdate(source.ground.manifest, area);
    is_asked_for = true;
}

void vegetation_repainted(map_area area) {
    plant_cells_outdate(area, &source);
}

void vegetation_place(placed_group group, const plant_instance *plants, int count) {
    placed_plants *placed = &groups[group];
    if (count == 0 && placed->count == 0) {
        return;
    }
    client_release(placed->plants);
    placed->count = MIN(count, POOL_PAGES * POOL_PAGE_PLANTS / GROUP_COUNT);
    placed->plants = client_allocate(placed->count * sizeof *plants);
    for (int i = 0; i < placed->count; i++) {
        placed->plants[i] = plants[i];
    }
    placed->is_stored = false;
}

static void start(scene *scene) {
    job_begin(&scatter_job, NULL);
    source.ground.manifest = scene->world;
    source.library = NULL;
    is_refused = false;
    canopy_start();
    for (int group = 0; group < GROUP_COUNT; group++) {
        groups[group].batch = (plant_batch){0};
        groups[group].is_stored = groups[group].count == 0;
    }
}

// Returns activity bits.
static int load_library(const manifest *world) {
    size_t size = world->plant_library_bytes;
    const uint8_t *file = bake_whole(PLANT_LIBRARY_FILE, size);
    const uint8_t *textures = bake_whole(
        PLANT_TEXTURES_FILE, plant_textures_before(world->plant_texture_count, PLANT_TEXTURE_LEVELS));
    if (!file || !textures) {
        return ACTIVITY_WAITING;
    }
    client_release(library_file);
    library_file = memcpy(client_allocate(size), file, size);
    job job;
    job_begin(&job, NULL);
    is_refused = !plant_library_decode(&job, PLANT_LIBRARY_FILE, (bytes){library_file, size}, &library);
    if (!is_refused && library.header->texture_count != world->plant_texture_count) {
        is_refused = true;
        job_fail(&job, KNOLL_ERROR_INPUT, "%s: it is not this bake's; bake the world again",
                 PLANT_LIBRARY_FILE);
    }
    if (is_refused) {
        host_failed(job.error.message);
        return 0;
    }
    if (!gpu_has_feature("indirect-first-instance")) {
        host_failed("Plants cannot be drawn properly here: this graphics adapter lacks WebGPU's "
                    "indirect-first-instance. A newer browser or graphics driver may have it.");
    }
    source.library = &library;
    plants_load(&library, textures);
    plant_cells_start(&library);
    return ACTIVITY_CHANGED | ACTIVITY_WORKING;
}

// What was placed by hand comes before what is scattered, which then fits itself into the rest.
static bool store_groups(void) {
    bool has_changed = false;
    for (placed_plants *placed = groups; placed < groups + GROUP_COUNT; placed++) {
        if (!placed->is_stored && !plant_pool_store(&placed->batch, placed->plants, placed->count)) {
            plant_cells_drop_all();
            plant_pool_store(&placed->batch, placed->plants, placed->count);
        }
        has_changed |= !placed->is_stored;
        placed->is_stored = true;
    }
    return has_changed;
}

static int update(scene *scene, float elapsed_s) {
    if (scene->world->plant_library_bytes == 0 || is_refused) {
        return 0;
    }
    if (!stream_has_first_view()) {
        return ACTIVITY_WAITING;
    }
    int activity = canopy_is_outdated(scene->world) ? canopy_load(scene->world) : 0;
    if (!source.library) {
        return activity | (is_asked_for || plant_cells_are_near(scene) ? load_library(scene->world) : 0);
    }
    bool were_placed = store_groups();
    cells_progress cells = plant_cells_update(scene, &source, elapsed_s);
    if (were_placed || cells.have_changed) {
        plant_pool_clear_list();
        for (int group = 0; group < GROUP_COUNT; group++) {
            plant_pool_list(&groups[group].batch, REACH_OF_PROPS);
        }
        plant_cells_list(scene);
    }
    activity |= cells.activity | (were_placed ? ACTIVITY_MOVED : 0);
    // The far forests wait until the plants nearby are done, so they take nothing from a stroke.
    return activity ? activity : canopy_follow_edits(&source);
}

// Plants stand on the baked weights, so they wait for a bake of new rules.
static void restyle(scene *scene) {
    if (source.library && canopy_is_outdated(scene->world)) {
        plant_cells_outdate(EVERYWHERE, NULL);
    }
}

const client_part part_vegetation = {.start = start, .restyle = restyle, .update = update};
