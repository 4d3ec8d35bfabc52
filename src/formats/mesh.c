#include "formats/mesh.h"

#include "base/memory.h"

#include <math.h>

uint32_t mesh_add_vertex(job *job, mesh *mesh, mesh_vertex vertex) {
    if (!job_ok(job) || !RESERVE(job, mesh->vertices, (size_t)mesh->vertex_count + 1)) {
        return 0;
    }
    mesh->vertices[mesh->vertex_count] = vertex;
    return (uint32_t)mesh->vertex_count++;
}

void mesh_add_triangle(job *job, mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    if (job_ok(job) && RESERVE(job, mesh->indices, (size_t)mesh->index_count + 3)) {
        mesh->indices[mesh->index_count++] = a;
        mesh->indices[mesh->index_count++] = b;
        mesh->indices[mesh->index_count++] = c;
    }
}

void mesh_append(job *job, mesh *to, const mesh *from) {
    uint32_t first = (uint32_t)to->vertex_count;
    for (int i = 0; i < from->vertex_count; i++) {
        mesh_add_vertex(job, to, from->vertices[i]);
    }
    for (int i = 0; i < from->index_count; i += 3) {
        const uint32_t *corners = from->indices + i;
        mesh_add_triangle(job, to, first + corners[0], first + corners[1], first + corners[2]);
    }
}

void mesh_free(mesh *mesh) {
    memory_free(mesh->vertices);
    memory_free(mesh->indices);
    *mesh = (struct mesh){0};
}

mesh_bounds mesh_bounds_of(const mesh *mesh) {
    mesh_bounds bounds = {.low_m = {INFINITY, INFINITY, INFINITY},
                          .high_m = {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < mesh->vertex_count; i++) {
        bounds.low_m = min3(bounds.low_m, mesh->vertices[i].position_m);
        bounds.high_m = max3(bounds.high_m, mesh->vertices[i].position_m);
    }
    bounds.centre_m = 0.5f * (bounds.low_m + bounds.high_m);
    for (int i = 0; i < mesh->vertex_count; i++) {
        bounds.radius_m = fmaxf(bounds.radius_m, length3(mesh->vertices[i].position_m - bounds.centre_m));
    }
    return bounds;
}

void mesh_measure_heights(mesh *mesh, int material_count) {
    mesh_vertex *end = mesh->vertices + mesh->vertex_count;
    for (int material = 0; material < material_count; material++) {
        float low_m = INFINITY;
        float high_m = -INFINITY;
        for (const mesh_vertex *vertex = mesh->vertices; vertex < end; vertex++) {
            if (vertex->material == material) {
                low_m = fminf(low_m, vertex->position_m[Y]);
                high_m = fmaxf(high_m, vertex->position_m[Y]);
            }
        }
        for (mesh_vertex *vertex = mesh->vertices; vertex < end; vertex++) {
            if (vertex->material == material) {
                vertex->height = saturate((vertex->position_m[Y] - low_m) / (high_m - low_m));
            }
        }
    }
}

float3 mesh_triangle_face_m2(const mesh *mesh, int first) {
    float3 corner = mesh->vertices[mesh->indices[first]].position_m;
    return 0.5f * cross3(mesh->vertices[mesh->indices[first + 1]].position_m - corner,
                         mesh->vertices[mesh->indices[first + 2]].position_m - corner);
}
