#include "retexture/patch.h"

#include "terrain/plane.h"

#include <string.h>

// A coarse point averages up to this many nodes each way, so that a far path fades and does not break up.
// Past this level a path is too thin to show at all.
enum { MOST_TAPS = 4, COARSEST_AVERAGED_LEVEL = 5, NO_LAYER = -1 };

// From the numbers in paint to the manifest's layers, by name.
static void match_layers(const ground_source *source, int8_t layers[UINT8_MAX + 1]) {
    memset(layers, NO_LAYER, UINT8_MAX + 1);
    for (int layer = 0; layer < source->manifest->rules.layer_count; layer++) {
        layers[layer_number(source->painted_layers, source->manifest->layers[layer].name)] = (int8_t)layer;
    }
    layers[0] = NO_LAYER;
}

// `sums` are each layer's weights over `count` nodes, and `total` theirs together.
static void coat(patch_point *point, const int *sums, int total, int count) {
    int whole = UINT8_MAX * count;
    int running = 0;
    int before = 0;
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        running += (*point)[layer] * MAX(whole - total, 0) + sums[layer] * UINT8_MAX;
        int through = MIN((running + whole / 2) / whole, UINT8_MAX);
        (*point)[layer] = (uint8_t)(through - before);
        before = through;
    }
}

static bool has_paint(const land *land, rect nodes) {
    static const coarse_chunk unpainted;
    for (rect piece = {0}; area_next_piece(area_overlap(nodes, land->grid.nodes), CHUNK_SIDE, &piece);) {
        const coarse_chunk *coarse = land_item(land, piece_key(ITEM_COARSE, piece));
        if (land_item(land, piece_key(ITEM_PAINT, piece)) ||
            (coarse && memcmp(coarse->paint, unpainted.paint, sizeof unpainted.paint) != 0)) {
            return true;
        }
    }
    return false;
}

bool patch_apply_paint(const ground_source *source, node_grid grid, patch_point *points) {
    bool averages = grid.level <= COARSEST_AVERAGED_LEVEL;
    if (averages &&
        !has_paint(source->land, nodes_under((node_grid){grid.level, rect_grown(grid.points, 1)}))) {
        return false;
    }
    int8_t layers[UINT8_MAX + 1];
    match_layers(source, layers);
    int step = 1 << grid.level;
    int taps = averages ? MIN(step, MOST_TAPS) : 1;
    int gap = step / taps;
    int back = (taps - 1) * gap / 2;
    node_reader reader = {source->land};
    bool any = false;
    for (int point = 0; point < PATCH_POINTS; point++) {
        int west = (grid.points.x + point % PATCH_SIDE) * step - back;
        int north = (grid.points.y + point / PATCH_SIDE) * step - back;
        int sums[MAX_LAYERS] = {0};
        int total = 0;
        for (int tap = 0; tap < taps * taps; tap++) {
            paint_node node = node_paint(&reader, west + tap % taps * gap, north + tap / taps * gap);
            for (int i = 0; i < COUNT_OF(node.layers); i++) {
                if (layers[node.layers[i]] != NO_LAYER) {
                    sums[layers[node.layers[i]]] += node.weights[i];
                    total += node.weights[i];
                }
            }
        }
        if (total > 0) {
            coat(&points[point], sums, total, taps * taps);
            any = true;
        }
    }
    return any;
}
