#include "world/brushes.h"

#include <stddef.h>

enum { MAX_DELTA_MM = 4 * MAX_HEIGHT_MM, WHOLE_PAINT = UINT8_MAX };

// Every chunk has four bytes a node.
static int32_t *first_node(const land *land, const stamp *stamp, item_kind kind) {
    int32_t *chunk = land->write(land->user, piece_key(kind, stamp->piece));
    return chunk ? chunk + piece_start(stamp->piece) : NULL;
}

// What `weighted` gives, in parts that fit 32-bit lanes.
WIDE_WHERE_POSSIBLE static void add_weighted(int32_t *restrict deltas, const stamp *stamp,
                                             int32_t amount_mm) {
    int32_t high = amount_mm >> ONE_BITS;
    int32_t low = amount_mm & (ONE - 1);
    int32_t half = ONE / 2 - (amount_mm < 0);
    int width = stamp->piece.width;
    for (int z = 0; z < stamp->piece.height; z++) {
        int32_t *row = deltas + z * CHUNK_SIDE;
        const int32_t *weights = stamp->weights + z * width;
        for (int x = 0; x < width; x++) {
            row[x] = CLAMP(row[x], -MAX_DELTA_MM, MAX_DELTA_MM) + high * weights[x] +
                     ((low * weights[x] + half) >> ONE_BITS);
        }
    }
}

void stamp_raise(const land *land, const stamp *stamp, int32_t amount_mm) {
    int32_t *deltas = first_node(land, stamp, ITEM_HEIGHTS);
    if (deltas) {
        add_weighted(deltas, stamp, amount_mm);
    }
}

static int32_t blend(int32_t value, int64_t target, int32_t weight) {
    return (int32_t)((int64_t)value + weighted(target - value, weight));
}

bool stamp_level(const land *land, const stamp *stamp) {
    int32_t *deltas = first_node(land, stamp, ITEM_HEIGHTS);
    int32_t base[CHUNK_NODES];
    if (!deltas || !land_base_heights(land, stamp->piece, base)) {
        return !deltas;
    }
    int width = stamp->piece.width;
    for (int z = 0; z < stamp->piece.height; z++) {
        int32_t *row = deltas + z * CHUNK_SIDE;
        for (int x = 0, i = z * width; x < width; x++, i++) {
            row[x] = blend(row[x], (int64_t)stamp->targets_mm[i] - base[i], stamp->weights[i]);
        }
    }
    return true;
}

void stamp_blend(const land *land, const stamp *stamp, item_kind kind, int32_t target) {
    int32_t *values = first_node(land, stamp, kind);
    int width = stamp->piece.width;
    for (int z = 0; values && z < stamp->piece.height; z++) {
        int32_t *row = values + z * CHUNK_SIDE;
        for (int x = 0; x < width; x++) {
            row[x] = blend(row[x], target, stamp->weights[z * width + x]);
        }
    }
}

typedef struct coat {
    int weight, layer;
} coat;

static void put_stronger_first(coat *one, coat *other) {
    if (other->weight > one->weight) {
        coat stronger = *other;
        *other = *one;
        *one = stronger;
    }
}

// Old coats are rounded down and the new one up, so that a faint brush still gets all the way.
static paint_node painted(paint_node node, int layer, int32_t weight) {
    coat coats[3] = {[2] = {.layer = layer}};
    for (int i = 0; i < 2; i++) {
        if (layer && node.layers[i] == layer) {
            coats[2].weight = node.weights[i];
        } else {
            coats[i] = (coat){node.weights[i] * (ONE - weight) / ONE, node.layers[i]};
        }
    }
    coats[2].weight += layer ? DIVIDE_UP((WHOLE_PAINT - coats[2].weight) * weight, ONE) : 0;
    put_stronger_first(&coats[1], &coats[2]);
    put_stronger_first(&coats[0], &coats[1]);
    put_stronger_first(&coats[1], &coats[2]);
    // A third coat has no place. Left to the rules, its share would show as a gap in the paint.
    coats[0].weight += coats[2].weight;
    for (int i = 0; i < 2; i++) {
        node.weights[i] = (uint8_t)coats[i].weight;
        node.layers[i] = (uint8_t)(coats[i].weight ? coats[i].layer : 0);
    }
    return node;
}

void stamp_paint(const land *land, const stamp *stamp, int layer) {
    paint_node *nodes = (paint_node *)first_node(land, stamp, ITEM_PAINT);
    int width = stamp->piece.width;
    for (int z = 0; nodes && z < stamp->piece.height; z++) {
        paint_node *row = nodes + z * CHUNK_SIDE;
        for (int x = 0; x < width; x++) {
            row[x] = painted(row[x], layer, stamp->weights[z * width + x]);
        }
    }
}
