#include "dug_hill.h"

#include "test.h"

#include <math.h>

static bool read_hill(void *user, rect samples, int32_t *heights_mm) {
    const dug_hill *hill = user;
    for (int i = 0; i < samples.width * samples.height; i++) {
        int x = samples.x + i % samples.width;
        int z = samples.y + i / samples.width;
        double cells = 24 * exp(-pow(hypot(x - 48, z - 48) / 20, 2)) + 0.02 * x + 0.013 * z;
        heights_mm[i] = hill->base_mm + (int32_t)(cells * hill->world.land.grid.cell_mm);
    }
    return true;
}

dug_hill *dug_hill_create(int cell_mm, int base_mm) {
    dug_hill *hill = test_calloc(1, sizeof *hill);
    job_begin(&hill->job, NULL);
    land_grid grid = land_grid_of(HILL_CELLS + 1, HILL_CELLS + 1, cell_mm * 1000, cell_mm * 1000);
    plain_world_begin(&hill->world, &hill->job, &(land){grid, read_hill, hill});
    hill->base_mm = base_mm;
    hill->mesher = cave_mesher_create(&hill->job);
    hill->ground = (cave_ground){&hill->world.land};
    return hill;
}

void dug_hill_destroy(dug_hill *hill) {
    cave_mesher_destroy(hill->mesher);
    key_table_free_all(&hill->stacks);
    plain_world_free(&hill->world);
    assert_int_equal(hill->job.memory_used_bytes, 0);
    test_free(hill);
}

void dug_hill_edit(dug_hill *hill, const edit *edit) {
    assert_true(edit_apply_to_ground(&hill->world.land, edit));
    for (EACH_SLOT(item, &hill->world.items)) {
        assert_job(&hill->job, cave_stacks_note(&hill->job, &hill->stacks, &hill->world.land, item->key));
    }
}

static point_mm in_millimetres(point_m point) {
    return (point_mm){millimetres_of(point.x), millimetres_of(point.y), millimetres_of(point.z)};
}

void dug_hill_bore(dug_hill *hill, edit_kind kind, point_m from, point_m to, double radius_m) {
    dug_hill_edit(
        hill, &(edit){kind, .bore = {in_millimetres(from), in_millimetres(to), millimetres_of(radius_m)}});
}

const cave_mesh *dug_hill_mesh(dug_hill *hill, int x, int z, const cell_set *more) {
    const cave_mesh *mesh = cave_mesh_stack(hill->mesher, &hill->world.land, &hill->stacks, x, z, more);
    assert_job(&hill->job, mesh);
    return mesh;
}
