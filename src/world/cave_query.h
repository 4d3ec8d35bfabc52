// Questions about the ground and its caves together. Answers follow the meshes to a small part of a cell.
#pragma once

#include "world/land.h"
#include "world/point.h"

typedef struct cave_ground {
    const land *land;
    // The heightfield with its edits. NULL means land_height_at, whose samples must then be at hand.
    double (*height_m)(const void *user, double x_m, double z_m);
    const void *user;
} cave_ground;

// Negative in rock. Within two cells of a cave it is about the distance to the wall; elsewhere it is the
// height above the ground.
double cave_clearance_m(const cave_ground *ground, point_m point);

// Where a ray first enters rock, within `reach_m`. One that starts in rock leaves it first.
bool cave_ray(const cave_ground *ground, point_m origin, point_m direction, double reach_m, point_m *hit);

// The air that a point is in or, from inside rock, the first air above it.
typedef struct cave_room {
    double floor_m;
    double ceiling_m; // INFINITY under the sky, or under added rock that is hundreds of cells up
} cave_room;

cave_room cave_room_at(const cave_ground *ground, point_m point);

// Moves a person's feet along the floor. Cave walls and low roofs turn them aside or stop them; open ground
// of any slope does not. A step of zero only stands them on the floor.
point_m cave_walk(const cave_ground *ground, point_m feet, double east_m, double south_m);

// Where a flying eye ends up, `room_m` clear of the rock. From outside it rises over what is in its way;
// in a cave it slides along the wall.
point_m cave_fly(const cave_ground *ground, point_m from, point_m to, double room_m);

// Whether the heightfield at `on_ground` is dug away or buried, or is within `margin_m` (two cells at most)
// of that, so that nothing should stand there. It reads no samples.
bool cave_is_mouth(const land *land, point_m on_ground, double margin_m);
