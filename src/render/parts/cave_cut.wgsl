// The cells of the ground that cave meshes draw in its place.
#pragma once
#include "render/caves.h"

BOUND var<uniform> caves: cave_uniforms;
BOUND var<storage> cave_cuts: array<cave_cut>;

fn is_cut_by_cave(position: vec2f) -> bool {
    let cell = caves.node.xz + vec2i(floor((position - caves.node_position.xz) / caves.cell_m));
    let stack = cell >> vec2u(STACK_SHIFT);
    let inside = vec2u(cell - (stack << vec2u(STACK_SHIFT)));
    let bit = (inside.y << STACK_SHIFT) + inside.x;
    let cut = &cave_cuts[CUT_TABLE_CELL(stack.x, stack.y)];
    return all((*cut).stack.xy == stack) && (((*cut).cells[bit / 32] >> (bit % 32)) & 1) != 0;
}
