// Simplifies a square of heights to a right-triangulated irregular network (Evans, Kirkpatrick and
// Townsend 2001). Unlike edge collapse, it bounds the error at every height.
#pragma once

#include "export/patch.h"
#include "formats/mesh.h"

// The patch has a power of two and one points each way, heights, holes and an apron of one. Every point
// on its edge is kept, so that tiles meet exactly, and no triangle touches a hole.
// Positions count from `origin`; texture coordinates run from `inset` to 1 - `inset`.
typedef struct simplify_desc {
    const ground_patch *patch;
    double origin_x_m, origin_z_m;
    float tolerance_m;
    float inset;
} simplify_desc;

bool simplify_ground(job *job, const simplify_desc *desc, mesh *mesh);
