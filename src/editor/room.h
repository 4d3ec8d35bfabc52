// The page's place in the shared world: a replica that web/editor/editor.ts connects to the server, or
// the still edits of a static export.
#pragma once

#include "base/printer.h"
#include "client/part.h"
#include "world/key_table.h"
#include "world/replica.h"

// For everything that the editor allocates. If it fails, the client ends.
job *room_job(void);

// Both NULL until there are edits that belong to the world on show.
const land *room_land(void);
const layer_names *room_layers(void);

// NULL without a server, or before it has said who we are.
replica *room_replica(void);

bool room_may_edit(void);

// Makes an edit, or tells the user why not.
bool room_edit(const edit *edit);

// One that no other peer will choose.
uint64_t room_new_id(void);

// The keys of the roads.
const key_table *room_roads(void);

// The fields of the report that tell of the connection, and the news since the last one.
void room_report(printer *out);
void room_tell(const char *text);

static inline point_mm point_in_mm(world_point point) {
    return (point_mm){(int32_t)llround(point.x * 1000), millimetres_of(point.y),
                      (int32_t)llround(point.z * 1000)};
}

static inline world_point point_in_m(point_mm point) {
    return (world_point){point.x * 1e-3, point.y * 1e-3, point.z * 1e-3};
}
