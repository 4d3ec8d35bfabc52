#include "world/cave_mesh.h"

#include "base/memory.h"
#include "world/cave_light.h"
#include "world/cube_cases.h"

#include <math.h>
#include <string.h>

// A block is the nodes of a chunk's cubes, with one more all round for the normals.
enum {
    BLOCK_SIDE = CAVE_SIDE + 3,
    BLOCK_NODES = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE,
    BLOCK_IN_SITE = CAVE_SIDE - 1
};

static const int strides[3] = {1, BLOCK_SIDE *BLOCK_SIDE, BLOCK_SIDE};

struct cave_mesher {
    job *job;
    cube_case cases[CUBE_CASES];
    cave_site site;
    bool cuts[BLOCK_SIDE][BLOCK_SIDE]; // the block's cells, by z and x
    cave_mesh mesh;

    // Of the level in hand.
    float distances[BLOCK_NODES];
    int32_t edge_vertices[BLOCK_NODES][3]; // one more than the vertex's number
    cave_light light;
    bool is_lit;
};

// Of the block.
typedef struct node {
    int at[3];
} node;

cave_mesher *cave_mesher_create(job *job) {
    cave_mesher *mesher = ALLOC(job, cave_mesher, 1);
    if (mesher) {
        mesher->job = job;
        for (int rock = 0; rock < CUBE_CASES; rock++) {
            mesher->cases[rock] = cube_case_of(rock);
        }
    }
    return mesher;
}

void cave_mesher_destroy(cave_mesher *mesher) {
    if (mesher) {
        memory_free(mesher->mesh.vertices);
        memory_free(mesher->mesh.indices);
        memory_free(mesher);
    }
}

static int index_of(node node) {
    return node.at[0] * strides[0] + node.at[1] * strides[1] + node.at[2] * strides[2];
}

static node corner_of(node cube, int corner) {
    return (node){{cube.at[0] + (corner & 1), cube.at[1] + (corner >> 1 & 1), cube.at[2] + (corner >> 2)}};
}

static float between(float from, float to, float share) {
    return from + (to - from) * share;
}

static bool touches_cut(const cave_mesher *mesher, int x, int z) {
    return mesher->cuts[z - 1][x - 1] || mesher->cuts[z - 1][x] || mesher->cuts[z][x - 1] ||
           mesher->cuts[z][x];
}

static void set_normal(const float *distance, int axis, float share, int8_t normal[3]) {
    const float *end = distance + strides[axis];
    float slope[3];
    for (int i = 0; i < 3; i++) {
        slope[i] =
            between(distance[strides[i]] - distance[-strides[i]], end[strides[i]] - end[-strides[i]], share);
    }
    // Across a thin wall the two sides' slopes cancel. The edge itself still knows which way is out.
    if (slope[axis] * (*end - *distance) <= 0) {
        slope[axis] = *end - *distance;
    }
    float scale = INT8_MAX / sqrtf(slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2]);
    for (int i = 0; i < 3; i++) {
        normal[i] = (int8_t)rintf(slope[i] * scale);
    }
}

static cave_vertex vertex_on(const cave_mesher *mesher, node from, int axis) {
    const cave_site *site = &mesher->site;
    node to = corner_of(from, 1 << axis);
    const float *distance = &mesher->distances[index_of(from)];
    float share = *distance / (*distance - distance[strides[axis]]);

    // Never quite on a node, where the vertices of several edges would fall together.
    int cell_mm = site->land->grid.cell_mm;
    int along_mm[3] = {0};
    along_mm[axis] = CLAMP((int)rintf(share * (float)cell_mm), 1, cell_mm - 1);
    cave_vertex vertex = {{(site->west + BLOCK_IN_SITE + from.at[0]) * cell_mm + along_mm[0],
                           (site->bottom + BLOCK_IN_SITE + from.at[1]) * cell_mm + along_mm[1],
                           (site->north + BLOCK_IN_SITE + from.at[2]) * cell_mm + along_mm[2]}};
    set_normal(distance, axis, share, vertex.normal);

    float above[2];
    float inside[2];
    for (int end = 0; end < 2; end++) {
        const int *at = end ? to.at : from.at;
        int x = BLOCK_IN_SITE + at[0];
        int y = BLOCK_IN_SITE + at[1];
        int z = BLOCK_IN_SITE + at[2];
        above[end] = cave_site_above_ground(site, x, y, z) * (float)cell_mm;
        inside[end] = touches_cut(mesher, at[0], at[2]) ? UINT16_MAX : 0;
        if ((*distance < 0) == end) {
            vertex.sky = (uint8_t)rintf(UINT8_MAX * cave_light_at(&mesher->light, site, x, y, z));
        }
    }
    float above_mm = rintf(between(above[0], above[1], share));
    vertex.above_ground_mm = (int16_t)CLAMP(above_mm, -INT16_MAX, INT16_MAX);
    vertex.inside = (uint16_t)between(inside[0], inside[1], share);
    return vertex;
}

static bool add_cube(cave_mesher *mesher, node cube, const cube_case *triangles) {
    cave_mesh *mesh = &mesher->mesh;
    if (!RESERVE(mesher->job, mesh->vertices, mesh->vertex_count + triangles->count) ||
        !RESERVE(mesher->job, mesh->indices, mesh->index_count + triangles->count)) {
        return false;
    }
    if (!mesher->is_lit) {
        cave_light_spread(&mesher->light, &mesher->site);
        memset(mesher->edge_vertices, 0, sizeof mesher->edge_vertices);
        mesher->is_lit = true;
    }
    for (int i = 0; i < triangles->count; i++) {
        node from = corner_of(cube, triangles->edges[i] / 3);
        int axis = triangles->edges[i] % 3;
        int32_t *known = &mesher->edge_vertices[index_of(from)][axis];
        if (!*known) {
            mesh->vertices[mesh->vertex_count++] = vertex_on(mesher, from, axis);
            *known = mesh->vertex_count;
        }
        mesh->indices[mesh->index_count++] = *known - 1;
    }
    return true;
}

// Which corners of a cube's lower face are in rock, as bits of its case.
static int rock_in_face(const cave_mesher *mesher, node cube) {
    const float *distance = &mesher->distances[index_of(cube)];
    return (distance[0] < 0) | (distance[strides[0]] < 0) << 1 | (distance[strides[2]] < 0) << 4 |
           (distance[strides[0] + strides[2]] < 0) << 5;
}

// The cubes over one cell, less those that the heightfield draws.
static bool add_cell(cave_mesher *mesher, int x, int z) {
    const cave_site *site = &mesher->site;
    node_span ground = cave_site_ground_span(site, BLOCK_IN_SITE + x, BLOCK_IN_SITE + z);
    bool is_taken = cell_set_has(&mesher->mesh.taken, x - 1, z - 1);
    int below = rock_in_face(mesher, (node){{x, 1, z}});
    for (int y = 1; y <= CAVE_SIDE; y++) {
        int above = rock_in_face(mesher, (node){{x, y + 1, z}});
        const cube_case *triangles = &mesher->cases[below | above << 2];
        int level = site->bottom + BLOCK_IN_SITE + y;
        if (triangles->count && (is_taken || level < ground.low || level >= ground.high) &&
            !add_cube(mesher, (node){{x, y, z}}, triangles)) {
            return false;
        }
        below = above;
    }
    return true;
}

static bool has_cave_nodes(const cave_site *site) {
    for (int corner = 0; corner < CUBE_CORNERS; corner++) {
        node chunk = corner_of((node){{1, 1, 1}}, corner);
        if (site->chunks[chunk.at[1]][chunk.at[2]][chunk.at[0]]) {
            return true;
        }
    }
    return false;
}

static bool add_level(cave_mesher *mesher, rect cells) {
    float *distance = mesher->distances;
    for (int y = BLOCK_IN_SITE; y < BLOCK_IN_SITE + BLOCK_SIDE; y++) {
        for (int z = BLOCK_IN_SITE; z < BLOCK_IN_SITE + BLOCK_SIDE; z++) {
            for (int x = BLOCK_IN_SITE; x < BLOCK_IN_SITE + BLOCK_SIDE; x++) {
                *distance++ = cave_site_distance(&mesher->site, x, y, z);
            }
        }
    }
    mesher->is_lit = false;
    for (int z = 1; z <= cells.height; z++) {
        for (int x = 1; x <= cells.width; x++) {
            if (!add_cell(mesher, x, z)) {
                return false;
            }
        }
    }
    return true;
}

// Returns the levels of chunks that the taken ground passes through.
static node_span take_cells(cave_mesher *mesher, rect cells, const cell_set *more) {
    for (int z = 0; z < BLOCK_SIDE - 1; z++) {
        for (int x = 0; x < BLOCK_SIDE - 1; x++) {
            mesher->cuts[z][x] = cave_site_cuts(&mesher->site, BLOCK_IN_SITE + x, BLOCK_IN_SITE + z);
        }
    }
    node_span levels = {INT32_MAX, INT32_MIN};
    for (int z = 0; z < cells.height; z++) {
        for (int x = 0; x < cells.width; x++) {
            bool is_taken = more && cell_set_has(more, x, z);
            for (int corner = 0; corner < 4; corner++) {
                is_taken |= touches_cut(mesher, x + 1 + corner % 2, z + 1 + corner / 2);
            }
            mesher->mesh.cut.rows[z] |= mesher->cuts[z + 1][x + 1] << x;
            mesher->mesh.taken.rows[z] |= is_taken << x;
            if (is_taken) {
                node_span ground = cave_site_ground_span(&mesher->site, CAVE_SIDE + x, CAVE_SIDE + z);
                levels.low = MIN(levels.low, (int)divide_down(ground.low, CAVE_SIDE));
                levels.high = MAX(levels.high, (int)divide_down(ground.high - 1, CAVE_SIDE));
            }
        }
    }
    return levels;
}

float cave_daylight_at(cave_mesher *mesher, const land *land, const key_table *stacks, point_mm point) {
    cave_site *site = &mesher->site;
    int cell_mm = land->grid.cell_mm;
    if (!cave_site_survey(site, land, stacks, point.x / cell_mm / CAVE_SIDE, point.z / cell_mm / CAVE_SIDE)) {
        return -1;
    }
    int y = (int)divide_down(point.y, cell_mm);
    cave_site_move(site, (int)divide_down(y, CAVE_SIDE));
    cave_light_spread(&mesher->light, site);
    node cube = {{point.x / cell_mm - site->west, y - site->bottom, point.z / cell_mm - site->north}};
    float most = 0;
    for (int corner = 0; corner < CUBE_CORNERS; corner++) {
        node near = corner_of(cube, corner);
        if (cave_site_distance(site, near.at[0], near.at[1], near.at[2]) >= 0) {
            most = MAX(most, cave_light_at(&mesher->light, site, near.at[0], near.at[1], near.at[2]));
        }
    }
    return most;
}

const cave_mesh *cave_mesh_stack(cave_mesher *mesher, const land *land, const key_table *stacks, int x, int z,
                                 const cell_set *more) {
    cave_site *site = &mesher->site;
    if (!cave_site_survey(site, land, stacks, x, z)) {
        return NULL;
    }
    mesher->mesh = (cave_mesh){mesher->mesh.vertices, mesher->mesh.indices};
    rect cells = area_overlap(area_of_squares((rect){x, z, 1, 1}, CAVE_SIDE),
                              (rect){0, 0, land->grid.nodes.width - 1, land->grid.nodes.height - 1});
    node_span ground = take_cells(mesher, cells, more);
    for (int level = MIN(site->lowest - 1, ground.low); level <= MAX(site->highest, ground.high); level++) {
        cave_site_move(site, level);
        if ((has_cave_nodes(site) || (level >= ground.low && level <= ground.high)) &&
            !add_level(mesher, cells)) {
            return NULL;
        }
    }
    return &mesher->mesh;
}
