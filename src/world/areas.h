// Rectangles of nodes or of columns, and the integer helpers that go with them. y runs along Z.
#pragma once

#include "base/basics.h"

// Weights run from 0 to ONE.
enum { ONE_BITS = 15, ONE = 1 << ONE_BITS };

static inline int64_t divide_down(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

// Rounds halves away from zero, so that lowering takes back exactly what raising gave.
static inline int32_t weighted(int64_t value, int32_t weight) {
    return (int32_t)((value * weight + ONE / 2 - (value < 0)) >> ONE_BITS);
}

static inline int32_t smooth_step(int32_t weight) {
    return (int32_t)((uint32_t)(weight * weight >> ONE_BITS) * (uint32_t)(3 * ONE - 2 * weight) >> ONE_BITS);
}

// Rounded down. IEEE 754 fixes every bit of a square root, so this is the same on every target.
static inline int64_t square_root(int64_t value) {
    return (int64_t)__builtin_sqrt((double)value);
}

// Both ends are inside.
static inline rect area_between(int64_t west, int64_t north, int64_t east, int64_t south) {
    return (rect){(int)west, (int)north, (int)(east - west + 1), (int)(south - north + 1)};
}

static inline bool area_is_empty(rect area) {
    return area.width <= 0 || area.height <= 0;
}

static inline rect area_overlap(rect a, rect b) {
    return area_between(MAX(a.x, b.x), MAX(a.y, b.y), MIN(a.x + a.width, b.x + b.width) - 1,
                        MIN(a.y + a.height, b.y + b.height) - 1);
}

static inline bool areas_meet(rect a, rect b) {
    return MAX(a.x, b.x) < MIN(a.x + a.width, b.x + b.width) &&
           MAX(a.y, b.y) < MIN(a.y + a.height, b.y + b.height);
}

static inline bool area_holds(rect outer, rect inner) {
    rect overlap = area_overlap(outer, inner);
    return overlap.width == inner.width && overlap.height == inner.height;
}

static inline rect area_around_both(rect a, rect b) {
    if (area_is_empty(a) || area_is_empty(b)) {
        return area_is_empty(a) ? b : a;
    }
    return area_between(MIN(a.x, b.x), MIN(a.y, b.y), MAX(a.x + a.width, b.x + b.width) - 1,
                        MAX(a.y + a.height, b.y + b.height) - 1);
}

// The squares of a grid of `side` that an area touches, and what some squares cover.
static inline rect area_in_squares(rect area, int side) {
    return area_is_empty(area) ? (rect){0}
                               : area_between(divide_down(area.x, side), divide_down(area.y, side),
                                              divide_down(area.x + area.width - 1, side),
                                              divide_down(area.y + area.height - 1, side));
}

static inline rect area_of_squares(rect squares, int side) {
    return (rect){squares.x * side, squares.y * side, squares.width * side, squares.height * side};
}

// Cuts an area along a grid, in rows from the north-west. Start with an empty piece:
//     for (rect piece = {0}; area_next_piece(area, CHUNK_SIDE, &piece);)
static inline bool area_next_piece(rect area, int side, rect *piece) {
    rect start = {piece->x + piece->width, piece->y, 1, 1};
    if (area_is_empty(*piece)) {
        start = (rect){area.x, area.y, 1, 1};
    } else if (start.x == area.x + area.width) {
        start = (rect){area.x, piece->y + piece->height, 1, 1};
    }
    *piece = area_overlap(area, area_of_squares(area_in_squares(start, side), side));
    return areas_meet(area, start);
}
