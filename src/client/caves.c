#include "client/caves.h"

#include "base/memory.h"
#include "client/heights.h"
#include "client/pace.h"
#include "client/part.h"
#include "render/caves.h"

#include <stdlib.h>

enum {
    WIDEST_REACH = CUT_TABLE_SIDE / 2 - 1, // in stacks
    // A narrow brush changes no more stacks than this, and they show at once however slow the machine.
    FEWEST_CHANGED = 4,
};

typedef struct chore {
    cave_stack *stack;
    int rank; // lower ones come first
} chore;

static struct {
    job job;
    cave_mesher *mesher;
    cave_ground ground;
    key_table stacks;
    chore *chores;
    int eye_x, eye_z; // in stacks
    int reach;        // how far from there they are shown; less than the widest once the pool is full
    int cell_mm;      // that the pool was last reset for, or 0
} caves;

static double height_m(const void *world, double x_m, double z_m) {
    return ground_height_m(world, x_m, z_m);
}

void caves_show(const land *land) {
    if (land && !caves.mesher) {
        job_begin(&caves.job, NULL);
        caves.mesher = cave_mesher_create(&caves.job);
    }
    // After a reconnection the same land reports only what has changed.
    if (land != caves.ground.land) {
        key_table_free_all(&caves.stacks);
        caves.ground.land = land;
        caves.cell_mm = 0;
    }
}

void caves_changed(item_key key) {
    if (caves.ground.land) {
        cave_stacks_note(&caves.job, &caves.stacks, caves.ground.land, key);
    }
}

const cave_ground *caves_ground(void) {
    return caves.stacks.count > 0 && caves.ground.user ? &caves.ground : NULL;
}

float caves_daylight_at(point_mm point) {
    const land *land = caves.ground.land;
    int side_mm = CAVE_SIDE * land->grid.cell_mm;
    bool is_near_cave = key_table_get(&caves.stacks, cave_stack_key(point.x / side_mm, point.z / side_mm));
    return is_near_cave ? cave_daylight_at(caves.mesher, land, &caves.stacks, point) : 1;
}

static void start(scene *scene) {
    caves.ground.height_m = height_m;
    caves.ground.user = scene->world;
    caves.cell_mm = 0;
}

static int distance_of(const cave_stack *stack) {
    return MAX(abs(stack->x - caves.eye_x), abs(stack->z - caves.eye_z));
}

static bool is_near_chunks(const cave_stack *stack) {
    for (rect at = {0}; area_next_piece((rect){stack->x - 1, stack->z - 1, 3, 3}, 1, &at);) {
        if (cave_stack_has_chunks(key_table_get(&caves.stacks, cave_stack_key(at.x, at.y)))) {
            return true;
        }
    }
    return false;
}

static int compare_chores(const void *one, const void *other) {
    return ((const chore *)one)->rank - ((const chore *)other)->rank;
}

static int start_over(int cell_mm) {
    cave_pool_reset(cell_mm);
    caves.cell_mm = cell_mm;
    caves.reach = WIDEST_REACH;
    for (EACH_SLOT(slot, &caves.stacks)) {
        ((cave_stack *)slot->value)->age = STACK_CHANGED;
    }
    return ACTIVITY_CHANGED;
}

// Moving on may have left room for more.
static void follow_eye(world_point eye) {
    int x = (int)floor(eye.x * 1000 / (CAVE_SIDE * caves.cell_mm));
    int z = (int)floor(eye.z * 1000 / (CAVE_SIDE * caves.cell_mm));
    caves.reach = MIN(caves.reach + (x != caves.eye_x || z != caves.eye_z), WIDEST_REACH);
    caves.eye_x = x;
    caves.eye_z = z;
}

// What has gone out of reach comes first, to make room. Then the changed, and then the rest, nearest first.
static int list_chores(void) {
    int count = 0;
    for (EACH_SLOT(slot, &caves.stacks)) {
        cave_stack *stack = slot->value;
        bool is_in_reach = distance_of(stack) <= caves.reach;
        if (stack->age != (is_in_reach ? STACK_FRESH : STACK_HIDDEN)) {
            int rank = 1 + distance_of(stack) + (stack->age != STACK_CHANGED) * CUT_TABLE_SIDE;
            caves.chores[count++] = (chore){stack, is_in_reach ? rank : 0};
        }
    }
    qsort(caves.chores, count, sizeof(chore), compare_chores);
    return count;
}

// With the pool full, the furthest stacks make way.
static void shorten_reach(const cave_stack *refused) {
    int furthest = distance_of(refused);
    for (EACH_SLOT(slot, &caves.stacks)) {
        if (distance_of(slot->value) <= caves.reach) {
            furthest = MAX(furthest, distance_of(slot->value));
        }
    }
    caves.reach = furthest - 1;
}

// Gives the activity, which has ACTIVITY_WORKING if a mesh was made.
static int renew(cave_stack *stack) {
    if (!is_near_chunks(stack)) {
        cave_pool_remove(stack->x, stack->z);
        memory_free(key_table_remove(&caves.stacks, cave_stack_key(stack->x, stack->z)));
        return ACTIVITY_CHANGED;
    }
    if (distance_of(stack) > caves.reach) {
        cave_pool_remove(stack->x, stack->z);
        stack->age = STACK_HIDDEN;
        return ACTIVITY_CHANGED;
    }
    const cave_mesh *mesh =
        cave_mesh_stack(caves.mesher, caves.ground.land, &caves.stacks, stack->x, stack->z, NULL);
    if (!mesh) {
        return ACTIVITY_WAITING;
    }
    if (cave_pool_put(stack->x, stack->z, mesh)) {
        stack->age = STACK_FRESH;
    } else {
        shorten_reach(stack);
    }
    return ACTIVITY_CHANGED | ACTIVITY_WORKING;
}

static int update(scene *scene, float elapsed_s UNUSED) {
    const land *land = caves.ground.land;
    int cell_mm = land ? MAX(land->grid.cell_mm, FINEST_CELL_MM) : COARSEST_CELL_MM;
    int activity = cell_mm != caves.cell_mm ? start_over(cell_mm) : 0;
    if (caves.stacks.count == 0 || !RESERVE(&caves.job, caves.chores, caves.stacks.count)) {
        return activity;
    }
    follow_eye(scene->eye);
    int count = list_chores();
    int reach = caves.reach;
    for (int i = 0, made = 0; i < count && caves.reach == reach; i++) {
        cave_stack *stack = caves.chores[i].stack;
        if (made >= (stack->age == STACK_CHANGED ? FEWEST_CHANGED : 1) && !pace_has_time(false)) {
            return activity | ACTIVITY_WORKING;
        }
        int result = renew(stack);
        made += (result & ACTIVITY_WORKING) != 0;
        activity |= result;
    }
    return activity;
}

const client_part part_caves = {.start = start, .update = update};
