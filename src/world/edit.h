// Edits are intents: "flatten here to 12 m", never the cells that result. Every peer applies them in
// the server's order with the same integer code.
#pragma once

#include "world/land.h"

// Sizes in cells, so in metres on most worlds.
enum {
    MAX_BRUSH_RADIUS_CELLS = 2048,
    MAX_LIVE_BRUSH_RADIUS_CELLS = 512, // for a client that shows every dab as it is made
    MAX_CAVE_RADIUS_CELLS = 32,
    MAX_CAVE_LENGTH_CELLS = 128,
    MAX_ROAD_REACH_CELLS = 128, // half the width, and the shoulder
    MAX_ROAD_LENGTH_CELLS = 4096,
    MAX_PROPS = 100000,
    MAX_ROADS = 2000,
    UNDO_DEPTH = 100,
    SMOOTH_SIDE = 11,
};

// The values are stored. The comments name the member of `edit` that each uses.
typedef enum edit_kind {
    EDIT_RAISE,   // dab; value is millimetres, negative to lower
    EDIT_FLATTEN, // dab; value is the height in millimetres
    EDIT_SMOOTH,  // dab
    EDIT_PAINT,   // dab; value is a layer's number, or 0 to give the ground back to the rules
    EDIT_PLANTS,  // dab; value is as in ITEM_PLANTS
    EDIT_DIG,     // bore
    EDIT_FILL,    // bore: adds rock
    EDIT_ROAD,    // id, road: builds or reshapes it, or with no points removes it
    EDIT_PLACE,   // id, prop
    EDIT_MOVE,    // id, prop.pose
    EDIT_REMOVE,  // id
    EDIT_LOCK,    // id
    EDIT_UNLOCK,  // id
    EDIT_SETTING, // id, value; not undone
    EDIT_UNDO,    // the sender's last stroke
    EDIT_REDO,
    EDIT_KINDS,
} edit_kind;

// One touch of a round brush. The nodes around its centre get the whole strength.
typedef struct dab {
    int32_t x_mm, z_mm, radius_mm;
    int32_t hardness; // the part of the radius, in thousandths, that is inside the falloff
    int32_t strength; // to FULL
    int32_t value;
    int32_t smooth_heights_mm[SMOOTH_SIDE * SMOOTH_SIDE]; // filled in by edit_survey
} dab;

// A ball swept from one point to another, which may be the same.
typedef struct bore {
    point_mm from, to;
    int32_t radius_mm;
} bore;

typedef struct edit {
    edit_kind kind;
    uint64_t id; // from 1 to MAX_OBJECT_ID, named by the client
    union {
        dab dab;
        bore bore;
        road road;
        prop prop;
        int32_t value;
    };
} edit;

// The values are stored.
typedef enum refusal {
    REFUSED_NOT,
    REFUSED_RANGE,
    REFUSED_OUTSIDE,
    REFUSED_TOO_LARGE,
    REFUSED_NO_LAYER,
    REFUSED_ID_TAKEN,
    REFUSED_NO_OBJECT,
    REFUSED_LOCKED,
    REFUSED_TOO_MANY,
    REFUSED_NO_STROKE,
    REFUSED_VIEW_ONLY,
    REFUSED_BACKLOG,
    REFUSALS,
} refusal;

const char *refusal_text(refusal refusal);

// The values are stored.
typedef enum access_role { ACCESS_VIEW, ACCESS_EDIT, ACCESS_ADMIN, ACCESS_ROLES } access_role;

typedef struct author {
    uint64_t person;
    access_role role;
} author;

// The intent alone. Reading holds every field to its widest range; the calls below rely on that.
void wire_edit(wire *wire, edit *edit);

// Whether the author may make this edit now. The calls below take only edits that have passed.
refusal edit_check(const land *land, const layer_names *layers, author author, const edit *edit);

// The nodes that an edit may change, and those that it may read as well.
rect edit_area(const land_grid *grid, const edit *edit);
rect edit_reach(const land_grid *grid, const edit *edit);

// The key of the object that the edit changes, or 0.
item_key edit_object(const edit *edit);

// Smoothing is the one edit that reads other nodes than it writes. This does that reading and keeps the
// result in the edit, which can then be applied to any chunk without its neighbours.
bool edit_survey(const land *land, edit *edit);

// Both do nothing for edits of the other sort; a road is of both. Undo and redo are the server's work.
// False if samples were not at hand, and then some of the heights are not changed.
bool edit_apply_to_ground(const land *land, const edit *edit);
void edit_apply_to_object(const land *land, const edit *edit, uint64_t person);

// All three in turn, as far as the samples at hand allow.
void edit_predict(const land *land, edit *edit, uint64_t person);

// The curve through a road's points. Returns the number of points in `line`.
enum { ROAD_STEPS = 16, MAX_ROAD_LINE_POINTS = (MAX_ROAD_POINTS - 1) * ROAD_STEPS + 1 };
int road_centre_line(const road *road, point_mm line[MAX_ROAD_LINE_POINTS]);
rect road_area(const land_grid *grid, const road *road);
