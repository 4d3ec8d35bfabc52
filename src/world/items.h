// What edits leave behind. The edited world is a sparse set of items, each a plain struct under a
// 64-bit key. An item that is absent is the same as one of all zeros.
//
// Lengths are whole millimetres. Edits live on a grid of nodes one cell apart (1 m, or finer where the
// heightmap is): node (x, z) lies x cells east and z cells south of the world's origin.
#pragma once

#include "world/wire.h"

enum {
    CHUNK_SIDE = 64, // nodes; a chunk's column is the ground that it covers
    CHUNK_NODES = CHUNK_SIDE * CHUNK_SIDE,
    CAVE_SIDE = 16, // nodes on each of three axes, so as many as in any other chunk
    COARSE_STEP = 8,
    COARSE_SIDE = CHUNK_SIDE / COARSE_STEP,

    FULL = 1000, // strength, hardness, density and scale are in thousandths
    MAX_COORDINATE_MM = 2000000000,
    MAX_HEIGHT_MM = 100000000,
    NAME_BYTES = 64,
    MAX_ROAD_POINTS = 32,
};

// The values are stored.
typedef enum item_kind {
    ITEM_HEIGHTS = 1, // int32_t[CHUNK_NODES], in rows from the north-west: millimetres above the base
    ITEM_PAINT,       // paint_node[CHUNK_NODES]
    ITEM_PLANTS,      // int32_t[CHUNK_NODES]: from -FULL, bare, through 0, the rules, to FULL, dense
    ITEM_CAVE,        // cave_node[CHUNK_NODES], at (y * CAVE_SIDE + z) * CAVE_SIDE + x
    ITEM_ANCHORS,     // int32_t[CHUNK_NODES]: how far a node was flattened. Never sent.
    ITEM_COARSE,      // coarse_chunk
    ITEM_PROP,        // prop; this and the next two are objects, with an id in place of a position
    ITEM_ROAD,        // road
    ITEM_SETTING,     // setting
    ITEM_KINDS,
} item_kind;

typedef uint64_t item_key;

typedef struct point_mm {
    int32_t x, y, z;
} point_mm;

// Up to two painted layers, stronger first. What their weights leave of 255 belongs to the rules.
typedef struct paint_node {
    uint8_t weights[2];
    uint8_t layers[2]; // numbers in the world's layer_names; 0 where the weight is 0
} paint_node;

// How deep a node lies in added rock and in dug space, in CAVE_CELL parts of a cell, plus CAVE_REACH.
// Zero is far outside. land_rock_distance combines them with the ground.
typedef struct cave_node {
    int16_t added, dug;
} cave_node;

enum { CAVE_CELL = 256, CAVE_REACH = 4 * CAVE_CELL };

// Every COARSE_STEP-th node of a column, for ground too far away to be watched.
typedef struct coarse_chunk {
    int32_t heights[COARSE_SIDE * COARSE_SIDE];
    paint_node paint[COARSE_SIDE * COARSE_SIDE];
    int32_t plants[COARSE_SIDE * COARSE_SIDE];
} coarse_chunk;

typedef struct prop_pose {
    point_mm at;
    int32_t yaw_millideg; // 0 north, 90,000 east
    int32_t scale;        // FULL is the model's own size
    bool grounded;        // at.y counts from the ground, so the prop follows sculpting
} prop_pose;

typedef struct prop {
    char model[NAME_BYTES]; // empty if there is no such prop
    prop_pose pose;
    uint64_t locker; // a person, or 0
} prop;

typedef struct road {
    int32_t point_count; // 0 if there is no such road
    int32_t half_width_mm, shoulder_mm;
    int32_t layer;    // 0 paints nothing
    uint64_t version; // the server's number for the edit that gave it this shape
    point_mm points[MAX_ROAD_POINTS];
} road;

// The ids of settings. Others up to MAX_SETTING_ID are carried too.
enum {
    SETTING_WIND_MILLIDEG = 1,
    SETTING_WIND_STRENGTH,
    SETTING_WIND_GUSTS,
    SETTING_WIND_GUST_SPEED,
    MAX_SETTING_ID = 63
};

typedef struct setting {
    bool is_set;
    int32_t value;
} setting;

// Room for any item.
typedef union any_item {
    uint32_t words[CHUNK_NODES];
    coarse_chunk coarse;
    prop prop;
    road road;
    setting setting;
} any_item;

// In chunks of the item's own side. Only caves have a y.
typedef struct chunk_place {
    int x, y, z;
} chunk_place;

#define MAX_OBJECT_ID ((UINT64_C(1) << 60) - 1)

item_key chunk_key(item_kind kind, chunk_place place);
item_key object_key(item_kind kind, uint64_t id);
item_kind key_kind(item_key key);
chunk_place key_place(item_key key);
uint64_t key_id(item_key key);

// The column that a chunk lies in, as a rectangle of one. Here and below, a rect's y runs along Z.
rect key_column(item_key key);

static inline bool kind_is_object(item_kind kind) {
    return kind >= ITEM_PROP;
}

size_t item_size(item_kind kind);

// Either may be NULL, for zeros.
bool items_equal(item_kind kind, const void *one, const void *other);
void item_copy(item_kind kind, void *to, const void *from);

// Any may be NULL.
coarse_chunk coarse_chunk_of(const int32_t *heights, const paint_node *paint, const int32_t *plants);

void wire_point(wire *wire, point_mm *point);
void wire_pose(wire *wire, prop_pose *pose);
void wire_road(wire *wire, road *road);
void wire_key(wire *wire, item_key *key);
void wire_item(wire *wire, item_kind kind, void *item);
