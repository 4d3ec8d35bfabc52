#include "export/cave_model.h"

#include "base/memory.h"
#include "export/layer_maps.h"

#include <stdlib.h>

// Plain ground around a mouth lies this far under the engine's own, so that the two do not flicker.
#define SINK_M 0.02f

// A surface this near the heightfield keeps its layer. The rest is rock.
enum { STILL_GROUND_MM = 200, AXES = 3 };

typedef struct cave_builder {
    const export_work *work;
    int rock_layer;
    uint8_t ground_layers[CAVE_SIDE][CAVE_SIDE]; // the strongest, in the stack at hand
    mesh meshes[MAX_LAYERS];
} cave_builder;

// Where a vertex of the stack at hand has gone, for one way of projecting its texture.
typedef struct vertex_copy {
    const mesh *mesh;
    uint32_t index;
} vertex_copy;

static int find_rock_layer(const manifest *manifest) {
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        if (manifest->layers[layer].role == ROLE_ROCK) {
            return layer;
        }
    }
    return 0;
}

static bool note_ground_layers(void *user, const ground_patch *patch) {
    cave_builder *builder = user;
    for (int at = 0; at < CAVE_SIDE * CAVE_SIDE; at++) {
        builder->ground_layers[at / CAVE_SIDE][at % CAVE_SIDE] = (uint8_t)patch_strongest(patch, at);
    }
    return true;
}

static int choose_layer(const cave_builder *builder, const cave_vertex *corners[3]) {
    int64_t x_mm = 0;
    int64_t z_mm = 0;
    for (int i = 0; i < 3; i++) {
        if (abs(corners[i]->above_ground_mm) > STILL_GROUND_MM) {
            return builder->rock_layer;
        }
        x_mm += corners[i]->at.x;
        z_mm += corners[i]->at.z;
    }
    int cell_mm = builder->work->source->edits.land->grid.cell_mm;
    return builder->ground_layers[z_mm / 3 / cell_mm % CAVE_SIDE][x_mm / 3 / cell_mm % CAVE_SIDE];
}

// The axis that a triangle faces most, along which its texture is projected.
static int choose_axis(const cave_vertex *corners[3]) {
    int facing[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        facing[axis] = abs(corners[0]->normal[axis] + corners[1]->normal[axis] + corners[2]->normal[axis]);
    }
    return facing[1] >= MAX(facing[0], facing[2]) ? 1 : facing[0] > facing[2] ? 0 : 2;
}

static mesh_vertex convert_vertex(const export_source *source, const cave_vertex *from, int layer, int axis) {
    float x = (float)(from->at.x / 1000.0 - source->region.west_m);
    float y = (float)(from->at.y / 1000.0) - SINK_M * (1 - (float)from->inside / UINT16_MAX);
    float z = (float)(from->at.z / 1000.0 - source->region.north_m);
    float size_m = source->world.manifest.layers[layer].size_m;
    return (mesh_vertex){{x, y, z},
                         unit3((float3){from->normal[0], from->normal[1], from->normal[2]}),
                         .uv = {(axis == 0 ? z : x) / size_m, (axis == 1 ? z : -y) / size_m}};
}

static bool add_triangles(cave_builder *builder, const cave_mesh *stack) {
    job *job = builder->work->job;
    SCOPED vertex_copy *copies = ALLOC(job, vertex_copy, stack->vertex_count * AXES);
    for (const uint32_t *indices = stack->indices;
         job_ok(job) && indices < stack->indices + stack->index_count; indices += 3) {
        const cave_vertex *corners[] = {&stack->vertices[indices[0]], &stack->vertices[indices[1]],
                                        &stack->vertices[indices[2]]};
        int layer = choose_layer(builder, corners);
        int axis = choose_axis(corners);
        mesh *mesh = &builder->meshes[layer];
        uint32_t added[3];
        for (int i = 0; i < 3; i++) {
            vertex_copy *copy = &copies[indices[i] * AXES + axis];
            if (copy->mesh != mesh) {
                *copy = (vertex_copy){
                    mesh, mesh_add_vertex(job, mesh,
                                          convert_vertex(builder->work->source, corners[i], layer, axis))};
            }
            added[i] = copy->index;
        }
        mesh_add_triangle(job, mesh, added[0], added[1], added[2]);
    }
    return job_ok(job);
}

static bool add_stack(cave_builder *builder, cave_mesher *mesher, const marked_stack *stack) {
    const export_source *source = builder->work->source;
    const land *land = source->edits.land;
    double cell_m = land->grid.cell_mm / 1000.0;
    ground_walk walk = {{cell_m / 2, cell_m / 2, cell_m, cell_m},
                        area_of_squares((rect){stack->x, stack->z, 1, 1}, CAVE_SIDE),
                        GROUND_WEIGHTS,
                        0,
                        note_ground_layers,
                        builder};
    const cave_mesh *mesh =
        cave_mesh_stack(mesher, land, &source->caves.stacks, stack->x, stack->z, &stack->cells);
    return mesh && (mesh->index_count == 0 || (source_walk(source, &walk) && add_triangles(builder, mesh)));
}

static int add_material(const export_work *work, int layer, gltf *file) {
    static const layer_packing albedo = {"albedo", 3, {CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE}};
    const manifest_layer *facts = &work->source->world.manifest.layers[layer];
    ON_EXIT(image_free) image picture = {0};
    if (!layer_map_make(work->job, &work->source->world, layer, &albedo, &picture)) {
        return 0;
    }
    return gltf_add_material(
        file, &(gltf_material){facts->name, gltf_embed_texture(file, &picture), facts->mean_roughness});
}

bool cave_model_add(const export_work *work, point_grid grid, gltf *file) {
    const export_source *source = work->source;
    if (!source->caves.has_caves) {
        return true;
    }
    job *job = work->job;
    cave_builder builder = {work, find_rock_layer(&source->world.manifest)};
    ON_EXIT(key_table_free_all) key_table stacks = {0};
    cave_mesher *mesher = cave_mesher_create(job);
    bool meshed = mesher && cave_holes_surround(job, &source->caves, grid, &stacks) &&
                  job_stage(job, "caves", 2 * stacks.count);
    for (EACH_SLOT(slot, &stacks)) {
        meshed = meshed && add_stack(&builder, mesher, slot->value);
    }
    cave_mesher_destroy(mesher);

    json_t *primitives = json_array();
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        if (meshed && builder.meshes[layer].index_count > 0) {
            json_array_append_new(primitives, gltf_primitive(file, &builder.meshes[layer],
                                                             add_material(work, layer, file), false));
        }
        mesh_free(&builder.meshes[layer]);
    }
    gltf_add_node(file, "caves", gltf_add_mesh(file, "caves", primitives));
    return job_ok(job);
}
