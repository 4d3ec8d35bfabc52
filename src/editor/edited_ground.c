#include "editor/edited_ground.h"

#include "client/bake_reader.h"
#include "client/overlay.h"
#include "editor/hand.h"
#include "editor/props.h"
#include "editor/room.h"
#include "retexture/retexture.h"
#include "terrain/plane.h"

#include <string.h>

// While the ground keeps changing, a piece of drainage is worked out only this often.
#define DRAIN_PAUSE_S 0.2f

enum { MARK_LEVELS = 20, MARK_BITS = 28, COLUMN_BLOCKS = COARSE_SIDE * COARSE_SIDE };

// A hash of what each block of a column showed when it was last looked at; 0 for no edit.
typedef struct footprint {
    uint32_t heights[COLUMN_BLOCKS], paint[COLUMN_BLOCKS], plants[COLUMN_BLOCKS];
    bool has_fine_heights;
} footprint;

static struct {
    ground_source source;
    retexturer *retexturer;
    key_table footprints;
    key_table marks;           // a quadtree of the columns that have had edits
    float lowest_m, highest_m; // of the edited ground that has been drawn
    float quiet_s, undrained_s;
} ground;

const ground_source *edited_ground_source(void) {
    return &ground.source;
}

static map_area area_of_nodes(rect nodes) {
    double cell_m = node_spacing_m(&ground.source, 0);
    return (map_area){nodes.x * cell_m, nodes.y * cell_m, (nodes.x + nodes.width - 1) * cell_m,
                      (nodes.y + nodes.height - 1) * cell_m};
}

// ---- Where there are edits

static uint64_t mark_key(int level, int x, int y) {
    return ((uint64_t)(level + 1) << MARK_BITS | (uint64_t)y) << MARK_BITS | (uint64_t)x;
}

static void mark(chunk_place column) {
    for (int level = 0; level < MARK_LEVELS; level++) {
        key_table_add(room_job(), &ground.marks, mark_key(level, column.x >> level, column.z >> level));
    }
}

static bool is_marked(int level, int x, int y, rect columns) {
    if (!areas_meet(area_of_squares((rect){x, y, 1, 1}, 1 << level), columns) ||
        !key_table_find(&ground.marks, mark_key(level, x, y))) {
        return false;
    }
    for (int child = 0; level > 0 && child < 4; child++) {
        if (is_marked(level - 1, 2 * x + child % 2, 2 * y + child / 2, columns)) {
            return true;
        }
    }
    return level == 0;
}

static bool has_edits(map_area area) {
    if (ground.marks.count == 0) {
        return false;
    }
    rect nodes = land_nodes_over(&ground.source.land->grid, (int64_t)(area.west_m * 1000),
                                 (int64_t)(area.north_m * 1000), (int64_t)(area.east_m * 1000),
                                 (int64_t)(area.south_m * 1000));
    rect columns = area_in_squares(rect_grown(nodes, RETEXTURE_REACH_CELLS), CHUNK_SIDE);
    // The smallest square of the tree that holds them all.
    int apart =
        (columns.x ^ (columns.x + columns.width - 1)) | (columns.y ^ (columns.y + columns.height - 1));
    int level = MIN(apart ? 32 - __builtin_clz(apart) : 0, MARK_LEVELS - 1);
    return is_marked(level, MAX(columns.x, 0) >> level, MAX(columns.y, 0) >> level, columns);
}

static bool grid_has_edits(const sample_grid *grid) {
    return has_edits((map_area){grid->x_m, grid->z_m, grid->x_m + (grid->columns - 1) * grid->step_x_m,
                                grid->z_m + (grid->rows - 1) * grid->step_z_m});
}

// ---- The overlay

static void add_heights(const sample_grid *grid, float *heights_m) {
    bool is_edited = grid_has_edits(grid) && source_add_deltas(&ground.source, grid, heights_m);
    for (int i = 0; is_edited && i < grid->columns * grid->rows; i++) {
        ground.lowest_m = MIN(ground.lowest_m, heights_m[i]);
        ground.highest_m = MAX(ground.highest_m, heights_m[i]);
    }
}

static bool lay_weights(const sample_grid *grid, const weight_layout *weights) {
    return !grid_has_edits(grid) || retexture(ground.retexturer, grid, weights);
}

void edited_ground_begin(const manifest *world, const land *land, const layer_names *layers) {
    ground.source = (ground_source){world, bake_source_tile, NULL, land, layers};
    ground.lowest_m = world->lowest_m;
    ground.highest_m = world->highest_m;
    retexturer_destroy(ground.retexturer);
    ground.retexturer = retexturer_create(room_job(), &ground.source, DRAIN_LATER);
    vegetation_use_edits(&ground.source, ground.retexturer);
    overlay = (ground_overlay){.heights = add_heights, .repaints = has_edits, .weights = lay_weights};
}

static void fetch_around(tile_set set, int level, world_point centre, double radius_m) {
    enum { PATCH_REACH_TEXELS = 48 };
    const manifest *world = ground.source.manifest;
    grid_size size = level_size(world, set, 0);
    double per_x_m = ldexp(size.width / manifest_extent_x_m(world), -level);
    double per_z_m = ldexp(size.height / manifest_extent_z_m(world), -level);
    rect texels =
        area_between((int)((centre.x - radius_m) * per_x_m), (int)((centre.z - radius_m) * per_z_m),
                     (int)((centre.x + radius_m) * per_x_m), (int)((centre.z + radius_m) * per_z_m));
    grid_size all = level_tiles(world, set, level);
    rect tiles = area_overlap(area_in_squares(rect_grown(texels, PATCH_REACH_TEXELS), TILE_SIDE),
                              (rect){0, 0, all.width, all.height});
    for (rect tile = {0}; area_next_piece(tiles, 1, &tile);) {
        bake_tile((tile_id){set, level, tile.x, tile.y});
    }
}

void edited_ground_prepare(world_point centre, double radius_m) {
    static const tile_set sets[] = {TILES_HEIGHTS, TILES_MASKS, TILES_WEIGHTS, TILES_OCCLUSION};
    for (int i = 0; i < COUNT_OF(sets); i++) {
        for (int level = 0; level < tile_levels(ground.source.manifest, sets[i]); level++) {
            fetch_around(sets[i], level, centre, radius_m);
        }
    }
}

// ---- Changes

// Either may be NULL. `fine` is a chunk's words, and `coarse` has one for each block.
static void hash_blocks(const uint32_t *fine, const uint32_t *coarse, uint32_t hashes[COLUMN_BLOCKS]) {
    memset(hashes, 0, sizeof(uint32_t[COLUMN_BLOCKS]));
    for (int i = 0; fine && i < CHUNK_NODES; i++) {
        uint32_t *hash = &hashes[i / CHUNK_SIDE / COARSE_STEP * COARSE_SIDE + i % CHUNK_SIDE / COARSE_STEP];
        *hash = __builtin_rotateleft32((*hash ^ fine[i]) * 0x9e3779b1U, 13);
    }
    if (!fine && coarse) {
        memcpy(hashes, coarse, sizeof(uint32_t[COLUMN_BLOCKS]));
    }
}

// Brings a column's hashes of one kind up to date, and returns the nodes that differ.
static rect compare(item_kind kind, chunk_place column, uint32_t known[COLUMN_BLOCKS]) {
    const coarse_chunk *coarse = land_item(ground.source.land, chunk_key(ITEM_COARSE, column));
    const void *stand_in = !coarse                ? NULL
                           : kind == ITEM_HEIGHTS ? (const void *)coarse->heights
                           : kind == ITEM_PAINT   ? (const void *)coarse->paint
                                                  : coarse->plants;
    uint32_t hashes[COLUMN_BLOCKS];
    hash_blocks(land_item(ground.source.land, chunk_key(kind, column)), stand_in, hashes);
    rect blocks = {0};
    for (int i = 0; i < COLUMN_BLOCKS; i++) {
        if (hashes[i] != known[i]) {
            known[i] = hashes[i];
            blocks = area_around_both(blocks, (rect){column.x * COARSE_SIDE + i % COARSE_SIDE,
                                                     column.z * COARSE_SIDE + i / COARSE_SIDE, 1, 1});
        }
    }
    return area_of_squares(blocks, COARSE_STEP);
}

static void column_changed(chunk_place column) {
    footprint *known =
        key_table_obtain(room_job(), &ground.footprints, chunk_key(ITEM_COARSE, column), sizeof *known);
    if (!known) {
        return;
    }
    rect planted = compare(ITEM_PLANTS, column, known->plants);
    if (!area_is_empty(planted)) {
        vegetation_changed(area_of_nodes(rect_grown(planted, 1)));
    }
    rect sculpted = compare(ITEM_HEIGHTS, column, known->heights);
    rect nodes = area_around_both(sculpted, compare(ITEM_PAINT, column, known->paint));
    bool had_fine_heights = known->has_fine_heights;
    known->has_fine_heights = land_item(ground.source.land, chunk_key(ITEM_HEIGHTS, column)) != NULL;
    if (area_is_empty(nodes)) {
        return;
    }
    mark(column);
    ground.quiet_s = 0;
    // A coarse height also shapes the block before it.
    if (!area_is_empty(sculpted) && !(had_fine_heights && known->has_fine_heights)) {
        nodes = area_around_both(nodes, (rect){nodes.x - COARSE_STEP, nodes.y - COARSE_STEP, 1, 1});
    }
    retexturer_outdate(ground.retexturer, nodes, !area_is_empty(sculpted));
    overlay_changed(area_of_nodes(rect_grown(nodes, RETEXTURE_REACH_CELLS)));
    if (!area_is_empty(sculpted)) {
        props_ground_changed(area_of_nodes(rect_grown(sculpted, 1)));
    }
}

void edited_ground_changed(item_key key) {
    chunk_place place = key_place(key);
    if (key_kind(key) == ITEM_CAVE) {
        rect nodes = area_of_squares((rect){place.x, place.z, 1, 1}, CAVE_SIDE);
        vegetation_changed(area_of_nodes(rect_grown(nodes, 1)));
        props_ground_changed(area_of_nodes(rect_grown(nodes, CAVE_SIDE))); // as far as daylight goes
    } else {
        column_changed(place);
    }
}

int edited_ground_update(scene *scene, float elapsed_s) {
    scene->lowest_m = ground.lowest_m;
    scene->highest_m = ground.highest_m;
    ground.quiet_s += elapsed_s;
    ground.undrained_s += elapsed_s;
    // A piece takes most of a frame, which a stroke cannot spare.
    if (hand_now()->is_down || MAX(ground.quiet_s, ground.undrained_s) < DRAIN_PAUSE_S) {
        return retexturer_owes_drainage(ground.retexturer) ? ACTIVITY_WORKING : 0;
    }
    ground.undrained_s = 0;
    drained_piece piece = retexturer_drain(ground.retexturer);
    if (area_is_empty(piece.nodes)) {
        return piece.is_due ? ACTIVITY_WAITING : 0;
    }
    overlay_repainted(area_of_nodes(piece.nodes), piece.spacing_m);
    vegetation_repainted(area_of_nodes(piece.nodes));
    return ACTIVITY_WORKING;
}
