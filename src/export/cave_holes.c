#include "export/cave_holes.h"

#include "base/memory.h"

#include <math.h>

static marked_stack *obtain_stack(job *job, key_table *table, int x, int z) {
    marked_stack *stack = key_table_obtain(job, table, cave_stack_key(x, z), sizeof *stack);
    if (stack) {
        stack->x = x;
        stack->z = z;
    }
    return stack;
}

static bool is_in_region(const cave_holes *holes, const cave_stack *stack) {
    return areas_meet(holes->region, (rect){stack->x, stack->z, 1, 1});
}

static void note_cut(job *job, cave_holes *holes, cave_mesher *mesher, const cave_stack *stack) {
    const cave_mesh *mesh = cave_mesh_stack(mesher, holes->land, &holes->stacks, stack->x, stack->z, NULL);
    if (mesh && mesh->index_count > 0) {
        holes->has_caves = true;
        marked_stack *cut = obtain_stack(job, &holes->cuts, stack->x, stack->z);
        if (cut) {
            cut->cells = mesh->cut;
        }
    }
}

bool cave_holes_find(const edited_ground *edits, rect nodes, cave_holes *holes) {
    job *job = edits->job;
    *holes = (cave_holes){edits->land, area_in_squares(nodes, CAVE_SIDE)};
    SCOPED item_key *keys = NULL;
    size_t count = 0;
    if (!snapshot_keys(edits->snapshot, ITEM_CAVE, &keys, &count) || count == 0) {
        return job_ok(job);
    }
    for (size_t i = 0; i < count; i++) {
        cave_stacks_note(job, &holes->stacks, holes->land, keys[i]);
    }
    cave_mesher *mesher = cave_mesher_create(job);
    job_stage(job, "cave mouths", holes->stacks.count);
    for (EACH_SLOT(slot, &holes->stacks)) {
        if (job_advance(job, 1) && is_in_region(holes, slot->value)) {
            note_cut(job, holes, mesher, slot->value);
        }
    }
    cave_mesher_destroy(mesher);
    return job_ok(job);
}

void cave_holes_free(cave_holes *holes) {
    key_table_free_all(&holes->stacks);
    key_table_free_all(&holes->cuts);
}

// The points whose squares, one step wide, overlap these cells.
static rect points_over(const land *land, rect cells, point_grid grid) {
    double cell_m = land->grid.cell_mm / 1000.0;
    return area_between(
        (int64_t)floor((cells.x * cell_m - grid.west_m) / grid.step_x_m + 0.5),
        (int64_t)floor((cells.y * cell_m - grid.north_m) / grid.step_z_m + 0.5),
        (int64_t)ceil(((cells.x + cells.width) * cell_m - grid.west_m) / grid.step_x_m - 0.5),
        (int64_t)ceil(((cells.y + cells.height) * cell_m - grid.north_m) / grid.step_z_m - 0.5));
}

static rect cells_of(const marked_stack *stack) {
    return area_of_squares((rect){stack->x, stack->z, 1, 1}, CAVE_SIDE);
}

static bool is_marked(const marked_stack *stack, rect cell) {
    return cell_set_has(&stack->cells, cell.x % CAVE_SIDE, cell.y % CAVE_SIDE);
}

void cave_holes_mark(const cave_holes *holes, const ground_patch *patch) {
    for (EACH_SLOT(slot, &holes->cuts)) {
        const marked_stack *cut = slot->value;
        bool is_near = areas_meet(points_over(holes->land, cells_of(cut), patch->grid), patch->area);
        for (rect cell = {0}; is_near && area_next_piece(cells_of(cut), 1, &cell);) {
            rect points = area_overlap(points_over(holes->land, cell, patch->grid), patch->area);
            for (rect point = {0}; is_marked(cut, cell) && area_next_piece(points, 1, &point);) {
                patch->holes[(point.y - patch->area.y) * patch->stride + point.x - patch->area.x] |=
                    HOLE_CAVE;
            }
        }
    }
}

static void mark_cells(job *job, key_table *stacks, rect cells) {
    for (rect piece = {0}; area_next_piece(cells, CAVE_SIDE, &piece);) {
        marked_stack *stack = obtain_stack(job, stacks, piece.x / CAVE_SIDE, piece.y / CAVE_SIDE);
        for (int z = piece.y; stack && z < piece.y + piece.height; z++) {
            stack->cells.rows[z % CAVE_SIDE] |= ((1 << piece.width) - 1) << piece.x % CAVE_SIDE;
        }
    }
}

// A hole at a point takes the triangles that meet there, which reach a step further.
static rect cells_lost(const land *land, rect points, point_grid grid) {
    return land_nodes_over(&land->grid, llround(grid_x_m(grid, points.x - 1) * 1000),
                           llround(grid_z_m(grid, points.y - 1) * 1000),
                           llround(grid_x_m(grid, points.x + points.width) * 1000),
                           llround(grid_z_m(grid, points.y + points.height) * 1000));
}

bool cave_holes_surround(job *job, const cave_holes *holes, point_grid grid, key_table *stacks) {
    for (EACH_SLOT(slot, &holes->cuts)) {
        const marked_stack *cut = slot->value;
        obtain_stack(job, stacks, cut->x, cut->z);
        for (rect cell = {0}; area_next_piece(cells_of(cut), 1, &cell);) {
            if (is_marked(cut, cell)) {
                mark_cells(job, stacks, cells_lost(holes->land, points_over(holes->land, cell, grid), grid));
            }
        }
    }
    return job_ok(job);
}
