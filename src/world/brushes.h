// The shapes of edits and what they do to the ground. Only edit.c calls these.
#pragma once

#include "world/edit.h"

// SSE2 cannot multiply 32-bit lanes. Being integers, the results are the same either way.
#ifdef __x86_64__
#define WIDE_WHERE_POSSIBLE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_WHERE_POSSIBLE
#endif

// A shape's hold on the nodes of one piece of a chunk, in packed rows.
typedef struct stamp {
    rect piece;
    int32_t weights[CHUNK_NODES];    // to ONE
    int32_t targets_mm[CHUNK_NODES]; // for stamp_level
} stamp;

// stamp.c. Each node's result depends on that node alone.
void stamp_raise(const land *land, const stamp *stamp, int32_t amount_mm);
bool stamp_level(const land *land, const stamp *stamp);
void stamp_paint(const land *land, const stamp *stamp, int layer);
void stamp_blend(const land *land, const stamp *stamp, item_kind kind, int32_t target);

// dab.c
rect dab_area(const land_grid *grid, const dab *dab);
bool dab_apply(const land *land, edit_kind kind, const dab *dab);

// smooth.c
rect smooth_reach(const land_grid *grid, const dab *dab);
bool smooth_survey(const land *land, dab *dab);
void smooth_targets(const land_grid *grid, const dab *dab, stamp *stamp);

// bore.c
rect bore_area(const land_grid *grid, const bore *bore);
void bore_apply(const land *land, const bore *bore, bool digs);

// road.c
bool road_apply(const land *land, const road *road);

// The point of a segment that is nearest to (x, y, z). Both must be within 8 km of `from`.
point_mm nearest_on_segment(point_mm from, point_mm to, int64_t x_mm, int64_t y_mm, int64_t z_mm,
                            bool in_plan);

static inline int64_t length_mm(int64_t x_mm, int64_t y_mm, int64_t z_mm) {
    return square_root(x_mm * x_mm + y_mm * y_mm + z_mm * z_mm);
}
