// A small orthographic rasteriser with an alpha test. It gives the same pixels on every machine.
#pragma once

#include "plants/looks.h"

typedef struct raster_pixel {
    int triangle; // its first index, or -1 where nothing was drawn
    int level;    // of its picture
    float nearness_m;
    float2 shares; // of its second and third corners
} raster_pixel;

typedef struct raster {
    const mesh *mesh;
    const plant_look *looks; // by the vertices' materials
    mesh_bounds bounds;      // the picture is the square around this sphere
    int side;
    raster_pixel *pixels; // rows from the top
    float3 *projected;    // scratch for each vertex
} raster;

// Allocates for a raster whose first four fields are set. Free it even after a failure.
bool raster_allocate(job *job, raster *raster);
void raster_free(raster *raster);

// Clears, draws both sides of every triangle, and returns how many pixels are covered.
int raster_draw(const raster *raster, const impostor_view *view);

// Seen from this many turns around Y, and this many above the level.
impostor_view raster_view_from(float turns_around, float turns_up);

typedef struct raster_surface {
    float3 albedo, normal;
    float subsurface_strength;
} raster_surface;

// Of a covered pixel.
raster_surface raster_surface_at(const raster *raster, const raster_pixel *pixel);
