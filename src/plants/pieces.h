// A mesh taken apart into its connected pieces: a trunk, each leaf card, each blade of grass.
#pragma once

#include "base/library.h"
#include "formats/mesh.h"

#include <meshoptimizer.h>

#define MESHOPT_FUNCTIONS(X) \
    X(meshopt_generateShadowIndexBufferMulti) \
    X(meshopt_optimizeVertexCache) \
    X(meshopt_optimizeVertexFetch) \
    X(meshopt_simplify) \
    X(meshopt_simplifyScale)

typedef struct meshopt_api {
    MESHOPT_FUNCTIONS(LIBRARY_POINTER)
} meshopt_api;

bool meshopt_load(job *job, meshopt_api *api);

typedef struct piece {
    mesh mesh;            // of one material
    float3 foot_m, tip_m; // its two ends, the lower first
    float3 breadth;       // the direction across its face, square to its length
    float length_m, area_m2;
} piece;

typedef struct piece_list {
    piece *at;
    int count;
} piece_list;

// Free the list even after a failure.
bool pieces_find(job *job, const meshopt_api *meshopt, const mesh *whole, piece_list *pieces);
void pieces_free(piece_list *pieces);

typedef struct simplification {
    int least_triangles;
    float error_m;
    bool keeps_seams; // of the texture coordinates
} simplification;

// Allocates `simpler`, which is never empty, and has only the vertices that it uses.
bool piece_simplify(job *job, const meshopt_api *meshopt, const piece *piece, simplification wanted,
                    mesh *simpler);

// Adds a ribbon along a long and narrow piece, with its mean colour and `growth` times its area. It has
// one triangle at its tip, and two for each further segment.
void piece_as_ribbon(job *job, const piece *piece, int segments, float growth, mesh *to);
