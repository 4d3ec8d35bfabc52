#include "plants/pieces.h"

#include "base/memory.h"

#include <math.h>

bool meshopt_load(job *job, meshopt_api *api) {
    return library_load(job, MESHOPT_SONAME, "baking plants (--plants none leaves them out)",
                        MESHOPT_FUNCTIONS(LIBRARY_NAME), api);
}

// Indices in which vertices of one position and material, and perhaps texture coordinate, are one.
static void weld(const meshopt_api *meshopt, const mesh *mesh, bool by_uv, uint32_t *welded) {
    const mesh_vertex *first = mesh->vertices;
    struct meshopt_Stream streams[] = {{&first->position_m, 3 * sizeof(float), sizeof *first},
                                       {&first->material, sizeof first->material, sizeof *first},
                                       {&first->uv, sizeof first->uv, sizeof *first}};
    meshopt->meshopt_generateShadowIndexBufferMulti(welded, mesh->indices, (size_t)mesh->index_count,
                                                    (size_t)mesh->vertex_count, streams, by_uv ? 3 : 2);
}

static uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex) {
        vertex = parents[vertex] = parents[parents[vertex]];
    }
    return vertex;
}

static float3 farthest_from(const mesh *mesh, float3 from_m) {
    float3 farthest_m = from_m;
    for (int i = 0; i < mesh->vertex_count; i++) {
        if (length3(mesh->vertices[i].position_m - from_m) > length3(farthest_m - from_m)) {
            farthest_m = mesh->vertices[i].position_m;
        }
    }
    return farthest_m;
}

static void measure(piece *piece) {
    float3 one_end_m = farthest_from(&piece->mesh, piece->mesh.vertices[0].position_m);
    float3 other_end_m = farthest_from(&piece->mesh, one_end_m);
    piece->foot_m = one_end_m[Y] < other_end_m[Y] ? one_end_m : other_end_m;
    piece->tip_m = one_end_m[Y] < other_end_m[Y] ? other_end_m : one_end_m;
    piece->length_m = length3(other_end_m - one_end_m);
    float3 facing = {};
    for (int first = 0; first < piece->mesh.index_count; first += 3) {
        float3 face_m2 = mesh_triangle_face_m2(&piece->mesh, first);
        piece->area_m2 += length3(face_m2);
        facing += dot3(facing, face_m2) < 0.0f ? -face_m2 : face_m2;
    }
    piece->breadth = unit3(cross3(facing, other_end_m - one_end_m));
}

bool pieces_find(job *job, const meshopt_api *meshopt, const mesh *whole, piece_list *pieces) {
    SCOPED uint32_t *welded = ALLOC(job, uint32_t, whole->index_count);
    SCOPED uint32_t *parents = ALLOC(job, uint32_t, whole->vertex_count);
    // Both count from 1, so that 0 is none yet.
    SCOPED int *piece_of_root = ALLOC(job, int, whole->vertex_count);
    SCOPED uint32_t *place_in_piece = ALLOC(job, uint32_t, whole->vertex_count);
    if (!job_ok(job)) {
        return false;
    }
    weld(meshopt, whole, false, welded);
    for (int i = 0; i < whole->vertex_count; i++) {
        parents[i] = (uint32_t)i;
    }
    for (int i = 0; i < whole->index_count; i++) {
        uint32_t root = root_of(parents, welded[i - i % 3]);
        parents[root_of(parents, welded[i])] = root;
    }
    for (int first = 0; first < whole->index_count; first += 3) {
        int *number = &piece_of_root[root_of(parents, welded[first])];
        if (*number == 0 && !RESERVE(job, pieces->at, (size_t)pieces->count + 1)) {
            return false;
        }
        *number = *number ?: ++pieces->count;
        mesh *part = &pieces->at[*number - 1].mesh;
        uint32_t corners[3];
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = whole->indices[first + corner];
            place_in_piece[vertex] =
                place_in_piece[vertex] ?: 1 + mesh_add_vertex(job, part, whole->vertices[vertex]);
            corners[corner] = place_in_piece[vertex] - 1;
        }
        mesh_add_triangle(job, part, corners[0], corners[1], corners[2]);
    }
    for (int i = 0; job_ok(job) && i < pieces->count; i++) {
        measure(&pieces->at[i]);
    }
    return job_ok(job);
}

void pieces_free(piece_list *pieces) {
    for (int i = 0; i < pieces->count; i++) {
        mesh_free(&pieces->at[i].mesh);
    }
    memory_free(pieces->at);
    *pieces = (piece_list){0};
}

bool piece_simplify(job *job, const meshopt_api *meshopt, const piece *piece, simplification wanted,
                    mesh *simpler) {
    const mesh *from = &piece->mesh;
    size_t index_count = (size_t)from->index_count;
    size_t vertex_count = (size_t)from->vertex_count;
    if (from->index_count <= 3 * wanted.least_triangles) {
        mesh_append(job, simpler, from);
        return job_ok(job);
    }
    SCOPED uint32_t *welded = ALLOC(job, uint32_t, index_count);
    SCOPED mesh_vertex *used = ALLOC(job, mesh_vertex, vertex_count);
    simpler->indices = ALLOC(job, uint32_t, index_count);
    simpler->vertices = ALLOC(job, mesh_vertex, vertex_count);
    if (!job_ok(job)) {
        return false;
    }
    // The simplifier takes even an unused vertex at the same position for a seam.
    weld(meshopt, from, wanted.keeps_seams, welded);
    vertex_count = meshopt->meshopt_optimizeVertexFetch(used, welded, index_count, from->vertices,
                                                        vertex_count, sizeof *used);
    const float *positions = (const float *)&used->position_m;
    float error =
        wanted.error_m / fmaxf(meshopt->meshopt_simplifyScale(positions, vertex_count, sizeof *used), 1e-9f);

    // It can overshoot to nothing. The last try asks for all the triangles, and so ends the loop.
    size_t count = 0;
    for (size_t target = 3 * (size_t)wanted.least_triangles; count == 0; target *= 2) {
        count =
            meshopt->meshopt_simplify(simpler->indices, welded, index_count, positions, vertex_count,
                                      sizeof *used, MIN(target, index_count), fminf(error, 1.0f), 0, NULL);
    }
    simpler->index_count = (int)count;
    simpler->vertex_count = (int)meshopt->meshopt_optimizeVertexFetch(
        simpler->vertices, simpler->indices, count, used, vertex_count, sizeof *used);
    return true;
}

// Of the triangles from `first` on, by their areas.
static float3 mean_colour(const mesh *mesh, int first) {
    float3 sum = {1e-12f, 1e-12f, 1e-12f};
    float total_m2 = 1e-12f;
    for (int i = first; i < mesh->index_count; i++) {
        float area_m2 = length3(mesh_triangle_face_m2(mesh, i - i % 3));
        sum += mesh->vertices[mesh->indices[i]].colour * area_m2;
        total_m2 += area_m2;
    }
    return sum / total_m2;
}

// The vertex that is nearest to this share of the way from the foot to the tip.
static mesh_vertex vertex_along(const piece *piece, float share) {
    float3 span_m = piece->tip_m - piece->foot_m;
    int nearest = 0;
    float least_miss = INFINITY;
    for (int i = 0; i < piece->mesh.vertex_count; i++) {
        float miss = fabsf(
            dot3(piece->mesh.vertices[i].position_m - piece->foot_m, span_m) / dot3(span_m, span_m) - share);
        nearest = miss < least_miss ? i : nearest;
        least_miss = fminf(miss, least_miss);
    }
    return piece->mesh.vertices[nearest];
}

void piece_as_ribbon(job *job, const piece *piece, int segments, float growth, mesh *to) {
    int first_vertex = to->vertex_count;
    int first_index = to->index_count;
    float width_m = growth * piece->area_m2 / piece->length_m * (float)segments / ((float)segments - 0.5f);
    for (int joint = 0; joint < segments; joint++) {
        mesh_vertex side = vertex_along(piece, (float)joint / (float)segments);
        side.position_m -= piece->breadth * 0.5f * width_m;
        uint32_t left = mesh_add_vertex(job, to, side);
        side.position_m += piece->breadth * width_m;
        mesh_add_vertex(job, to, side);
        if (joint > 0) {
            mesh_add_triangle(job, to, left - 1, left + 1, left);
        }
        mesh_add_triangle(job, to, left, left + 1, left + 2);
    }
    mesh_add_vertex(job, to, vertex_along(piece, 1.0f));
    if (job_ok(job)) {
        float3 correction = mean_colour(&piece->mesh, 0) / mean_colour(to, first_index);
        for (int i = first_vertex; i < to->vertex_count; i++) {
            to->vertices[i].colour = saturate3(to->vertices[i].colour * correction);
        }
    }
}
