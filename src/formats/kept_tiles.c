#include "formats/kept_tiles.h"

#include "base/memory.h"

void kept_tiles_free(kept_tiles *kept) {
    for (int i = 0; i < KEPT_TILES; i++) {
        memory_free(kept->tiles[i].contents);
    }
}

const void *kept_tiles_get(void *user, tile_id id) {
    kept_tiles *kept = user;
    struct kept_tile *oldest = kept->tiles;
    for (struct kept_tile *tile = kept->tiles; tile < kept->tiles + KEPT_TILES; tile++) {
        if (tile->contents && __builtin_memcmp(&tile->id, &id, sizeof id) == 0) {
            tile->used_at = ++kept->clock;
            return tile->contents;
        }
        oldest = tile->used_at < oldest->used_at ? tile : oldest;
    }
    bool is_heights = id.set == TILES_HEIGHTS;
    memory_free(oldest->contents);
    size_t size = is_heights ? sizeof(height_tile) : tile_size(&kept->world->manifest, id.set);
    *oldest = (struct kept_tile){id, ALLOC(kept->job, uint8_t, size), ++kept->clock};
    bool read =
        oldest->contents &&
        (is_heights ? world_read_heights(kept->job, kept->world, id.level, id.x, id.y, oldest->contents)
                    : world_read_tile(kept->job, kept->world, id, oldest->contents));
    return read ? oldest->contents : NULL;
}
