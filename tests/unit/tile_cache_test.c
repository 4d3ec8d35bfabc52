// The client's tile cache, which is otherwise built only as WASM, under the sanitizers.
#include "support/test.h"

#include "render/tile_cache.c" // NOLINT(bugprone-suspicious-include)

static tile_cache cache;
static const pyramid_shape vast = {0.002, 0.002, 1 << 25, 1 << 24, .baked_level = 12, .top_level = 18};

static bool same_tile(tile_key a, tile_key b) {
    return a.level == b.level && a.x == b.x && a.y == b.y;
}

static void fill_all(void) {
    tile_cache_choose(&cache);
    for (int i = 0; i < cache.want_count; i++) {
        if (tile_cache_lacks(&cache, cache.wants[i].tile)) {
            tile_cache_place(&cache, cache.wants[i].tile);
        }
    }
}

TEST(every_chosen_tile_gets_a_slot_of_its_own) {
    uint64_t seed = 1;
    tile_cache_reset(&cache, vast, 8);
    for (int round = 0; round < 300; round++) {
        cache.capacity = 20 + (int)(test_random(&seed) % 45);
        tile_cache_begin(&cache);
        for (int i = 0; i < 6; i++) {
            // Far apart by whole tables, so that many share a cell.
            int level = (int)(test_random(&seed) % 8);
            int x = (int)(test_random(&seed) % 4 * TABLE_SIDE + test_random(&seed) % 2);
            tile_cache_want(&cache, (tile_key){level, 900 + x, 500}, -level);
        }
        fill_all();

        assert_true(tile_cache_has_top(&cache));
        for (int i = 0; i < cache.want_count; i++) {
            tile_key tile = cache.wants[i].tile;
            int slot = tile_cache_slot(&cache, tile);
            assert_in_range(slot, 0, cache.capacity - 1);
            assert_true(same_tile(cache.slots[slot].tile, tile));
            assert_false(tile_cache_lacks(&cache, tile));
            assert_true(same_tile(tile_of_cell(cell_of(tile), cache.table[cell_of(tile)].x), tile));
        }
    }
}

TEST(a_full_cache_makes_room_and_keeps_parents_first) {
    const tile_key first = {0, 0, 0};
    const tile_key second = {0, 200000, 100000};
    tile_cache_reset(&cache, vast, 5);
    tile_cache_begin(&cache);
    tile_cache_want(&cache, first, 0);
    fill_all();
    tile_cache_begin(&cache);
    tile_cache_want(&cache, second, 0);
    fill_all();
    assert_true(tile_cache_slot(&cache, second) >= 0);

    cache.capacity = 10;
    tile_cache_begin(&cache);
    tile_cache_want(&cache, first, 0);
    fill_all();
    assert_int_equal(cache.asked_count, 19);
    assert_true(tile_cache_slot(&cache, (tile_key){9, 0, 0}) >= 0);
    assert_false(tile_cache_lacks(&cache, first));
}

TEST(a_change_outdates_the_tiles_whose_borders_reach_it) {
    tile_cache_reset(&cache, (pyramid_shape){1, 1, 512, 128, .top_level = 1}, 4);
    tile_cache_begin(&cache);
    for (int x = 0; x < 4; x++) {
        tile_cache_want(&cache, (tile_key){0, x, 0}, 0);
    }
    fill_all();
    tile_cache_outdate(&cache, (map_area){130, 10, 140, 20}, 0);
    for (int x = 0; x < 4; x++) {
        assert_int_equal(tile_cache_lacks(&cache, (tile_key){0, x, 0}), x < 2);
        assert_true(tile_cache_slot(&cache, (tile_key){0, x, 0}) >= 0);
    }
    assert_false(tile_cache_lacks(&cache, (tile_key){1, 0, 0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_chosen_tile_gets_a_slot_of_its_own),
        cmocka_unit_test(a_full_cache_makes_room_and_keeps_parents_first),
        cmocka_unit_test(a_change_outdates_the_tiles_whose_borders_reach_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
