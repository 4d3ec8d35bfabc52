// What the client asks the renderer to show.
#pragma once

#include "formats/manifest.h"
#include "render/settings.h"
#include "world/point.h"

// For a parameter that a table of functions requires.
#define UNUSED __attribute__((unused))

#define EYE_HEIGHT_M 1.7 // of someone walking

typedef point_m world_point;

typedef struct map_area {
    double west_m, north_m, east_m, south_m;
} map_area;

typedef struct scene {
    settings settings;
    const manifest *world;
    float lowest_m, highest_m; // of its ground, with any edits
    world_point eye;
    float yaw_deg, pitch_deg; // yaw 0 is north and 90 east; negative pitch looks down
    float clearance_m;        // from the eye to the nearest ground, roughly
    int width, height;        // in pixels
    double time_s;
    bool is_frozen;   // the clock stands still, so a settled picture is always the same one
    bool is_software; // the adapter is a CPU: draw as seldom as possible
    bool is_lab;      // the parallax lab shows instead of the world
} scene;

static inline world_point point_plus(world_point point, vec3s offset) {
    return (world_point){point.x + offset.x, point.y + offset.y, point.z + offset.z};
}

static inline vec3s point_minus(world_point point, world_point origin) {
    return (vec3s){{point.x - origin.x, point.y - origin.y, point.z - origin.z}};
}

static inline bool areas_overlap(map_area a, map_area b) {
    return a.west_m <= b.east_m && b.west_m <= a.east_m && a.north_m <= b.south_m && b.north_m <= a.south_m;
}

static inline map_area area_grown(map_area area, double margin_m) {
    return (map_area){area.west_m - margin_m, area.north_m - margin_m, area.east_m + margin_m,
                      area.south_m + margin_m};
}

static inline double world_extent_m(const manifest *world) {
    return MAX(manifest_extent_x_m(world), manifest_extent_z_m(world));
}
