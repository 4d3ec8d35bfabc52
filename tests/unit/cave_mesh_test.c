#include "base/memory.h"
#include "support/dug_hill.h"
#include "support/test.h"
#include "world/cube_cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STACKS = HILL_CELLS / CAVE_SIDE };

// Every stack's triangles, three vertices each.
typedef struct soup {
    cave_vertex *corners;
    int count;
    bool taken[HILL_CELLS][HILL_CELLS], cut[HILL_CELLS][HILL_CELLS];
} soup;

// With `more`, every stack is meshed; without, only those in the table.
static soup soup_of(dug_hill *hill, const cell_set *more) {
    soup soup = {0};
    for (rect at = {0}; area_next_piece((rect){0, 0, STACKS, STACKS}, 1, &at);) {
        if (!more && !key_table_get(&hill->stacks, cave_stack_key(at.x, at.y))) {
            continue;
        }
        const cave_mesh *mesh = dug_hill_mesh(hill, at.x, at.y, more);
        assert_true(RESERVE(&hill->job, soup.corners, soup.count + mesh->index_count + 1));
        for (int i = 0; i < mesh->index_count; i++) {
            assert_true(mesh->indices[i] < (uint32_t)mesh->vertex_count);
            soup.corners[soup.count++] = mesh->vertices[mesh->indices[i]];
        }
        for (int z = 0; z < CAVE_SIDE; z++) {
            for (int x = 0; x < CAVE_SIDE; x++) {
                soup.taken[at.y * CAVE_SIDE + z][at.x * CAVE_SIDE + x] = cell_set_has(&mesh->taken, x, z);
                soup.cut[at.y * CAVE_SIDE + z][at.x * CAVE_SIDE + x] = cell_set_has(&mesh->cut, x, z);
            }
        }
    }
    return soup;
}

typedef struct edge {
    cave_vertex from, to;
} edge;

static int compare_edges(const void *one, const void *other) {
    return memcmp(one, other, sizeof(edge));
}

// An open edge must be on the straight line between two nodes' heights, with the heightfield on its right.
// Returns its length on the map.
static int check_seam(dug_hill *hill, const soup *soup, edge open) {
    int cell = hill->world.land.grid.cell_mm;
    point_mm from = open.from.at;
    point_mm to = open.to.at;
    if ((from.x == to.x && from.x % (HILL_CELLS * cell) == 0) ||
        (from.z == to.z && from.z % (HILL_CELLS * cell) == 0)) {
        return 0; // the edge of the world
    }
    assert_true((from.x == to.x && from.x % cell == 0) || (from.z == to.z && from.z % cell == 0));
    int x = (int)divide_down((from.x + to.x) - (to.z > from.z) + (to.z < from.z), 2 * cell);
    int z = (int)divide_down((from.z + to.z) + (to.x > from.x) - (to.x < from.x), 2 * cell);
    assert_false(soup->taken[z][x]);
    assert_int_equal(open.from.above_ground_mm, 0);
    assert_int_equal(open.from.inside, 0);
    assert_int_equal(open.from.sky, UINT8_MAX);

    int32_t at[4];
    assert_true(land_heights(&hill->world.land, (rect){from.x / cell, from.z / cell, 2, 2}, at));
    double rise_mm =
        ((double)(at[1] - at[0]) * (from.x % cell) + (double)(at[2] - at[0]) * (from.z % cell)) / cell;
    double slope = (double)MAX(abs(at[1] - at[0]), abs(at[2] - at[0])) / cell;
    assert_true(fabs(at[0] + rise_mm - from.y) <= 1.01 * MAX(slope, 1));
    return abs(to.x - from.x) + abs(to.z - from.z);
}

// Each edge is used once each way, by vertices that agree in every byte, or else is part of the seam; and
// the seam goes all the way round the taken cells.
static void check_watertight(dug_hill *hill, const soup *soup) {
    SCOPED edge *edges = ALLOC(&hill->job, edge, soup->count + 1);
    for (int i = 0; i < soup->count; i++) {
        edges[i] = (edge){soup->corners[i], soup->corners[i % 3 == 2 ? i - 2 : i + 1]};
    }
    qsort(edges, soup->count, sizeof *edges, compare_edges);
    int64_t seam_mm = 0;
    for (int i = 0; i < soup->count; i++) {
        assert_true(i == 0 || compare_edges(&edges[i - 1], &edges[i]) != 0);
        if (!bsearch(&(edge){edges[i].to, edges[i].from}, edges, soup->count, sizeof *edges, compare_edges)) {
            seam_mm += check_seam(hill, soup, edges[i]);
        }
    }
    int64_t sides = 0;
    for (int a = 0; a < HILL_CELLS; a++) {
        for (int b = 1; b < HILL_CELLS; b++) {
            sides +=
                (soup->taken[a][b] != soup->taken[a][b - 1]) + (soup->taken[b][a] != soup->taken[b - 1][a]);
        }
    }
    assert_int_equal(seam_mm, sides * hill->world.land.grid.cell_mm);
}

// Of rock, by the divergence theorem; negative for a hollow.
static double volume_m3(const soup *soup) {
    double sum = 0;
    for (int i = 0; i < soup->count; i += 3) {
        point_mm a = soup->corners[i].at;
        point_mm b = soup->corners[i + 1].at;
        point_mm c = soup->corners[i + 2].at;
        double upward_area = ((double)(b.z - a.z) * (c.x - a.x) - (double)(b.x - a.x) * (c.z - a.z)) / 2;
        sum += upward_area * (a.y + b.y + c.y) / 3 * 1e-9;
    }
    return sum;
}

static void set_node(dug_hill *hill, int x, int y, int z, cave_node node) {
    const land *land = &hill->world.land;
    chunk_place place = {x / CAVE_SIDE, (int)divide_down(y, CAVE_SIDE), z / CAVE_SIDE};
    cave_node *chunk = land->write(land->user, chunk_key(ITEM_CAVE, place));
    chunk[((y - place.y * CAVE_SIDE) * CAVE_SIDE + z % CAVE_SIDE) * CAVE_SIDE + x % CAVE_SIDE] = node;
    assert_true(cave_stacks_note(&hill->job, &hill->stacks, land, chunk_key(ITEM_CAVE, place)));
}

// Each case is a speck of rock in the sky. The 256 lie in a grid that crosses the borders of chunks.
TEST(every_case_is_closed_and_faces_the_air) {
    dug_hill *hill = dug_hill_create(1000, 0);
    for (int rock = 0; rock < CUBE_CASES; rock++) {
        assert_int_equal(cube_case_of(rock).count == 0, rock == 0 || rock == CUBE_CASES - 1);
        for (int corner = 0; corner < CUBE_CORNERS; corner++) {
            set_node(hill, 15 + rock % 16 * 3 + (corner & 1), 63 + (corner >> 1 & 1),
                     15 + rock / 16 * 3 + (corner >> 2),
                     (cave_node){.added = CAVE_REACH + (rock >> corner & 1 ? CAVE_CELL : -CAVE_CELL)});
        }
    }
    soup soup = soup_of(hill, NULL);
    check_watertight(hill, &soup);
    double volumes_m3[CUBE_CASES] = {0};
    for (int i = 0; i < soup.count; i += 3) {
        point_mm at = soup.corners[i].at;
        if (at.y > 60000) {
            volumes_m3[(at.z - 14000) / 3000 * 16 + (at.x - 14000) / 3000] +=
                volume_m3(&(struct soup){soup.corners + i, 3});
        }
    }
    for (int rock = 1; rock < CUBE_CASES; rock++) {
        assert_true(volumes_m3[rock] > 0);
    }
    memory_free(soup.corners);
    dug_hill_destroy(hill);
}

TEST(random_fields_are_watertight) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        uint64_t random = seed;
        dug_hill *hill = dug_hill_create(1000, seed == 1 ? -9000 : 3000);
        for (int i = 0; i < 20 * 20 * 20; i++) {
            cave_node node = {(int16_t)(test_random(&random) % (2 * CAVE_REACH)),
                              (int16_t)(test_random(&random) % (CAVE_REACH * 3 / 2))};
            set_node(hill, 22 + i % 20, i / 400 - 4, 38 + i / 20 % 20, node);
        }
        soup soup = soup_of(hill, NULL);
        assert_true(soup.count > 30000);
        check_watertight(hill, &soup);
        memory_free(soup.corners);
        dug_hill_destroy(hill);
    }
}

static point_m random_point(uint64_t *random, double cell_m, double base_m) {
    return (point_m){cell_m * test_random_between(random, 0, HILL_CELLS),
                     base_m + cell_m * test_random_between(random, -6, 24),
                     cell_m * test_random_between(random, 0, HILL_CELLS)};
}

TEST(bores_through_cliffs_and_edges_are_watertight) {
    static const int cells_mm[] = {1000, 250, 125};
    static const int bases_mm[] = {-20000, 3500000, 0};
    for (int round = 0; round < COUNT_OF(cells_mm); round++) {
        uint64_t random = round + 1;
        int cell = cells_mm[round];
        dug_hill *hill = dug_hill_create(cell, bases_mm[round]);
        dug_hill_edit(hill,
                      &(edit){EDIT_RAISE, .dab = {30 * cell, 60 * cell, 14 * cell, FULL, FULL, 70 * cell}});
        for (int i = 0; i < 6; i++) {
            point_m from = random_point(&random, cell / 1000.0, bases_mm[round] / 1000.0);
            point_m to = random_point(&random, cell / 1000.0, bases_mm[round] / 1000.0);
            dug_hill_bore(hill, i % 3 == 1 ? EDIT_FILL : EDIT_DIG, from, to,
                          cell * test_random_between(&random, 1, 5) / 1000.0);
        }
        soup soup = soup_of(hill, NULL);
        assert_true(soup.count > 10000);
        check_watertight(hill, &soup);
        memory_free(soup.corners);
        dug_hill_destroy(hill);
    }
}

TEST(further_cells_can_be_taken) {
    dug_hill *hill = dug_hill_create(1000, 0);
    dug_hill_bore(hill, EDIT_DIG, (point_m){30, 10, 48}, (point_m){40, 10, 48}, 3);
    soup soup = soup_of(hill, &(cell_set){{0xffff, 0, 0x0ff0, 0x5555, 0xaaaa}});
    assert_true(soup.taken[80][95] && !soup.cut[80][95] && !soup.taken[81][95]);
    check_watertight(hill, &soup);
    memory_free(soup.corners);
    dug_hill_destroy(hill);
}

TEST(a_buried_ball_is_round_dark_and_leaves_the_heightfield_whole) {
    dug_hill *hill = dug_hill_create(1000, 0);
    point_m middle = {48, -2, 48};
    dug_hill_bore(hill, EDIT_DIG, middle, middle, 9);
    soup soup = soup_of(hill, NULL);
    check_watertight(hill, &soup);
    assert_null(memchr(soup.taken, true, sizeof soup.taken));
    assert_float_equal(volume_m3(&soup), -4 * M_PI / 3 * 9 * 9 * 9, 100);
    for (int i = 0; i < soup.count; i++) {
        cave_vertex vertex = soup.corners[i];
        point_m at = {vertex.at.x / 1000.0, vertex.at.y / 1000.0, vertex.at.z / 1000.0};
        point_m inward = {middle.x - at.x, middle.y - at.y, middle.z - at.z};
        assert_float_equal(hypot(hypot(inward.x, inward.y), inward.z), 9, 0.65);
        assert_true(inward.x * vertex.normal[0] + inward.y * vertex.normal[1] + inward.z * vertex.normal[2] >
                    0.7 * 9 * 127);
        assert_int_equal(vertex.sky, 0);
        assert_float_equal(cave_clearance_m(&hill->ground, at), 0, 0.005);
    }
    memory_free(soup.corners);
    dug_hill_destroy(hill);
}

static double mean_sky(const soup *soup, int west_m, int east_m) {
    double sum = 0;
    int count = 0;
    for (int i = 0; i < soup->count; i++) {
        point_mm at = soup->corners[i].at;
        if (at.x >= west_m * 1000 && at.x < east_m * 1000 && abs(at.z - 48000) < 2000) {
            sum += soup->corners[i].sky / 255.0;
            count++;
        }
    }
    assert_true(count > 0);
    return sum / count;
}

TEST(daylight_fades_along_a_tunnel_and_under_added_rock) {
    dug_hill *hill = dug_hill_create(1000, 0);
    dug_hill_bore(hill, EDIT_DIG, (point_m){10, 4, 48}, (point_m){86, 4, 48}, 2.5);
    dug_hill_bore(hill, EDIT_FILL, (point_m){20, 30, 12}, (point_m){20, 30, 12}, 7);
    soup soup = soup_of(hill, NULL);
    assert_true(mean_sky(&soup, 12, 16) > 0.95);
    for (int x = 24; x < 33; x += 3) {
        assert_true(mean_sky(&soup, x, x + 3) > mean_sky(&soup, x + 3, x + 6));
    }
    assert_true(mean_sky(&soup, 44, 52) == 0);
    assert_true(soup.cut[48][20] && !soup.taken[48][48]);

    // The ground under the floating rock is the mesh's, so that it can be shaded.
    assert_true(soup.cut[12][20]);
    int darkest = UINT8_MAX;
    for (int i = 0; i < soup.count; i++) {
        if (soup.corners[i].at.z < 20000 && soup.corners[i].above_ground_mm == 0) {
            darkest = MIN(darkest, soup.corners[i].sky);
        }
    }
    assert_in_range(darkest, 30, 128);
    memory_free(soup.corners);
    dug_hill_destroy(hill);
}

static stack_age age_of(const dug_hill *hill, int x, int z) {
    return ((const cave_stack *)key_table_get(&hill->stacks, cave_stack_key(x, z)))->age;
}

TEST(stacks_age_when_their_ground_or_chunks_change) {
    dug_hill *hill = dug_hill_create(1000, 0);
    const land *land = &hill->world.land;
    dug_hill_bore(hill, EDIT_DIG, (point_m){72, 8, 72}, (point_m){72, 8, 72}, 2);
    assert_int_equal(hill->stacks.count, 9);
    for (EACH_SLOT(slot, &hill->stacks)) {
        ((cave_stack *)slot->value)->age = STACK_FRESH;
    }
    assert_true(
        cave_stacks_note(&hill->job, &hill->stacks, land, chunk_key(ITEM_PAINT, (chunk_place){1, 0, 1})));
    assert_int_equal(age_of(hill, 4, 4), STACK_FRESH);
    assert_true(cave_stacks_note(&hill->job, &hill->stacks, land, chunk_key(ITEM_HEIGHTS, (chunk_place){0})));
    assert_int_equal(age_of(hill, 4, 4), STACK_CHANGED);
    assert_int_equal(age_of(hill, 5, 3), STACK_NEIGHBOUR_CHANGED);

    item_key key = chunk_key(ITEM_CAVE, (chunk_place){4, 0, 4});
    memory_free(key_table_remove(&hill->world.items, key));
    assert_true(cave_stacks_note(&hill->job, &hill->stacks, land, key));
    assert_false(cave_stack_has_chunks(key_table_get(&hill->stacks, cave_stack_key(4, 4))));
    assert_int_equal(dug_hill_mesh(hill, 4, 4, NULL)->index_count, 0);

    hill->world.land.read_samples = NULL;
    assert_null(cave_mesh_stack(hill->mesher, land, &hill->stacks, 4, 4, NULL));
    dug_hill_destroy(hill);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_is_closed_and_faces_the_air),
        cmocka_unit_test(random_fields_are_watertight),
        cmocka_unit_test(bores_through_cliffs_and_edges_are_watertight),
        cmocka_unit_test(further_cells_can_be_taken),
        cmocka_unit_test(a_buried_ball_is_round_dark_and_leaves_the_heightfield_whole),
        cmocka_unit_test(daylight_fades_along_a_tunnel_and_under_added_rock),
        cmocka_unit_test(stacks_age_when_their_ground_or_chunks_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
