// Where uplift and river erosion balance, a stream's slope falls as a power of its upstream area
// (Flint 1974), and hillsides stand as steeply as their rock allows. These kernels relax a grid
// towards that state.
#include "kernels/landscape.h"

#include "kernels/kernel.h"
#include "kernels/maths.h"
#include "kernels/noise.h"

#define AT(buffer) (BUFFER(float, buffer) + (p->first_row + y) * p->side + x)
#define EAST_M (to_float(x + lane_index()) * p->cell_m)
#define SOUTH_M ((vf)((float)(p->first_row + y) * p->cell_m))

#define FLOOD_M 20.0f // how far the sea rises at the end
#define SHELF_M 12.0f // from the rivers' mouths down to the open sea's bed
#define LOWEST_LAND_M 0.1f
#define HECTARE_M2 1e4f
#define RIVER_M2 8e5f // the upstream area from which a stream has a floodplain

enum { SEED = 40 };

// Positions here run from -1 to 1 across the map. Positive on land.
LANE_FUNCTION vf inland(vf east, vf south) {
    vf radius = sqrt_f(east * east + south * south);
    vf coast = 0.88f - radius + 0.42f * noise_fractal(east * 1.7f, south * 1.7f, 5, 0.42f, SEED);
    // The map's edges are always deep sea.
    return coast - 0.4f * smoothstep_f(0.78f, 1.0f, max_f(abs_f(east), abs_f(south)));
}

LANE_FUNCTION vf bell(vf across, vf along) {
    return exp2_f(-(across * across + along * along));
}

// A range that curves round the north, a lone hill in the south-east, and meadows between.
LANE_FUNCTION vf uplift_at(vf east, vf south) {
    vf bent_east = east + 0.3f * noise_at(east * 2.0f, south * 2.0f, SEED + 1);
    vf bent_south = south + 0.3f * noise_at(east * 2.0f, south * 2.0f, SEED + 2);
    vf off_crest = bent_south + 0.27f - 0.7f * bent_east * bent_east + 0.2f * bent_east;
    vf range = bell(off_crest / 0.29f, bent_east / 0.62f);
    vf hill = 0.3f * bell((bent_east - 0.38f) / 0.16f, (bent_south - 0.42f) / 0.13f);
    vf massifs = 1.0f + 1.1f * noise_fractal(east * 4.0f, south * 4.0f, 2, 0.5f, SEED + 3);
    return (0.05f + range + hill) * max_f(massifs, 0.3f);
}

// Valleys that followed the coarser grid's rows are bent by reading it a little off the mark.
LANE_FUNCTION vf refined(const land_params *p, GLOBAL const float *coarse, vf column, vf row) {
    int side = p->side / 2;
    vf u = 0.5f * column + 3.2f * noise_at(column / 13.0f, row / 13.0f, (uint32_t)side + 1);
    vf v = 0.5f * row + 3.2f * noise_at(column / 13.0f, row / 13.0f, (uint32_t)side + 2);
    u = clamp_f(u, 0.0f, (float)side - 2.0f);
    v = clamp_f(v, 0.0f, (float)side - 2.0f);
    vi at = to_int(v) * side + to_int(u);
    vf top = mix_f(gather_f32(coarse, at), gather_f32(coarse + 1, at), u - floor_f(u));
    vf bottom = mix_f(gather_f32(coarse + side, at), gather_f32(coarse + side + 1, at), u - floor_f(u));
    return mix_f(top, bottom, v - floor_f(v));
}

KERNEL(land_plan) {
    float half_m = 0.5f * (float)p->side * p->cell_m;
    vf east = EAST_M / half_m - 1.0f;
    vf south = SOUTH_M / half_m - 1.0f;
    vf coast = inland(east, south);
    vf uplift = uplift_at(east, south) * (0.3f + 0.7f * smooth_f(coast / 0.2f));
    vf noise =
        noise_fractal(EAST_M / (6.0f * p->cell_m), SOUTH_M / (6.0f * p->cell_m), 2, 0.5f, (uint32_t)p->side);
    vf before =
        refined(p, BUFFER(const float, LAND_HEIGHTS), to_float(x + lane_index()), (float)(p->first_row + y));
    vf bumps = noise * p->roughness_m * smooth_f(uplift / 0.6f + 0.06f);
    vf land = max_f(before + p->lift_m * smooth_f(uplift / 1.6f) + bumps, LOWEST_LAND_M);
    vf sea_bed = -SHELF_M * smooth_f(coast / -0.12f);
    store_f32(AT(LAND_NEXT), choose_f(coast > 0.0f, land, sea_bed));
    store_f32(AT(LAND_UPLIFT), choose_f(coast > 0.0f, uplift, 0.0f));
}

// The upstream area that wears a cell: its own, or a share of a river's beside it.
LANE_FUNCTION vf wearing_area_m2(const land_params *p, GLOBAL const float *area) {
    vf beside = max_f(max_f(load_f32(area - 1), load_f32(area + 1)),
                      max_f(load_f32(area - p->side), load_f32(area + p->side)));
    return max_f(load_f32(area), choose_f(beside > RIVER_M2, beside * p->floodplain, 0.0f));
}

// About 1. Tilted beds of hard and soft rock make bands of cliffs and ledges.
LANE_FUNCTION vf hardness_at(vf east_m, vf south_m, vf height_m) {
    vf region = noise_fractal(east_m / 700.0f, south_m / 700.0f, 4, 0.6f, SEED + 4);
    vf bed = (height_m + 0.25f * east_m) / 110.0f + 2.0f * region;
    return exp2_f(1.2f * region + 1.6f * noise_at(bed, south_m / 900.0f, SEED + 5));
}

KERNEL(land_grade) {
    vf uplift = load_f32(AT(LAND_UPLIFT));
    vf grade = 0.0f;
    if (any_lane(uplift > 0.0f)) {
        vf area_m2 = wearing_area_m2(p, AT(LAND_AREA));
        vf stream = (1.4f + 3.0f * uplift) * uplift * pow_f(area_m2 / HECTARE_M2, -0.46f);
        // Slopes ease again on the highest ground, where they can hold snow.
        vf steepness = 0.14f + 0.8f * smooth_f(uplift / 0.7f) - 0.12f * smoothstep_f(0.7f, 1.0f, uplift);
        // Even on a hillside, water that gathers cuts a little deeper, and that makes ribs and gullies.
        vf rills = 0.2f + 0.95f * pow_f(area_m2 / (p->cell_m * p->cell_m), -0.24f);
        vf hillside = steepness * rills * hardness_at(EAST_M, SOUTH_M, load_f32(AT(LAND_HEIGHTS)));
        // The gentler of the two, with a rounded corner.
        grade = stream * hillside / sqrt_f(stream * stream + hillside * hillside);
    }
    store_f32(AT(LAND_GRADE), choose_f(uplift > 0.0f, grade, 0.0f));
}

// The square of the fall to the lower of two opposite neighbours.
LANE_FUNCTION vf fall_squared(GLOBAL const float *centre, int offset) {
    vf fall = max_f(load_f32(centre) - min_f(load_f32(centre - offset), load_f32(centre + offset)), 0.0f);
    return fall * fall;
}

KERNEL(land_relax) {
    GLOBAL const float *centre = AT(LAND_HEIGHTS);
    int side = p->side;
    vf height = load_f32(centre);
    vf grade = load_f32(AT(LAND_GRADE));
    // Upwind gradients (Rouy and Tourin 1992) along the axes and the diagonals, so no grid shows.
    vf straight = fall_squared(centre, 1) + fall_squared(centre, side);
    vf diagonal = 0.5f * (fall_squared(centre, side + 1) + fall_squared(centre, side - 1));
    vf fall = sqrt_f(max_f(straight, diagonal));
    vf shortfall = grade * p->cell_m - fall;
    vf change = 0.5f * min_f(shortfall, max_f(shortfall * p->growth, 0.15f * fall));

    vf around =
        load_f32(centre - 1) + load_f32(centre + 1) + load_f32(centre - side) + load_f32(centre + side);
    vf hollow = 0.25f * around - height;
    vf soil = 1.0f - smooth_f(load_f32(AT(LAND_UPLIFT)) / 0.55f);
    change += hollow * (p->creep * soil + choose_f(hollow > 0.0f, p->infill, 0.0f));
    store_f32(AT(LAND_NEXT), choose_f(grade > 0.0f, max_f(height + change, LOWEST_LAND_M), height));
}

KERNEL(land_flood) {
    vf height = load_f32(AT(LAND_HEIGHTS)) - FLOOD_M;
    // Waves plane off the ground near the waterline, and tides scour the drowned valleys.
    vf scale = 0.7f + 0.3f * smooth_f(height / 25.0f) + 2.0f * smooth_f(height / -7.0f);
    store_f32(AT(LAND_HEIGHTS), height * scale);
}
