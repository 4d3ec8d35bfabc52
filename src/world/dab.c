// The round brush.
#include "world/brushes.h"

#include <stdlib.h>

enum { SLOPE_BITS = 8 };

rect dab_area(const land_grid *grid, const dab *dab) {
    int64_t radius = dab->radius_mm;
    return land_nodes_over(grid, dab->x_mm - radius, dab->z_mm - radius, dab->x_mm + radius,
                           dab->z_mm + radius);
}

// The square of an offset over the radius, from 0 to ONE.
static int32_t squared_part(int64_t offset_mm, int32_t radius_mm) {
    int64_t part = MIN(llabs(offset_mm) * ONE / radius_mm, ONE);
    return (int32_t)(part * part >> ONE_BITS);
}

// The falloff is a smooth step over squared distance, which needs no root. False if it misses the piece.
WIDE_WHERE_POSSIBLE static bool weigh(const land_grid *grid, const dab *dab, stamp *stamp) {
    rect piece = stamp->piece;
    int32_t core = (int32_t)((int64_t)dab->hardness * dab->hardness * ONE / (FULL * FULL));
    int32_t slope = (ONE << SLOPE_BITS) / MAX(ONE - core, 1 << SLOPE_BITS);
    int32_t strength = dab->strength * ONE / FULL;
    int32_t across[CHUNK_SIDE];
    for (int x = 0; x < piece.width; x++) {
        across[x] = squared_part((int64_t)(piece.x + x) * grid->cell_mm - dab->x_mm, dab->radius_mm);
    }
    for (int z = 0; z < piece.height; z++) {
        int32_t room = ONE - squared_part((int64_t)(piece.y + z) * grid->cell_mm - dab->z_mm, dab->radius_mm);

        for (int x = 0; x < piece.width; x++) {
            stamp->weights[z * piece.width + x] = room - across[x];
        }
    }
    int32_t any = 0;
    for (int i = 0; i < piece.width * piece.height; i++) { // rows are too short to vectorise well
        int32_t inside = MIN(MAX(stamp->weights[i], 0) * slope >> SLOPE_BITS, ONE);
        stamp->weights[i] = smooth_step(inside) * strength >> ONE_BITS;
        any |= stamp->weights[i];
    }
    // However small the brush, and wherever it falls between nodes, its centre gets the whole effect.
    rect centre = area_overlap(piece, land_nodes_over(grid, dab->x_mm, dab->z_mm, dab->x_mm, dab->z_mm));
    for (int z = centre.y; z < centre.y + centre.height; z++) {
        for (int x = centre.x; x < centre.x + centre.width; x++) {
            any |= stamp->weights[(z - piece.y) * piece.width + x - piece.x] = strength;
        }
    }
    return any;
}

static bool press(const land *land, edit_kind kind, const dab *dab, stamp *stamp) {
    switch (kind) {
    case EDIT_RAISE:
        stamp_raise(land, stamp, dab->value);
        return true;
    case EDIT_FLATTEN:
        for (int i = 0; i < stamp->piece.width * stamp->piece.height; i++) {
            stamp->targets_mm[i] = dab->value;
        }
        stamp_blend(land, stamp, ITEM_ANCHORS, ONE);
        return stamp_level(land, stamp);
    case EDIT_SMOOTH:
        smooth_targets(&land->grid, dab, stamp);
        return stamp_level(land, stamp);
    case EDIT_PAINT:
        stamp_paint(land, stamp, dab->value);
        return true;
    default:
        stamp_blend(land, stamp, ITEM_PLANTS, dab->value);
        return true;
    }
}

bool dab_apply(const land *land, edit_kind kind, const dab *dab) {
    rect area = dab_area(&land->grid, dab);
    bool whole = true;
    stamp stamp;
    for (stamp.piece = (rect){0}; area_next_piece(area, CHUNK_SIDE, &stamp.piece);) {
        if (weigh(&land->grid, dab, &stamp)) {
            whole &= press(land, kind, dab, &stamp);
        }
    }
    return whole;
}
