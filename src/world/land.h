// The edited world as its users see it: the baked heights with items over them. A replica, a snapshot
// and the server each provide one. Everything here is integer and the same on every target.
// These calls and the brushes use up to 200 KiB of stack.
#pragma once

#include "world/areas.h"
#include "world/items.h"

enum { COARSEST_CELL_MM = 1000, FINEST_CELL_MM = 125 };

typedef struct land_grid {
    int32_t samples_x, samples_z;       // of the heightmap
    int64_t spacing_x_um, spacing_z_um; // between them
    // What follows from those:
    int32_t cell_mm; // between nodes: 1000, 500, 250 or 125
    int32_t extent_x_mm, extent_z_mm;
    rect nodes; // all of them
} land_grid;

land_grid land_grid_of(int samples_x, int samples_z, int64_t spacing_x_um, int64_t spacing_z_um);

// An edited world keeps its cell through a rebase, so take its grid from the welcome or the snapshot.
land_grid land_grid_with_cell(land_grid grid, int32_t cell_mm);

// The nodes from the last at or before (west, north) to the first at or after (east, south), cut to the
// world.
rect land_nodes_over(const land_grid *grid, int64_t west_mm, int64_t north_mm, int64_t east_mm,
                     int64_t south_mm);

// The column that a point lies in, as a rectangle of one.
rect land_column_at(const land_grid *grid, point_mm point);

// Every source of samples converts them with this.
int32_t millimetres_of(double metres);

// Fills packed rows with the baked heights of `samples`, which lies inside the heightmap and is at most
// 68 a side. False if they are not at hand.
typedef bool sample_reader(void *user, rect samples, int32_t *heights_mm);

typedef struct land {
    land_grid grid;
    sample_reader *read_samples;
    void *samples_user;

    // NULL for zeros. The provider says how long the pointer lasts.
    const void *(*read)(void *user, item_key key);
    // For edits alone. NULL for an item that this land does not keep.
    void *(*write)(void *user, item_key key);
    void *user;
} land;

static inline const void *land_item(const land *land, item_key key) {
    return land->read(land->user, key);
}

// Paint refers to layers by these numbers, from 1. The list only grows, so a new recipe changes none.
// Paint whose layer the recipe no longer has is kept, and should be shown as the rules.
typedef struct layer_names {
    int32_t count;
    char names[UINT8_MAX][NAME_BYTES];
} layer_names;

int layer_number(const layer_names *layers, const char *name); // 0 if it is not there
const char *layer_name(const layer_names *layers, int number); // NULL likewise
void wire_layer_names(wire *wire, layer_names *layers);

// These fill packed rows for any rectangle of nodes. The base is the Catmull-Rom interpolant of the
// samples, whose edges repeat beyond the world; items are zero there. False if samples are not at hand.
bool land_base_heights(const land *land, rect nodes, int32_t *heights_mm);
bool land_heights(const land *land, rect nodes, int32_t *heights_mm);
void land_nodes(const land *land, item_kind kind, rect nodes,
                void *values); // heights' deltas, paint or plants

// The height anywhere: the base where it is untouched, and bilinear between edited nodes.
bool land_height_at(const land *land, int32_t x_mm, int32_t z_mm, int32_t *height_mm);

// The same at the nodes. Between them it keeps the base's curve as far as that was not flattened, so a
// brush's effect is exact there too. It needs the anchors, which a replica lacks.
bool land_exact_height_at(const land *land, int32_t x_mm, int32_t z_mm, int32_t *height_mm);

// The distance from node (x, y, z) to the rock's surface, in CAVE_CELL parts of a cell: negative inside,
// and at most CAVE_REACH either way. With a zero node it is the height above the ground.
int32_t land_rock_distance(const land_grid *grid, cave_node node, int y, int32_t ground_mm);
cave_node land_cave_node(const land *land, int x, int y, int z);

// Where a piece of one chunk (see area_next_piece) is kept: the chunk, and the index of its first node.
item_key piece_key(item_kind kind, rect piece);
int piece_start(rect piece);
