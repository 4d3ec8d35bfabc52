#include "export/simplify.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct point {
    int x, y;
} point;

typedef struct network {
    job *job;
    const simplify_desc *desc;
    int cells;
    // For the middle of each long side: at most how far the ground under its two triangles is from them.
    float *errors_m;
    uint32_t *vertices; // index + 1
    mesh *mesh;
} network;

static int index_of(const network *network, point at) {
    return at.y * (network->cells + 1) + at.x;
}

static int offset_of(const network *network, point at) {
    return at.y * network->desc->patch->stride + at.x;
}

static bool must_stay(const network *network, point at) {
    const ground_patch *patch = network->desc->patch;
    const uint8_t *holes = patch->holes + offset_of(network, at);
    int near = at.x % network->cells == 0 || at.y % network->cells == 0;
    for (int y = -1; y <= 1; y++) {
        near |= holes[y * patch->stride - 1] | holes[y * patch->stride] | holes[y * patch->stride + 1];
    }
    return near;
}

// `along` leads from the middle to an end of the long side, and the four points at `child`, turned by
// quarters, are the middles of the next smaller triangles.
static void measure(const network *network, point middle, point along, point child) {
    const float *height = network->desc->patch->heights_m + offset_of(network, middle);
    int end = offset_of(network, along);
    float below_m = 0;
    for (int turn = 0; turn < 4; turn++, child = (point){-child.y, child.x}) {
        point at = {middle.x + child.x, middle.y + child.y};
        if (MIN(at.x, at.y) >= 0 && MAX(at.x, at.y) <= network->cells) {
            below_m = MAX(below_m, network->errors_m[index_of(network, at)]);
        }
    }
    float own_m = fabsf(*height - (height[end] + height[-end]) / 2);
    network->errors_m[index_of(network, middle)] = must_stay(network, middle) ? INFINITY : own_m + below_m;
}

// From the finest squares up: first the middles of their sides, and then their centres.
static void measure_all(const network *network) {
    int cells = network->cells;
    for (int half = 1; half < cells; half *= 2) {
        for (int y = 0; y <= cells; y += half) {
            bool is_level = y % (2 * half) == 0;
            for (int x = is_level ? half : 0; x <= cells; x += 2 * half) {
                measure(network, (point){x, y}, is_level ? (point){half, 0} : (point){0, half},
                        (point){half / 2, half / 2});
            }
        }
        for (int y = half; y < cells; y += 2 * half) {
            for (int x = half; x < cells; x += 2 * half) {
                bool falls_east = (x / (2 * half) + y / (2 * half)) % 2 == 0;
                measure(network, (point){x, y}, (point){half, falls_east ? half : -half}, (point){half, 0});
            }
        }
    }
}

static uint32_t vertex_at(const network *network, point at) {
    const simplify_desc *desc = network->desc;
    const ground_patch *patch = desc->patch;
    uint32_t *vertex = &network->vertices[index_of(network, at)];
    if (*vertex == 0) {
        const float *height = patch->heights_m + offset_of(network, at);
        float cells = (float)network->cells;
        mesh_vertex added = {
            {(float)(grid_x_m(patch->grid, patch->area.x + at.x) - desc->origin_x_m), *height,
             (float)(grid_z_m(patch->grid, patch->area.y + at.y) - desc->origin_z_m)},
            unit3((float3){(height[-1] - height[1]) / (float)patch->grid.step_x_m, 2,
                           (height[-patch->stride] - height[patch->stride]) / (float)patch->grid.step_z_m}),
            .uv = {mix(desc->inset, 1 - desc->inset, (float)at.x / cells),
                   mix(desc->inset, 1 - desc->inset, (float)at.y / cells)}};
        *vertex = 1 + mesh_add_vertex(network->job, network->mesh, added);
    }
    return *vertex - 1;
}

// The long side runs from `first` to `second`.
static void add_triangle(const network *network, point first, point second, point apex) {
    point middle = {(first.x + second.x) / 2, (first.y + second.y) / 2};
    bool is_finest = abs(first.x - apex.x) + abs(first.y - apex.y) == 1;
    const uint8_t *holes = network->desc->patch->holes;
    if (!is_finest && network->errors_m[index_of(network, middle)] > network->desc->tolerance_m) {
        add_triangle(network, apex, first, middle);
        add_triangle(network, second, apex, middle);
    } else if (!(holes[offset_of(network, first)] | holes[offset_of(network, second)] |
                 holes[offset_of(network, apex)])) {
        uint32_t start = vertex_at(network, first);
        uint32_t end = vertex_at(network, second);
        mesh_add_triangle(network->job, network->mesh, start, end, vertex_at(network, apex));
    }
}

bool simplify_ground(job *job, const simplify_desc *desc, mesh *mesh) {
    int side = desc->patch->area.width;
    int cells = side - 1;
    SCOPED float *errors_m = ALLOC(job, float, side *side);
    SCOPED uint32_t *vertices = ALLOC(job, uint32_t, side *side);
    if (!errors_m || !vertices) {
        return false;
    }
    network network = {job, desc, cells, errors_m, vertices, mesh};
    measure_all(&network);
    add_triangle(&network, (point){0, 0}, (point){cells, cells}, (point){cells, 0});
    add_triangle(&network, (point){cells, cells}, (point){0, 0}, (point){0, cells});
    return job_ok(job);
}
