#include "retexture/source.h"

#include <math.h>

typedef struct node_place {
    unsigned x, z;
} node_place;

// Finds the node's column, and returns its place in it.
static inline node_place seek(node_reader *reader, int x, int z) {
    rect nodes = reader->land->grid.nodes;
    node_place node = {CLAMP(x, 0, nodes.width - 1), CLAMP(z, 0, nodes.height - 1)};
    chunk_place column = {.x = (int)(node.x / CHUNK_SIDE), .z = (int)(node.z / CHUNK_SIDE)};
    if (column.x != reader->column.x || column.z != reader->column.z) {
        reader->column = column;
        reader->known_kinds = 0;
    }
    return (node_place){node.x % CHUNK_SIDE, node.z % CHUNK_SIDE};
}

static const void *item_of(node_reader *reader, item_kind kind) {
    if (!(reader->known_kinds & 1U << kind)) {
        reader->known_kinds |= 1U << kind;
        reader->items[kind] = land_item(reader->land, chunk_key(kind, reader->column));
    }
    return reader->items[kind];
}

static unsigned coarse_index(node_place at) {
    return at.z / COARSE_STEP * COARSE_SIDE + at.x / COARSE_STEP;
}

// Of a node that coarse chunks hold.
static int64_t held_delta_mm(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    const int32_t *heights = item_of(reader, ITEM_HEIGHTS);
    if (heights) {
        return heights[at.z * CHUNK_SIDE + at.x];
    }
    const coarse_chunk *coarse = item_of(reader, ITEM_COARSE);
    return coarse ? coarse->heights[coarse_index(at)] : 0;
}

static int32_t delta_among_held_mm(const node_reader *reader, node_place at) {
    int east = (int)(at.x % COARSE_STEP);
    int south = (int)(at.z % COARSE_STEP);
    int left = reader->column.x * CHUNK_SIDE + (int)at.x - east;
    int top = reader->column.z * CHUNK_SIDE + (int)at.z - south;
    node_reader beside = *reader;
    int64_t rows[2];
    for (int row = 0; row < 2; row++) {
        rows[row] = held_delta_mm(&beside, left, top + row * COARSE_STEP) * (COARSE_STEP - east) +
                    held_delta_mm(&beside, left + COARSE_STEP, top + row * COARSE_STEP) * east;
    }
    return (int32_t)((rows[0] * (COARSE_STEP - south) + rows[1] * south) / COARSE_STEP / COARSE_STEP);
}

int32_t node_delta_mm(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    const int32_t *heights = item_of(reader, ITEM_HEIGHTS);
    if (heights) {
        return heights[at.z * CHUNK_SIDE + at.x];
    }
    if (!item_of(reader, ITEM_COARSE)) {
        return 0;
    }
    bool is_held = at.x % COARSE_STEP == 0 && at.z % COARSE_STEP == 0;
    return is_held ? (int32_t)held_delta_mm(reader, x, z) : delta_among_held_mm(reader, at);
}

paint_node node_paint(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    const paint_node *paint = item_of(reader, ITEM_PAINT);
    if (paint) {
        return paint[at.z * CHUNK_SIDE + at.x];
    }
    const coarse_chunk *coarse = item_of(reader, ITEM_COARSE);
    return coarse ? coarse->paint[coarse_index(at)] : (paint_node){0};
}

int32_t node_plants(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    const int32_t *plants = item_of(reader, ITEM_PLANTS);
    if (plants) {
        return plants[at.z * CHUNK_SIDE + at.x];
    }
    const coarse_chunk *coarse = item_of(reader, ITEM_COARSE);
    return coarse ? coarse->plants[coarse_index(at)] : 0;
}

// Some points of a grid that lie in one column.
static bool read_piece(node_reader *reader, node_grid piece, int32_t *deltas_mm, int stride) {
    rect points = piece.points;
    int step = 1 << piece.level;
    rect nodes = {points.x * step, points.y * step, (points.width - 1) * step + 1,
                  (points.height - 1) * step + 1};
    bool is_inside = area_holds(reader->land->grid.nodes, nodes);
    seek(reader, nodes.x, nodes.y);
    const int32_t *heights = item_of(reader, ITEM_HEIGHTS);
    bool is_plain = is_inside && (heights || !item_of(reader, ITEM_COARSE));
    int32_t any = 0;
    for (int y = 0; y < points.height; y++, deltas_mm += stride) {
        const int32_t *row =
            is_plain && heights ? heights + piece_start(nodes) + y * step * CHUNK_SIDE : NULL;
        for (int x = 0; x < points.width; x++) {
            any |= deltas_mm[x] = row        ? row[x * step]
                                  : is_plain ? 0
                                             : node_delta_mm(reader, nodes.x + x * step, nodes.y + y * step);
        }
    }
    return any;
}

bool source_deltas(const ground_source *source, node_grid grid, int32_t *deltas_mm) {
    node_reader reader = {source->land};
    rect all = grid.points;
    bool any = false;
    for (rect piece = {0}; area_next_piece(all, MAX(CHUNK_SIDE >> grid.level, 1), &piece);) {
        int32_t *first = deltas_mm + (piece.y - all.y) * all.width + piece.x - all.x;
        any |= read_piece(&reader, (node_grid){grid.level, piece}, first, all.width);
    }
    return any;
}

static float delta_between_mm(node_reader *reader, double x, int z) {
    int west = (int)floor(x);
    float west_mm = (float)node_delta_mm(reader, west, z);
    return west_mm + ((float)node_delta_mm(reader, west + 1, z) - west_mm) * (float)(x - west);
}

bool source_add_deltas(const ground_source *source, const sample_grid *grid, float *heights_m) {
    node_reader readers[2] = {{source->land}, {source->land}};
    double nodes_per_m = 1 / node_spacing_m(source, 0);
    bool any = false;
    for (int row = 0; row < grid->rows; row++) {
        double z = (grid->z_m + row * grid->step_z_m) * nodes_per_m;
        int north = (int)floor(z);
        for (int column = 0; column < grid->columns; column++) {
            double x = (grid->x_m + column * grid->step_x_m) * nodes_per_m;
            float north_mm = delta_between_mm(&readers[0], x, north);
            float south_mm = delta_between_mm(&readers[1], x, north + 1);
            float delta_mm = north_mm + (south_mm - north_mm) * (float)(z - north);
            *heights_m++ += delta_mm * 1e-3f;
            any |= delta_mm != 0;
        }
    }
    return any;
}
