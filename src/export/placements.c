#include "export/placements.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

// Under trees, a tier that would be thinned to less than this adds nothing to the view, and is left out.
#define LEAST_SHARE 0.02

enum { BLOCK_CELLS = 8, SAMPLES_A_SIDE = 8, SAMPLES = SAMPLES_A_SIDE * SAMPLES_A_SIDE, MOST_CELLS = 1 << 17 };

static const char *const tier_names[TIER_COUNT] = {
    [TIER_COVER] = "grass and flowers", [TIER_SHRUBS] = "bushes and rocks", [TIER_TREES] = "trees"};

static void list_add(const export_work *work, placement_list *list, const double world_m[3],
                     const float rotation[4], float scale) {
    if (!RESERVE(work->job, list->items, list->count + 1)) {
        return;
    }
    knoll_region region = work->source->region;
    placement *added = &list->items[list->count++];
    *added = (placement){
        {(float)(world_m[0] - region.west_m), (float)world_m[1], (float)(world_m[2] - region.north_m)},
        .scale = scale};
    float length = hypotf(hypotf(rotation[0], rotation[1]), hypotf(rotation[2], rotation[3]));
    for (int i = 0; i < 4; i++) {
        added->rotation[i] = rotation[i] / length;
    }
}

static void add_prop(const export_work *work, const prop *prop, placements *found) {
    knoll_region region = work->source->region;
    prop_pose pose = prop->pose;
    double at_m[] = {pose.at.x / 1000.0, pose.at.y / 1000.0, pose.at.z / 1000.0};
    if (at_m[0] < region.west_m || at_m[0] > region.east_m || at_m[2] < region.north_m ||
        at_m[2] > region.south_m) {
        return;
    }
    int model = plant_model_named(&found->stock.library, prop->model);
    if (model < 0) {
        job_note(work->job, KNOLL_NOTE_WARNING,
                 "the prop at %.0f,%.0f is left out, as the bake has no model '%s'", at_m[0], at_m[2],
                 prop->model);
        return;
    }
    int32_t ground_mm = 0;
    if (pose.grounded && land_height_at(work->source->edits.land, pose.at.x, pose.at.z, &ground_mm)) {
        at_m[1] += ground_mm / 1000.0;
    }
    // Yaw runs clockwise as seen from above.
    float half_turn = (float)(-pose.yaw_millideg * M_PI / 360000);
    list_add(work, &found->props[model], at_m, (float[]){0, sinf(half_turn), 0, cosf(half_turn)},
             (float)pose.scale / FULL);
}

static bool gather_props(const export_work *work, placements *found) {
    const edited_ground *edits = &work->source->edits;
    SCOPED item_key *keys = NULL;
    size_t count = 0;
    snapshot_keys(edits->snapshot, ITEM_PROP, &keys, &count);
    for (size_t i = 0; i < count; i++) {
        const prop *prop = land_item(edits->land, keys[i]);
        if (prop && prop->model[0] != '\0') {
            add_prop(work, prop, found);
        }
    }
    return job_ok(work->job);
}

// The plants of some cells.
typedef struct plant_block {
    job *job;
    rect cells;
    double share;
    plant_instance *plants;
    size_t count;
} plant_block;

typedef struct tier_scatter {
    const export_work *work;
    const plant_library *library;
    scatter_tier tier;
    rect cells;
    plant_block *blocks;
    int block_count;
} tier_scatter;

// A plant's own bits decide, so that a smaller share is a part of a larger one.
static bool is_kept(const plant_instance *plant, double share) {
    return plant->random < ldexp(share, 32);
}

static bool receive_plants(void *user, const plant_instance *plants, int count) {
    plant_block *block = user;
    if (!RESERVE(block->job, block->plants, block->count + count)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        block->plants[block->count] = plants[i];
        block->count += is_kept(&plants[i], block->share);
    }
    return true;
}

static bool scatter_block(void *context, int index, int) {
    const tier_scatter *scatter = context;
    const export_source *source = scatter->work->source;
    plant_block *block = &scatter->blocks[index];
    rect metres = area_of_squares(block->cells, scatter_cell_side_m(scatter->tier));
    knoll_region whole = source->region;
    scatter_region region = {fmax(metres.x, whole.west_m),
                             fmax(metres.y, whole.north_m),
                             fmin(metres.x + metres.width, whole.east_m),
                             fmin(metres.y + metres.height, whole.south_m),
                             scatter->tier,
                             source->edits.land,
                             snapshot_layers(source->edits.snapshot),
                             receive_plants,
                             block,
                             (uint32_t)((1 - block->share) * UINT32_MAX)};
    return world_scatter(source->job, &source->world, scatter->library, &region);
}

static void add_block(tier_scatter *scatter, rect cells, double share) {
    if (RESERVE(scatter->work->job, scatter->blocks, scatter->block_count + 1)) {
        scatter->blocks[scatter->block_count++] = (plant_block){scatter->work->job, cells, share};
    }
}

static void free_blocks(tier_scatter *scatter) {
    for (int i = 0; i < scatter->block_count; i++) {
        memory_free(scatter->blocks[i].plants);
    }
    memory_free(scatter->blocks);
}

static size_t count_kept(const tier_scatter *scatter, double share) {
    size_t count = 0;
    for (const plant_block *block = scatter->blocks; block < scatter->blocks + scatter->block_count;
         block++) {
        for (size_t i = 0; i < block->count; i++) {
            count += is_kept(&block->plants[i], share);
        }
    }
    return count;
}

static bool run_blocks(tier_scatter *scatter) {
    job *job = scatter->work->job;
    return job_stage(job, "plants", scatter->block_count) &&
           parallel_for(job, scatter->block_count, scatter_block, scatter);
}

// From a few cells, so that plants that cannot fit are never held. It errs on the side of more.
static double guess_share(const tier_scatter *whole, size_t room) {
    rect cells = whole->cells;
    double cell_count = (double)cells.width * cells.height;
    if (cell_count <= SAMPLES) {
        return 1;
    }
    ON_EXIT(free_blocks) tier_scatter sample = *whole;
    for (int i = 0; i < SAMPLES; i++) {
        add_block(&sample,
                  (rect){cells.x + (2 * (i % SAMPLES_A_SIDE) + 1) * cells.width / (2 * SAMPLES_A_SIDE),
                         cells.y + (2 * (i / SAMPLES_A_SIDE) + 1) * cells.height / (2 * SAMPLES_A_SIDE), 1,
                         1},
                  1);
    }
    run_blocks(&sample);
    return fmin(1.25 * (double)room / fmax((double)count_kept(&sample, 1) * cell_count / SAMPLES, 1), 1);
}

static void keep_plants(const tier_scatter *scatter, double share, placements *found) {
    for (const plant_block *block = scatter->blocks; block < scatter->blocks + scatter->block_count;
         block++) {
        for (const plant_instance *plant = block->plants; plant < block->plants + block->count; plant++) {
            const float *at = plant->position_m;
            const int16_t *turn = plant->rotation;
            if (is_kept(plant, share)) {
                list_add(scatter->work, &found->plants[plant->model], (double[]){at[0], at[1], at[2]},
                         (float[]){turn[0], turn[1], turn[2], turn[3]}, plant->scale);
            }
        }
    }
}

static rect cells_over(knoll_region region, scatter_tier tier) {
    double side_m = scatter_cell_side_m(tier);
    return area_between((int64_t)(region.west_m / side_m), (int64_t)(region.north_m / side_m),
                        (int64_t)ceil(region.east_m / side_m) - 1,
                        (int64_t)ceil(region.south_m / side_m) - 1);
}

static void warn_of_thinning(job *job, scatter_tier tier, double share) {
    if (share == 0) {
        job_note(job, KNOLL_NOTE_WARNING,
                 "the limit on plants leaves no room for %s%s; export a --region, or raise --max-plants",
                 tier_names[tier], tier == TIER_COVER ? "" : " or anything smaller");
    } else {
        job_note(job, KNOLL_NOTE_WARNING,
                 "the limit on plants keeps %.2g%% of the %s, evenly%s; for more, export a --region or raise "
                 "--max-plants",
                 fmin(100 * share, 99), tier_names[tier], tier == TIER_COVER ? "" : ", and nothing smaller");
    }
}

static void gather_tier(const export_work *work, scatter_tier tier, size_t *room, placements *found) {
    ON_EXIT(free_blocks)
    tier_scatter scatter = {work, &found->stock.library, tier, cells_over(work->source->region, tier)};
    // Scattering takes as long however few plants are kept.
    bool is_vast = (double)scatter.cells.width * scatter.cells.height > (double)MAX(MOST_CELLS, *room / 2);
    double share = is_vast ? 0 : guess_share(&scatter, *room);
    double least_share = placements_count(found->plants) > 0 ? LEAST_SHARE : 0;
    for (rect cells = {0}; share > least_share && area_next_piece(scatter.cells, BLOCK_CELLS, &cells);) {
        add_block(&scatter, cells, share);
    }
    run_blocks(&scatter);
    size_t count = count_kept(&scatter, share);
    for (; count > *room; count = count_kept(&scatter, share)) {
        share *= 0.999 * (double)*room / (double)count;
    }
    share = share > least_share ? share : 0;
    keep_plants(&scatter, share, found);
    if (share < 1) {
        warn_of_thinning(work->job, tier, share);
    }
    *room = share < 1 ? 0 : *room - count;
}

static bool has_species(const plant_header *header, scatter_tier tier) {
    for (int i = 0; i < header->rules.layer_count; i++) {
        if (scatter_tier_of(header->species[i].kind) == tier) {
            return true;
        }
    }
    return false;
}

bool placements_gather(const export_work *work, int usual_most_plants, placements *found) {
    job *job = work->job;
    const baked_world *world = &work->source->world;
    if (!world_read_plants(job, world, &found->stock) ||
        !world_read_plant_textures(job, world, &found->textures) || !gather_props(work, found)) {
        return false;
    }
    size_t room = work->desc->max_plants >= 0 ? work->desc->max_plants : usual_most_plants;
    for (int tier = TIER_TREES; room > 0 && tier >= TIER_COVER && job_ok(job); tier--) {
        if (has_species(found->stock.library.header, tier)) {
            gather_tier(work, tier, &room, found);
        }
    }
    return job_ok(job);
}

void placements_free(placements *found) {
    for (int model = 0; model < MAX_PLANT_MODELS; model++) {
        memory_free(found->plants[model].items);
        memory_free(found->props[model].items);
    }
    texture_free(&found->textures);
    world_plants_free(&found->stock);
}

size_t placements_count(const placement_list lists[MAX_PLANT_MODELS]) {
    size_t count = 0;
    for (int model = 0; model < MAX_PLANT_MODELS; model++) {
        count += lists[model].count;
    }
    return count;
}
