// Where the caves are. They are meshed a stack at a time: CAVE_SIDE cells square, at every height.
#pragma once

#include "world/key_table.h"
#include "world/land.h"

// What has happened since the owner of a stack's mesh last set this to one of the first two.
typedef enum stack_age {
    STACK_FRESH,
    STACK_HIDDEN,            // nothing, but its owner keeps no mesh of it
    STACK_NEIGHBOUR_CHANGED, // which reaches little more than its light
    STACK_CHANGED,
} stack_age;

typedef struct cave_stack {
    int x, z;            // in stacks
    int lowest, highest; // the levels of its cave chunks; lowest > highest if it has none
    stack_age age;
} cave_stack;

// Keeps a table of cave_stack, which starts empty and ends with key_table_free_all. Call it for every item
// that has come, changed or gone, of any kind. The table then holds each stack that may have a mesh.
bool cave_stacks_note(job *job, key_table *stacks, const land *land, item_key key);

static inline uint64_t cave_stack_key(int x, int z) {
    return chunk_key(ITEM_CAVE, (chunk_place){.x = x, .z = z});
}

static inline bool cave_stack_has_chunks(const cave_stack *stack) {
    return stack && stack->lowest <= stack->highest;
}
