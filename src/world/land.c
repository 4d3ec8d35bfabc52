#include "world/land.h"

#include <string.h>

enum {

    TAP_BITS = 16,
    MAX_SAMPLES = CHUNK_SIDE + 4, // that one block of nodes reads along an axis
};

#define WIDEST_SPACING_UM INT64_C(4000000000)

land_grid land_grid_of(int samples_x, int samples_z, int64_t spacing_x_um, int64_t spacing_z_um) {
    spacing_x_um = CLAMP(spacing_x_um, 1, WIDEST_SPACING_UM);
    spacing_z_um = CLAMP(spacing_z_um, 1, WIDEST_SPACING_UM);
    land_grid grid = {samples_x, samples_z, spacing_x_um, spacing_z_um, COARSEST_CELL_MM};
    // A source that is a few percent finer is not worth four times the nodes.
    while (grid.cell_mm > FINEST_CELL_MM && grid.cell_mm * 950 > MIN(spacing_x_um, spacing_z_um)) {
        grid.cell_mm /= 2;
    }
    grid.extent_x_mm = (int32_t)MIN(DIVIDE_UP((samples_x - 1) * spacing_x_um, 1000), MAX_COORDINATE_MM);
    grid.extent_z_mm = (int32_t)MIN(DIVIDE_UP((samples_z - 1) * spacing_z_um, 1000), MAX_COORDINATE_MM);
    return land_grid_with_cell(grid, grid.cell_mm);
}

land_grid land_grid_with_cell(land_grid grid, int32_t cell_mm) {
    grid.cell_mm = cell_mm;
    grid.nodes = area_between(0, 0, DIVIDE_UP(grid.extent_x_mm, grid.cell_mm),
                              DIVIDE_UP(grid.extent_z_mm, grid.cell_mm));
    return grid;
}

rect land_nodes_over(const land_grid *grid, int64_t west_mm, int64_t north_mm, int64_t east_mm,
                     int64_t south_mm) {
    int cell = grid->cell_mm;
    return area_overlap(grid->nodes,
                        area_between(divide_down(west_mm, cell), divide_down(north_mm, cell),
                                     -divide_down(-east_mm, cell), -divide_down(-south_mm, cell)));
}

rect land_column_at(const land_grid *grid, point_mm point) {
    return area_in_squares((rect){point.x, point.z, 1, 1}, grid->cell_mm * CHUNK_SIDE);
}

int32_t millimetres_of(double metres) {
    double rounded = __builtin_floor(metres * 1000.0 + 0.5);
    return __builtin_isnan(rounded) ? 0 : (int32_t)CLAMP(rounded, -MAX_HEIGHT_MM, MAX_HEIGHT_MM);
}

int layer_number(const layer_names *layers, const char *name) {
    for (int i = 0; i < layers->count; i++) {
        if (strcmp(layers->names[i], name) == 0) {
            return i + 1;
        }
    }
    return 0;
}

const char *layer_name(const layer_names *layers, int number) {
    return number >= 1 && number <= layers->count ? layers->names[number - 1] : NULL;
}

void wire_layer_names(wire *wire, layer_names *layers) {
    wire_int(wire, &layers->count, 0, COUNT_OF(layers->names));
    for (int i = 0; i < layers->count; i++) {
        wire_text(wire, layers->names[i], NAME_BYTES);
    }
}

// The four samples that one position reads along an axis, and their weights, which total 1 << TAP_BITS.
typedef struct taps {
    int samples[4];
    int32_t weights[4];
} taps;

static taps taps_at(int64_t position_mm, int64_t spacing_um, int sample_count) {
    const int64_t one = 1 << TAP_BITS;
    int64_t place = CLAMP(position_mm * 1000 * one / spacing_um, 0, (sample_count - 1) * one);
    int64_t t = place % one;
    int64_t t2 = t * t >> TAP_BITS;
    int64_t t3 = t2 * t >> TAP_BITS;
    taps result = {.weights = {(2 * t2 - t3 - t) / 2, 0, (4 * t2 - 3 * t3 + t) / 2, (t3 - t2) / 2}};
    result.weights[1] = one - result.weights[0] - result.weights[2] - result.weights[3];
    for (int i = 0; i < 4; i++) {
        result.samples[i] = CLAMP((int)(place / one) + i - 1, 0, sample_count - 1);
    }
    return result;
}

// `width` by `height` points a cell apart, few enough to read at most MAX_SAMPLES each way.
static bool interpolate(const land *land, int64_t x_mm, int64_t z_mm, int width, int height, int32_t *out,
                        size_t stride) {
    const land_grid *grid = &land->grid;
    taps across[CHUNK_SIDE];
    taps down[CHUNK_SIDE];
    for (int x = 0; x < width; x++) {
        across[x] = taps_at(x_mm + x * grid->cell_mm, grid->spacing_x_um, grid->samples_x);
    }
    for (int z = 0; z < height; z++) {
        down[z] = taps_at(z_mm + z * grid->cell_mm, grid->spacing_z_um, grid->samples_z);
    }
    rect area = area_between(across[0].samples[0], down[0].samples[0], across[width - 1].samples[3],
                             down[height - 1].samples[3]);
    int32_t samples[MAX_SAMPLES * MAX_SAMPLES];
    if (!land->read_samples || !land->read_samples(land->samples_user, area, samples)) {
        return false;
    }

    int64_t rows[MAX_SAMPLES][CHUNK_SIDE];
    for (int row = 0; row < area.height; row++) {
        for (int x = 0; x < width; x++) {
            int64_t sum = 0;
            for (int i = 0; i < 4; i++) {
                sum +=
                    (int64_t)across[x].weights[i] * samples[row * area.width + across[x].samples[i] - area.x];
            }
            rows[row][x] = sum;
        }
    }
    for (int z = 0; z < height; z++) {
        for (int x = 0; x < width; x++) {
            int64_t sum = INT64_C(1) << (2 * TAP_BITS - 1);
            for (int i = 0; i < 4; i++) {
                sum += down[z].weights[i] * rows[down[z].samples[i] - area.y][x];
            }
            out[z * stride + x] = (int32_t)(sum >> 2 * TAP_BITS);
        }
    }
    return true;
}

static size_t offset_in(rect area, rect piece) {
    return (size_t)(piece.y - area.y) * area.width + (piece.x - area.x);
}

bool land_base_heights(const land *land, rect nodes, int32_t *heights_mm) {
    int64_t cell_mm = land->grid.cell_mm;
    int64_t spacing_um = MIN(land->grid.spacing_x_um, land->grid.spacing_z_um);
    int side = (int)CLAMP(CHUNK_SIDE * spacing_um / (cell_mm * 1000), 1, CHUNK_SIDE);
    for (rect piece = {0}; area_next_piece(nodes, side, &piece);) {
        if (!interpolate(land, piece.x * cell_mm, piece.y * cell_mm, piece.width, piece.height,
                         heights_mm + offset_in(nodes, piece), nodes.width)) {
            return false;
        }
    }
    return true;
}

item_key piece_key(item_kind kind, rect piece) {
    return chunk_key(kind, (chunk_place){.x = piece.x / CHUNK_SIDE, .z = piece.y / CHUNK_SIDE});
}

int piece_start(rect piece) {
    return piece.y % CHUNK_SIDE * CHUNK_SIDE + piece.x % CHUNK_SIDE;
}

static void add_nodes(const land *land, item_kind kind, rect nodes, uint32_t *sums) {
    rect inside = area_overlap(nodes, land->grid.nodes);
    for (rect piece = {0}; area_next_piece(inside, CHUNK_SIDE, &piece);) {
        const uint32_t *chunk = land_item(land, piece_key(kind, piece));
        for (int z = 0; chunk && z < piece.height; z++) {
            const uint32_t *from = chunk + piece_start(piece) + z * CHUNK_SIDE;
            uint32_t *to = sums + offset_in(nodes, piece) + (size_t)z * nodes.width;
            for (int x = 0; x < piece.width; x++) {
                to[x] += from[x];
            }
        }
    }
}

void land_nodes(const land *land, item_kind kind, rect nodes, void *values) {
    memset(values, 0, sizeof(uint32_t) * nodes.width * nodes.height);
    add_nodes(land, kind, nodes, values);
}

bool land_heights(const land *land, rect nodes, int32_t *heights_mm) {
    if (!land_base_heights(land, nodes, heights_mm)) {
        return false;
    }
    add_nodes(land, ITEM_HEIGHTS, nodes, (uint32_t *)heights_mm);
    return true;
}

static rect corners_around(const land *land, int32_t x_mm, int32_t z_mm) {
    return (rect){(int)divide_down(x_mm, land->grid.cell_mm), (int)divide_down(z_mm, land->grid.cell_mm), 2,
                  2};
}

static int32_t between_corners(const land *land, const int32_t at[4], int32_t x_mm, int32_t z_mm) {
    int64_t cell = land->grid.cell_mm;
    rect corners = corners_around(land, x_mm, z_mm);
    int64_t east = x_mm - corners.x * cell;
    int64_t south = z_mm - corners.y * cell;
    int64_t sum = (at[0] * (cell - east) + at[1] * east) * (cell - south) +
                  (at[2] * (cell - east) + at[3] * east) * south;
    return (int32_t)divide_down(sum + cell * cell / 2, cell * cell);
}

bool land_height_at(const land *land, int32_t x_mm, int32_t z_mm, int32_t *height_mm) {
    rect corners = corners_around(land, x_mm, z_mm);
    int32_t at[4];
    land_nodes(land, ITEM_HEIGHTS, corners, at);
    if (!(at[0] | at[1] | at[2] | at[3])) {
        return interpolate(land, x_mm, z_mm, 1, 1, height_mm, 1);
    }
    if (!land_heights(land, corners, at)) {
        return false;
    }
    *height_mm = between_corners(land, at, x_mm, z_mm);
    return true;
}

bool land_exact_height_at(const land *land, int32_t x_mm, int32_t z_mm, int32_t *height_mm) {
    rect corners = corners_around(land, x_mm, z_mm);
    int32_t base[4];
    int32_t deltas[4];
    int32_t anchors[4];
    if (!interpolate(land, x_mm, z_mm, 1, 1, height_mm, 1) || !land_base_heights(land, corners, base)) {
        return false;
    }
    land_nodes(land, ITEM_HEIGHTS, corners, deltas);
    land_nodes(land, ITEM_ANCHORS, corners, anchors);
    int32_t bulge_mm = *height_mm - between_corners(land, base, x_mm, z_mm);
    *height_mm += between_corners(land, deltas, x_mm, z_mm) -
                  weighted(bulge_mm, between_corners(land, anchors, x_mm, z_mm));
    return true;
}

int32_t land_rock_distance(const land_grid *grid, cave_node node, int y, int32_t ground_mm) {
    int64_t above_ground =
        (int64_t)y * CAVE_CELL - divide_down((int64_t)ground_mm * CAVE_CELL, grid->cell_mm);
    return (int32_t)MAX(MIN(above_ground, CAVE_REACH - node.added), node.dug - CAVE_REACH);
}

cave_node land_cave_node(const land *land, int x, int y, int z) {
    if (!areas_meet(land->grid.nodes, (rect){x, z, 1, 1})) {
        return (cave_node){0};
    }
    chunk_place place = {x / CAVE_SIDE, (int)divide_down(y, CAVE_SIDE), z / CAVE_SIDE};
    const cave_node *chunk = land_item(land, chunk_key(ITEM_CAVE, place));
    int index = ((y - place.y * CAVE_SIDE) * CAVE_SIDE + z % CAVE_SIDE) * CAVE_SIDE + x % CAVE_SIDE;
    return chunk ? chunk[index] : (cave_node){0};
}
