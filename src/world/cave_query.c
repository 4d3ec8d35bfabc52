#include "world/cave_query.h"

#include "world/cave_field.h"

#include <math.h>

#define PRECISION_M 1e-4
#define SHORTEST_STEP_CELLS 0.2
#define LONGEST_STEP_CELLS 2.0
#define HIGHEST_ROOF_CELLS 256
#define MOST_PUSHES 6 // out of a wall, before a flight stops instead

// A person.
#define STRIDE_M 0.15
#define KNEE_M 0.5
#define HEAD_M 1.7
#define HEAD_ROOM_M 0.2

static double cell_m(const land *land) {
    return land->grid.cell_mm / 1000.0;
}

static double height_m(const cave_ground *ground, point_m point) {
    if (ground->height_m) {
        return ground->height_m(ground->user, point.x, point.z);
    }
    const land_grid *grid = &ground->land->grid;
    int32_t height_mm = 0;
    land_height_at(ground->land, (int32_t)rint(CLAMP(point.x * 1000, 0, grid->extent_x_mm)),
                   (int32_t)rint(CLAMP(point.z * 1000, 0, grid->extent_z_mm)), &height_mm);
    return height_mm / 1000.0;
}

static cave_shapes shapes_at(const land *land, point_m point) {
    const double place[3] = {point.x, point.y, point.z};
    int first[3];
    float shares[3];
    for (int axis = 0; axis < 3; axis++) {
        double cells = CLAMP(place[axis] * 1000, -MAX_COORDINATE_MM, MAX_COORDINATE_MM) / land->grid.cell_mm;
        first[axis] = (int)floor(cells);
        shares[axis] = (float)(cells - first[axis]);
    }
    cave_shapes sum = {0};
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        float weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = first[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
        }
        cave_shapes shapes = cave_shapes_at(land_cave_node(land, at[0], at[1], at[2]), at[0], at[1], at[2]);
        sum = (cave_shapes){sum.added + weight * shapes.added, sum.dug + weight * shapes.dug};
    }
    return sum;
}

double cave_clearance_m(const cave_ground *ground, point_m point) {
    double cell = cell_m(ground->land);
    return cell *
           cave_distance(shapes_at(ground->land, point), (float)((point.y - height_m(ground, point)) / cell));
}

bool cave_is_mouth(const land *land, point_m on_ground, double margin_m) {
    // Every plant asks. Most are beside a node that no cave reaches, which is further off than any margin.
    double cell = cell_m(land);
    cave_node nearest = land_cave_node(land, (int)rint(on_ground.x / cell), (int)rint(on_ground.y / cell),
                                       (int)rint(on_ground.z / cell));
    if (nearest.added == 0 && nearest.dug == 0) {
        return false;
    }
    cave_shapes shapes = shapes_at(land, on_ground);
    double margin = MIN(margin_m / cell, 2) + CAVE_ROUNDING / 2;
    return MIN(shapes.added, shapes.dug) < margin;
}

static point_m along(point_m origin, point_m direction, double distance_m) {
    return (point_m){origin.x + direction.x * distance_m, origin.y + direction.y * distance_m,
                     origin.z + direction.z * distance_m};
}

static point_m unit(point_m vector) {
    return along((point_m){0}, vector, 1 / MAX(hypot(hypot(vector.x, vector.y), vector.z), 1e-30));
}

// How far a unit direction leads to the other side of the next surface. INFINITY if that is out of reach.
static double way_to_surface_m(const cave_ground *ground, point_m origin, point_m direction, double reach_m) {
    double cell = cell_m(ground->land);
    double clearance_m = cave_clearance_m(ground, origin);
    bool starts_in_rock = clearance_m < 0;
    double before_m = 0;
    double after_m = 0;
    while ((clearance_m < 0) == starts_in_rock) {
        if (after_m >= reach_m) {
            return INFINITY;
        }
        before_m = after_m;
        after_m += CLAMP(fabs(clearance_m) / 2, SHORTEST_STEP_CELLS * cell, LONGEST_STEP_CELLS * cell);
        after_m = MIN(after_m, reach_m);
        clearance_m = cave_clearance_m(ground, along(origin, direction, after_m));
    }
    while (after_m - before_m > PRECISION_M) {
        double middle_m = (before_m + after_m) / 2;
        bool is_before = (cave_clearance_m(ground, along(origin, direction, middle_m)) < 0) == starts_in_rock;
        *(is_before ? &before_m : &after_m) = middle_m;
    }
    return after_m;
}

bool cave_ray(const cave_ground *ground, point_m origin, point_m direction, double reach_m, point_m *hit) {
    direction = unit(direction);
    for (int surfaces = cave_clearance_m(ground, origin) < 0 ? 2 : 1; surfaces > 0; surfaces--) {
        double way_m = way_to_surface_m(ground, origin, direction, reach_m);
        if (isinf(way_m)) {
            return false;
        }
        origin = along(origin, direction, way_m);
        reach_m -= way_m;
    }
    *hit = origin;
    return true;
}

static const point_m up = {0, 1, 0};
static const point_m down = {0, -1, 0};

// Shapes end somewhere, so there is always air above and rock below.
static double floor_at(const cave_ground *ground, point_m point) {
    return cave_clearance_m(ground, point) < 0 ? point.y + way_to_surface_m(ground, point, up, INFINITY)
                                               : point.y - way_to_surface_m(ground, point, down, INFINITY);
}

cave_room cave_room_at(const cave_ground *ground, point_m point) {
    double floor_m = floor_at(ground, point);
    point.y = MAX(point.y, floor_m + 2 * PRECISION_M);
    double reach_m = MAX(height_m(ground, point) - point.y, 0) + HIGHEST_ROOF_CELLS * cell_m(ground->land);
    return (cave_room){floor_m, point.y + way_to_surface_m(ground, point, up, reach_m)};
}

static bool is_open_ground(const cave_ground *ground, point_m point) {
    point.y = height_m(ground, point);
    return !cave_is_mouth(ground->land, point, 0);
}

// Stands `feet` on the floor that a stride leads to, if there is room for a person.
static bool try_stride(const cave_ground *ground, point_m *feet, double east_m, double south_m) {
    point_m knee = {feet->x + east_m, feet->y + KNEE_M, feet->z + south_m};
    if (feet->y > height_m(ground, *feet) - KNEE_M && is_open_ground(ground, knee)) {
        knee.y = MAX(knee.y, height_m(ground, knee) + PRECISION_M);
    }
    if (cave_clearance_m(ground, knee) < 0) {
        return false;
    }
    point_m next = {knee.x, floor_at(ground, knee), knee.z};
    // Someone who is already cramped may still move to where it is less so.
    double wanted_m = MIN(HEAD_ROOM_M, cave_clearance_m(ground, along(*feet, up, HEAD_M)));
    double room_m = cave_clearance_m(ground, along(next, up, HEAD_M));
    if (room_m < wanted_m ||
        (wanted_m > 0 && way_to_surface_m(ground, along(next, up, KNEE_M), up, HEAD_M - KNEE_M) < HEAD_M)) {
        return false;
    }
    *feet = next;
    return true;
}

// Straight on if it can, and otherwise as little aside as it must, with the part of the stride that lies
// that way.
static void stride(const cave_ground *ground, point_m *feet, double east_m, double south_m) {
    static const double turns_rad[] = {0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2};
    for (int i = 0; i < COUNT_OF(turns_rad); i++) {
        double ahead = cos(turns_rad[i]) * cos(turns_rad[i]);
        double aside = cos(turns_rad[i]) * sin(turns_rad[i]);
        if (try_stride(ground, feet, east_m * ahead - south_m * aside, south_m * ahead + east_m * aside)) {
            return;
        }
    }
}

point_m cave_walk(const cave_ground *ground, point_m feet, double east_m, double south_m) {
    // A floor that has not moved is left exactly where it is.
    double floor_m = floor_at(ground, along(feet, up, KNEE_M));
    feet.y = fabs(floor_m - feet.y) > 10 * PRECISION_M ? floor_m : feet.y;
    int strides = (int)ceil(hypot(east_m, south_m) / STRIDE_M);
    for (int i = 0; i < strides; i++) {
        stride(ground, &feet, east_m / strides, south_m / strides);
    }
    return feet;
}

static point_m outward_at(const cave_ground *ground, point_m point) {
    const point_m axes[3] = {{1, 0, 0}, up, {0, 0, 1}};
    double step_m = cell_m(ground->land) / 8;
    point_m slope = {0};
    for (int i = 0; i < COUNT_OF(axes); i++) {
        slope = along(slope, axes[i],
                      cave_clearance_m(ground, along(point, axes[i], step_m)) -
                          cave_clearance_m(ground, along(point, axes[i], -step_m)));
    }
    return unit(slope);
}

point_m cave_fly(const cave_ground *ground, point_m from, point_m to, double room_m) {
    if (cave_clearance_m(ground, to) >= room_m) {
        return to;
    }
    bool is_outside =
        from.y > height_m(ground, from) && is_open_ground(ground, from) && is_open_ground(ground, to);
    if (is_outside || cave_clearance_m(ground, from) < 0) {
        to.y = floor_at(ground, is_outside ? (point_m){to.x, MAX(to.y, height_m(ground, to)), to.z} : to) +
               room_m;
        return to;
    }
    for (int push = 0; push < MOST_PUSHES; push++) {
        double lack_m = room_m - cave_clearance_m(ground, to);
        if (lack_m <= 0) {
            return to;
        }
        to = along(to, outward_at(ground, to), MIN(lack_m, room_m) + room_m / 100);
    }
    return from;
}
