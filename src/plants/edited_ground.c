#include "plants/edited_ground.h"

#include "retexture/source.h"

// A path is painted with a layer that a species tolerates at best. It grows only on paint that it likes.
#define LIKED_PAINT 0.7f
// How well anything does under the plant brush, on ground that it would otherwise shun.
#define BRUSHED_FOOTING 0.6f

// Never negative.
static double in_nodes(const land *land, double metres) {
    return CLAMP(metres * 1000.0, 0.0, (double)MAX_COORDINATE_MM) / land->grid.cell_mm;
}

static const void *chunk_under(const land *land, item_kind kind, int x, int z) {
    return land_item(land, chunk_key(kind, (chunk_place){.x = x / CHUNK_SIDE, .z = z / CHUNK_SIDE}));
}

bool edited_within(const land *land, double west_m, double north_m, double side_m) {
    static const item_kind kinds[] = {ITEM_HEIGHTS, ITEM_PAINT, ITEM_PLANTS, ITEM_COARSE};
    int east = (int)in_nodes(land, west_m + side_m) + CHUNK_SIDE;
    int south = (int)in_nodes(land, north_m + side_m) + CHUNK_SIDE;
    for (int z = (int)in_nodes(land, north_m); z <= south; z += CHUNK_SIDE) {
        for (int x = (int)in_nodes(land, west_m); x <= east; x += CHUNK_SIDE) {
            for (int i = 0; i < COUNT_OF(kinds); i++) {
                if (chunk_under(land, kinds[i], x, z)) {
                    return true;
                }
            }
        }
    }
    return false;
}

// The four nodes around a point, in reading order.
typedef struct corners {
    rect nodes;
    float4 weights;
} corners;

static corners corners_at(const land *land, double x_m, double z_m) {
    double x = in_nodes(land, x_m);
    double z = in_nodes(land, z_m);
    float east = (float)(x - (int)x);
    float south = (float)(z - (int)z);
    return (corners){{(int)x, (int)z, 2, 2},
                     (float4){1.0f - east, east, 1.0f - east, east} *
                         (float4){1.0f - south, 1.0f - south, south, south}};
}

float edited_height_m(const land *land, double x_m, double z_m) {
    corners around = corners_at(land, x_m, z_m);
    node_reader reader = {land};
    float sum_mm = 0.0f;
    for (int i = 0; i < 4; i++) {
        sum_mm +=
            (float)node_delta_mm(&reader, around.nodes.x + i % 2, around.nodes.y + i / 2) * around.weights[i];
    }
    return sum_mm / 1000.0f;
}

painted_layers painted_layers_of(const scatter_source *source) {
    painted_layers layers;
    __builtin_memset(&layers, -1, sizeof layers);
    for (int layer = 0; source->ground.painted_layers && layer < source->ground.manifest->rules.layer_count;
         layer++) {
        layers.of_number[layer_number(source->ground.painted_layers,
                                      source->ground.manifest->layers[layer].name)] = (int8_t)layer;
    }
    layers.of_number[0] = -1;
    return layers;
}

edited_surface edited_surface_at(const land *land, const painted_layers *layers, double x_m, double z_m) {
    corners around = corners_at(land, x_m, z_m);
    node_reader reader = {land};
    edited_surface surface = {0};
    for (int i = 0; i < 4; i++) {
        int x = around.nodes.x + i % 2;
        int z = around.nodes.y + i / 2;
        surface.brush += (float)node_plants(&reader, x, z) / FULL * around.weights[i];
        paint_node paint = node_paint(&reader, x, z);
        for (int slot = 0; slot < COUNT_OF(paint.layers); slot++) {
            if (layers->of_number[paint.layers[slot]] >= 0) {
                surface.painted[layers->of_number[paint.layers[slot]]] +=
                    (float)paint.weights[slot] / UINT8_MAX * around.weights[i];
            }
        }
    }
    return surface;
}

float edited_vigour(const plant_species *species, const edited_surface *surface, float cover, float footing) {
    if (surface->brush > 0.0f && species->kind != PLANT_ROCK && species->kind != PLANT_REED) {
        cover += (1.0f - cover) * surface->brush;
        footing = MAX(footing, BRUSHED_FOOTING * surface->brush);
    }
    float liked = 0.0f;
    float shunned = 0.0f;
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        if (species->on_layer[layer] >= LIKED_PAINT) {
            liked += surface->painted[layer];
        } else {
            shunned += surface->painted[layer];
        }
    }
    // Paint shows once it has half of the weight.
    footing = (footing + (1.0f - footing) * liked) * saturate(1.0f - 2.0f * shunned);
    return cover * footing * saturate(1.0f + surface->brush);
}
