#include "render/caves.h"

#include "render/ground_levels.h"
#include "render/pass.h"

#include <string.h>

GPU_SHADER(caves);

static_assert(1 << STACK_SHIFT == CAVE_SIDE && sizeof(cell_set) == sizeof((cave_cut){0}.cells),
              "see cave_cut");
static_assert(sizeof(cave_vertex) == 5 * sizeof(uint32_t), "caves.wgsl reads these words");

// The pool is dealt out in blocks. A closed surface has two triangles for each vertex.
enum { BLOCKS = 4096, BLOCK_VERTICES = 64, BLOCK_INDICES = 6 * BLOCK_VERTICES };

// Meshes follow the ground as it is drawn, which takes them this far out of their boxes at most.
#define SLACK_PIXELS 8

typedef struct pooled_mesh {
    int x, z;
    int first_block, block_count, index_count;
    float lowest_m, highest_m;
} pooled_mesh;

static gpu_resource vertices, indices, cuts, uniforms;
static gpu_pipeline surface_pipeline, cascade_pipeline;

static struct {
    int cell_mm;
    pooled_mesh meshes[BLOCKS]; // in the order of their blocks
    int count;
    cave_cut cuts[CUT_TABLE_SIDE * CUT_TABLE_SIDE];
    rect cut_stacks; // holds all that have had holes since the pool was last empty
} pool;

static void create(const scene *scene UNUSED) {
    vertices = gpu_buffer_create("cave_vertices", BLOCKS * BLOCK_VERTICES * sizeof(cave_vertex), GPU_STORAGE);
    indices = gpu_buffer_create("cave_indices", BLOCKS * BLOCK_INDICES * sizeof(uint32_t), GPU_INDEX);
    cuts = gpu_buffer_create("cave_cuts", sizeof pool.cuts, GPU_STORAGE);
    uniforms = gpu_buffer_create("caves", sizeof(cave_uniforms), GPU_UNIFORM);
    surface_pipeline =
        gpu_render_pipeline_create((gpu_render_pipeline_desc){shader_caves,
                                                              "place_vertex",
                                                              "texture_rock",
                                                              {SURFACE_COLOUR_FORMAT, SURFACE_SHAPE_FORMAT},
                                                              DEPTH_FORMAT});
    cascade_pipeline = gpu_render_pipeline_create(
        (gpu_render_pipeline_desc){shader_caves, "place_vertex", .depth_format = CASCADE_FORMAT,
                                   .depth_slope_bias = CASCADE_SLOPE_BIAS, .two_sided = true});
    cave_pool_reset(COARSEST_CELL_MM);
}

static void write_cut(int x, int z, const cell_set *cells) {
    bool has_holes = memcmp(cells, &(cell_set){0}, sizeof *cells) != 0;
    cave_cut *cut = &pool.cuts[CUT_TABLE_CELL(x, z)];
    if (has_holes || (cut->stack.x == x && cut->stack.y == z)) {
        cut->stack = (vec4i){x, z, has_holes};
        memcpy(cut->cells, cells, sizeof *cells);
        gpu_buffer_write(cuts, (cut - pool.cuts) * sizeof *cut, cut, sizeof *cut);
    }
    if (has_holes) {
        pool.cut_stacks = area_around_both(pool.cut_stacks, (rect){x, z, 1, 1});
    }
}

void cave_pool_remove(int x, int z) {
    for (int i = pool.count - 1; i >= 0; i--) {
        if (pool.meshes[i].x == x && pool.meshes[i].z == z) {
            memmove(&pool.meshes[i], &pool.meshes[i + 1], (--pool.count - i) * sizeof(pooled_mesh));
            write_cut(x, z, &(cell_set){0});
            break;
        }
    }
    pool.cut_stacks = pool.count ? pool.cut_stacks : (rect){0};
}

void cave_pool_reset(int cell_mm) {
    while (pool.count > 0) {
        cave_pool_remove(pool.meshes[pool.count - 1].x, pool.meshes[pool.count - 1].z);
    }
    pool.cell_mm = cell_mm;
}

// In the first gap that is long enough.
static pooled_mesh *claim_blocks(int block_count) {
    int first = 0;
    for (int i = 0; i <= pool.count; i++) {
        pooled_mesh *next = &pool.meshes[i];
        if (first + block_count <= (i < pool.count ? next->first_block : BLOCKS)) {
            memmove(next + 1, next, (pool.count++ - i) * sizeof *next);
            *next = (pooled_mesh){.first_block = first,
                                  .block_count = block_count,
                                  .lowest_m = INFINITY,
                                  .highest_m = -INFINITY};
            return next;
        }
        first = i < pool.count ? next->first_block + next->block_count : BLOCKS;
    }
    return NULL;
}

bool cave_pool_put(int x, int z, const cave_mesh *mesh) {
    cave_pool_remove(x, z);
    if (mesh->index_count == 0) {
        return true;
    }
    pooled_mesh *pooled = claim_blocks(
        MAX(DIVIDE_UP(mesh->vertex_count, BLOCK_VERTICES), DIVIDE_UP(mesh->index_count, BLOCK_INDICES)));
    if (!pooled) {
        return false;
    }
    pooled->x = x;
    pooled->z = z;
    pooled->index_count = mesh->index_count;
    for (int i = 0; i < mesh->vertex_count; i++) {
        pooled->lowest_m = MIN(pooled->lowest_m, mesh->vertices[i].at.y / 1000.0f);
        pooled->highest_m = MAX(pooled->highest_m, mesh->vertices[i].at.y / 1000.0f);
    }
    gpu_buffer_write(vertices, pooled->first_block * BLOCK_VERTICES * sizeof(cave_vertex), mesh->vertices,
                     mesh->vertex_count * sizeof(cave_vertex));
    gpu_buffer_write(indices, pooled->first_block * BLOCK_INDICES * sizeof(uint32_t), mesh->indices,
                     mesh->index_count * sizeof(uint32_t));
    write_cut(x, z, &mesh->cut);
    return true;
}

static double stack_m(void) {
    return CAVE_SIDE * pool.cell_mm / 1000.0;
}

bool cave_pool_cuts(map_area area) {
    rect stacks =
        area_overlap(pool.cut_stacks, area_between(area.west_m / stack_m(), area.north_m / stack_m(),
                                                   area.east_m / stack_m(), area.south_m / stack_m()));
    if (MAX(stacks.width, stacks.height) > CUT_TABLE_SIDE / 8) {
        return !area_is_empty(stacks); // large patches are few, and small on the screen
    }
    for (rect at = {0}; area_next_piece(stacks, 1, &at);) {
        vec4i stack = pool.cuts[CUT_TABLE_CELL(at.x, at.y)].stack;
        if (stack.x == at.x && stack.y == at.y && stack.z) {
            return true;
        }
    }
    return false;
}

// Later layers are painted over earlier ones, so the last rock is that of the cliffs.
static int last_layer(const manifest *world, material_role role) {
    int layer = world->rules.layer_count - 1;
    while (layer >= 0 && world->layers[layer].role != role) {
        layer--;
    }
    return layer;
}

static void prepare(const frame *frame) {
    world_point eye = frame->scene->eye;
    double cell_m = pool.cell_mm / 1000.0;
    int furthest = MAX_COORDINATE_MM / pool.cell_mm;
    vec4i node = {CLAMP(eye.x / cell_m, 0, furthest), CLAMP(eye.y / cell_m, -furthest, furthest),
                  CLAMP(eye.z / cell_m, 0, furthest), pool.cell_mm};
    cave_uniforms all = {
        node, point_minus((world_point){node.x * cell_m, node.y * cell_m, node.z * cell_m}, eye), cell_m,
        last_layer(frame->scene->world, ROLE_ROCK), last_layer(frame->scene->world, ROLE_DIRT)};
    gpu_buffer_write(uniforms, 0, &all, sizeof all);
}

// The instance's number says where the mesh's vertices start.
static int draw(const frame *frame, int view, gpu_pipeline pipeline) {
    int triangles = 0;
    for (const pooled_mesh *mesh = pool.meshes; mesh < pool.meshes + pool.count; mesh++) {
        map_area area = {mesh->x * stack_m(), mesh->z * stack_m(), (mesh->x + 1) * stack_m(),
                         (mesh->z + 1) * stack_m()};
        float slack_m =
            1 + SLACK_PIXELS * frame->uniforms.pixel_angle * ground_distance_m(frame->scene, area);
        if (view_sees(&frame->views[view], frame->scene, area, mesh->lowest_m - slack_m,
                      mesh->highest_m + slack_m)) {
            gpu_draw_indexed(pipeline, indices, mesh->first_block * BLOCK_INDICES, mesh->index_count, 1,
                             mesh->first_block * BLOCK_VERTICES);
            triangles += mesh->index_count / 3;
        }
    }
    return triangles;
}

static void draw_depth(const frame *frame, int view) {
    if (view != VIEW_CAMERA) {
        gpu_count("shadowTriangles", draw(frame, view, cascade_pipeline));
    }
}

static void draw_surfaces(const frame *frame) {
    gpu_count("caveTriangles", draw(frame, VIEW_CAMERA, surface_pipeline));
}

const render_pass pass_caves = {
    .create = create, .prepare = prepare, .draw_depth = draw_depth, .draw_surfaces = draw_surfaces};
