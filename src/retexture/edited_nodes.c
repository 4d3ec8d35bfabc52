#include "retexture/source.h"

#include <math.h>

typedef struct node_place {
    unsigned x, z;
} node_place;

// Finds the node's column, and returns its place in it.
static node_place seek(node_reader *reader, int x, int z) {
    rect nodes = reader->land->grid.nodes;
    node_place node = {CLAMP(x, 0, nodes.width - 1), CLAMP(z, 0, nodes.height - 1)};
    chunk_place column = {.x = (int)(node.x / CHUNK_SIDE), .z = (int)(node.z / CHUNK_SIDE)};
    if (!reader->has_column || column.x != reader->column.x || column.z != reader->column.z) {
        reader->has_column = true;
        reader->column = column;
        reader->heights = land_item(reader->land, chunk_key(ITEM_HEIGHTS, column));
        reader->paint = land_item(reader->land, chunk_key(ITEM_PAINT, column));
        reader->coarse = land_item(reader->land, chunk_key(ITEM_COARSE, column));
    }
    return (node_place){node.x % CHUNK_SIDE, node.z % CHUNK_SIDE};
}

static unsigned coarse_index(node_place at) {
    return at.z / COARSE_STEP * COARSE_SIDE + at.x / COARSE_STEP;
}

// Of a node that coarse chunks hold.
static int64_t held_delta_mm(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    if (reader->heights) {
        return reader->heights[at.z * CHUNK_SIDE + at.x];
    }
    return reader->coarse ? reader->coarse->heights[coarse_index(at)] : 0;
}

int32_t node_delta_mm(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    int east = (int)(at.x % COARSE_STEP);
    int south = (int)(at.z % COARSE_STEP);
    if (reader->heights || !reader->coarse || (east == 0 && south == 0)) {
        return (int32_t)held_delta_mm(reader, x, z);
    }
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

paint_node node_paint(node_reader *reader, int x, int z) {
    node_place at = seek(reader, x, z);
    if (reader->paint) {
        return reader->paint[at.z * CHUNK_SIDE + at.x];
    }
    return reader->coarse ? reader->coarse->paint[coarse_index(at)] : (paint_node){0};
}

bool source_deltas(const ground_source *source, node_grid grid, int32_t *deltas_mm) {
    node_reader reader = {source->land};
    int step = 1 << grid.level;
    int32_t any = 0;
    for (int y = grid.points.y; y < grid.points.y + grid.points.height; y++) {
        for (int x = grid.points.x; x < grid.points.x + grid.points.width; x++) {
            any |= *deltas_mm++ = node_delta_mm(&reader, x * step, y * step);
        }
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
