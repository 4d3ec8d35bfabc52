// The ground's height on the CPU: the Catmull-Rom interpolant of the bake, with the overlay on top.
#pragma once

#include "render/atlases.h"

// Fills some samples of a tile of the ground's pyramid. False while its part of the bake is on its way.
bool heights_of_tile(tile_key tile, rect part, ground_samples *samples);

// From the finest level at hand. Outside the world it is the height of the nearest edge.
double ground_height_m(const manifest *world, double x_m, double z_m);

// Where a ray first meets the ground or a cave's wall. False if it leaves the world first.
bool ground_hit(const manifest *world, world_point origin, vec3s direction, world_point *hit);

// About how far the nearest ground is. It changes smoothly with the point.
float ground_clearance_m(const manifest *world, world_point point);
