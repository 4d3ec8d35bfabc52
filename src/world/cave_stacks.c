#include "world/cave_stacks.h"

#include <limits.h>

static cave_stack *obtain(job *job, key_table *stacks, int x, int z) {
    cave_stack *stack = key_table_get(stacks, cave_stack_key(x, z));
    if (!stack && (stack = key_table_obtain(job, stacks, cave_stack_key(x, z), sizeof *stack))) {
        *stack = (cave_stack){x, z, INT_MAX, INT_MIN};
    }
    return stack;
}

// A mesh reads the eight stacks around its own, and its ring of plain ground may lie in them.
static bool age_around(job *job, key_table *stacks, const land *land, int x, int z) {
    rect around = area_overlap((rect){x - 1, z - 1, 3, 3}, area_in_squares(land->grid.nodes, CAVE_SIDE));
    for (rect at = {0}; area_next_piece(around, 1, &at);) {
        cave_stack *stack = obtain(job, stacks, at.x, at.y);
        if (!stack) {
            return false;
        }
        stack->age = at.x == x && at.y == z ? STACK_CHANGED : MAX(stack->age, STACK_NEIGHBOUR_CHANGED);
    }
    return true;
}

static bool has_level(const land *land, const cave_stack *stack, int level) {
    return land_item(land, chunk_key(ITEM_CAVE, (chunk_place){stack->x, level, stack->z})) != NULL;
}

static bool note_cave(job *job, key_table *stacks, const land *land, chunk_place place) {
    cave_stack *stack = obtain(job, stacks, place.x, place.z);
    if (!stack) {
        return false;
    }
    int lowest = MIN(stack->lowest, place.y);
    int highest = MAX(stack->highest, place.y);
    while (lowest <= highest && !has_level(land, stack, lowest)) {
        lowest++;
    }
    while (lowest <= highest && !has_level(land, stack, highest)) {
        highest--;
    }
    stack->lowest = lowest <= highest ? lowest : INT_MAX;
    stack->highest = lowest <= highest ? highest : INT_MIN;
    return age_around(job, stacks, land, place.x, place.z);
}

static bool note_heights(job *job, key_table *stacks, const land *land, rect column) {
    rect under = area_of_squares(column, CHUNK_SIDE / CAVE_SIDE);
    rect reached = {under.x - 1, under.y - 1, under.width + 2, under.height + 2};
    for (rect at = {0}; area_next_piece(reached, 1, &at);) {
        if (cave_stack_has_chunks(key_table_get(stacks, cave_stack_key(at.x, at.y))) &&
            !age_around(job, stacks, land, at.x, at.y)) {
            return false;
        }
    }
    return true;
}

bool cave_stacks_note(job *job, key_table *stacks, const land *land, item_key key) {
    if (key_kind(key) == ITEM_CAVE) {
        return note_cave(job, stacks, land, key_place(key));
    }
    return key_kind(key) != ITEM_HEIGHTS || note_heights(job, stacks, land, key_column(key));
}
