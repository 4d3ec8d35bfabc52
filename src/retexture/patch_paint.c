#include "retexture/patch.h"

#include <string.h>

// A coarse point averages up to this many nodes each way, so that a far path fades and does not break up.
enum { MOST_TAPS = 4, NO_LAYER = -1 };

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

bool patch_apply_paint(const ground_source *source, node_grid grid, patch_point *points) {
    int8_t layers[UINT8_MAX + 1];
    match_layers(source, layers);
    int step = 1 << grid.level;
    int taps = MIN(step, MOST_TAPS);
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
