// Triangles in memory, in metres with Y up.
#pragma once

#include "base/float3.h"
#include "base/job.h"

typedef struct mesh_vertex {
    float3 position_m, normal;
    float3 colour; // in linear light
    float2 uv;     // v runs down the picture
    int material;
    float height; // 0 to 1 within its material's part of the model, once mesh_measure_heights has run
} mesh_vertex;

typedef struct mesh {
    mesh_vertex *vertices;
    uint32_t *indices;
    int vertex_count, index_count;
} mesh;

typedef struct mesh_bounds {
    float3 low_m, high_m, centre_m;
    float radius_m;
} mesh_bounds;

// These do nothing once the job has failed, so check the job once, at the end.
uint32_t mesh_add_vertex(job *job, mesh *mesh, mesh_vertex vertex); // returns its index
void mesh_add_triangle(job *job, mesh *mesh, uint32_t a, uint32_t b, uint32_t c);
void mesh_append(job *job, mesh *to, const mesh *from);

//     ON_EXIT(mesh_free) mesh mesh = {0};
void mesh_free(mesh *mesh);

// Of a mesh that is not empty.
mesh_bounds mesh_bounds_of(const mesh *mesh);

void mesh_measure_heights(mesh *mesh, int material_count);

// The normal of the triangle whose indices start at `first`, as long as its area.
float3 mesh_triangle_face_m2(const mesh *mesh, int first);
