#include "kernels/drainage.h"

#include "kernels/kernel.h"
#include "kernels/maths.h"
#include "kernels/noise.h"

#define CELLS(type, index) (BUFFER(type, index) + y * p->stride + x)
#define EACH_DIRECTION(name) _Pragma("unroll") for (int name = 0; name < DIRECTIONS; name++) // NOLINT

LANE_FUNCTION int step_to(const drainage_params *p, int direction) {
    return DIRECTION_Y[direction] * p->stride + DIRECTION_X[direction];
}

LANE_FUNCTION vmask is_number(vf value) {
    return abs_f(value) >= 0.0f;
}

// Sea and nodata lie under all land.
LANE_FUNCTION vf land_height(const drainage_params *p, GLOBAL const float *heights) {
    vf height = load_f32(heights);
    return choose_f(height > p->sea_level_m, height, bits_float((vi)(int32_t)0xff800000u));
}

// One bit for each separate run of lower neighbours. Two sides touch across the corner between them.
LANE_FUNCTION vi hollows_among(vi lower) {
    vi twice = lower | lower << DIRECTIONS;
    return lower & ~(twice >> 7) & ~(twice >> 6 & 0x55);
}

// Of two equal cells the earlier one counts as lower, so no descent runs in a circle.
KERNEL(descent) {
    GLOBAL const float *heights = CELLS(const float, 0);
    vf height = land_height(p, heights);
    vf lowest = height;
    vi step = 0;
    vi lower = 0;
    EACH_DIRECTION(direction) {
        vf other = land_height(p, heights + step_to(p, direction));
        vmask is_lower = direction < 4 ? other < height : other <= height;
        vmask is_lowest = direction < 4 ? other < lowest : other <= lowest;
        lower |= choose_i(is_lower, 1 << direction, 0);
        step = choose_i(is_lowest, step_to(p, direction), step);
        lowest = min_f(other, lowest);
    }
    vi hollows = hollows_among(lower);
    vi mark = choose_i(lower == 0, PIT_MARK, choose_i((hollows & (hollows - 1)) != 0, hollows, 0));
    vi cell = p->first_cell + y * p->stride + x + lane_index();
    vmask land = height > p->sea_level_m;
    store_i32(CELLS(int32_t, 1), choose_i(land, cell + step, OCEAN_BASIN));
    store_u8(CELLS(uint8_t, 2), choose_i(land, mark, 0));
}

KERNEL(find_flats) {
    GLOBAL const float *heights = CELLS(const float, 0);
    vf height = load_f32(heights);
    vmask flat = height > p->sea_level_m;
    EACH_DIRECTION(direction) {
        flat &= load_f32(heights + step_to(p, direction)) >= height;
    }
    store_u8(CELLS(uint8_t, 1), choose_i(flat, 1, 0));
}

// Water takes the cheapest way over a flat. Even costs would give straight rays. These are low
// along the winding zero lines of noise, vary from cell to cell, and fall towards a lake's old bed.
LANE_FUNCTION vi crossing_cost(vi x, vi y, vf depth_m) {
    vf bends = noise_fractal(to_float(x) * (1.0f / 40), to_float(y) * (1.0f / 40), 2, 0.6f, 1u);
    vf branches = hash_unit(hash_cell(x, y, 2u));
    vf cost = 1.0f + (0.02f + abs_f(bends)) * branches * 2400.0f / (5.0f + log2_f(1.0f + 8.0f * depth_m));
    return to_int(clamp_f(cost + 0.5f, 1.0f, (float)FLAT_MAX_COST));
}

KERNEL(start_flats) {
    GLOBAL const float *heights = CELLS(const float, 0);
    GLOBAL const uint8_t *flats = CELLS(const uint8_t, 1);
    vmask flat = load_u8(flats) != 0;
    vi distance = NOT_FLAT;
    vi cost = 1;
    if (any_lane(flat)) {
        vf height = load_f32(heights);
        distance = FLAT_UNREACHED;
        EACH_DIRECTION(direction) {
            int step = step_to(p, direction);
            vmask drains = (load_f32(heights + step) == height) & (load_u8(flats + step) == 0);
            distance = choose_i(drains, FLAT_AT_DRAIN, distance);
        }
        distance = choose_i(flat, distance, NOT_FLAT);
        vf depth_m = height - load_f32(CELLS(const float, 2));
        cost = choose_i(flat, crossing_cost(p->x + x + lane_index(), (vi)(p->y + y), depth_m), 1);
    }
    store_i32(CELLS(int32_t, 3), distance);
    store_u8(CELLS(uint8_t, 4), cost);
}

// The fall towards each neighbour, or 0. On a flat, the distance to its drain stands in for height.
// Returns where water moves on, which is everywhere but at outlets.
LANE_FUNCTION vmask find_slopes(const drainage_params *p, GLOBAL const float *heights,
                                GLOBAL const int32_t *distances, vf slopes[DIRECTIONS]) {
    vf height = load_f32(heights);
    vi distance = load_i32(distances);
    vmask flat = distance != NOT_FLAT;
    vmask inland = height > p->sea_level_m;
    EACH_DIRECTION(direction) {
        int step = step_to(p, direction);
        vf other = load_f32(heights + step);
        vf drop = choose_f(flat & (other == height), to_float(distance - load_i32(distances + step)),
                           height - other);
        slopes[direction] =
            choose_f(drop > 0.0f, clamp_f(drop * p->per_metre[direction], 1e-18f, 1e18f), 0.0f);
        inland &= is_number(other);
    }
    return inland;
}

KERNEL(route_d8) {
    vf slopes[DIRECTIONS];
    vmask inland = find_slopes(p, CELLS(const float, 0), CELLS(const int32_t, 1), slopes);
    vf steepest = 0.0f;
    vi way = D8_OUTLET;
    EACH_DIRECTION(direction) {
        way = choose_i(slopes[direction] > steepest, direction, way);
        steepest = max_f(slopes[direction], steepest);
    }
    vi end = choose_i(is_number(load_f32(CELLS(const float, 0))), D8_OUTLET, D8_NODATA);
    store_u8(CELLS(uint8_t, 2), choose_i(inland, way, end));
}

// Freeman (1991) shares by slope to the power 1.1, which spreads evenly on a cone. The parabola here
// is within 1% of that. Rounding the running total, not each share, makes the shares add up.
KERNEL(route_mfd) {
    vf weights[DIRECTIONS];
    vmask inland = find_slopes(p, CELLS(const float, 0), CELLS(const int32_t, 1), weights);
    vf steepest = 0.0f;
    EACH_DIRECTION(direction) {
        steepest = max_f(weights[direction], steepest);
    }
    vf total = 0.0f;
    EACH_DIRECTION(direction) {
        total += weights[direction] * (weights[direction] + 6.0f * steepest);
        weights[direction] = total;
    }
    vf scale = choose_f(inland, 1.0f / max_f(total, 1e-37f), 0.0f);
    vu shares[2] = {0u, 0u};
    vi given = 0;
    EACH_DIRECTION(direction) {
        vi so_far = to_int(weights[direction] * scale * (float)MFD_WHOLE + 0.5f);
        shares[direction / 4] |= (vu)(so_far - given) << (uint32_t)(direction % 4 * 8);
        given = so_far;
    }
    store_u32(CELLS(uint32_t, 2), shares[0]);
    store_u32(CELLS(uint32_t, 3), shares[1]);
}

KERNEL(count_donors) {
    vi donors = 0;
    EACH_DIRECTION(direction) {
        vu shares = load_u32(CELLS(const uint32_t, direction / 4) - step_to(p, direction));
        donors += choose_i((shares & 0xffu << direction % 4 * 8) != 0u, 1, 0);
    }
    store_u8(CELLS(uint8_t, 2), donors);
}
