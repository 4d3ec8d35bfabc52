#include "formats/site_part.h"

enum { MARGIN_TEXELS = TILE_SIDE / 2 };

static bool shard_meets(int shard, double texel_m, double from_m, double to_m) {
    return ((double)shard * SHARD_SIDE - MARGIN_TEXELS) * texel_m < to_m &&
           ((double)(shard + 1) * SHARD_SIDE + MARGIN_TEXELS) * texel_m > from_m;
}

bool site_holds_tile(const site_part *part, const manifest *manifest, tile_id tile) {
    if (part->east_m == 0 || tile.level + 1 >= tile_levels(manifest, tile.set)) {
        return true;
    }
    grid_size finest = level_size(manifest, tile.set, 0);
    double texel_x_m = manifest_extent_x_m(manifest) / finest.width * (1 << tile.level);
    double texel_z_m = manifest_extent_z_m(manifest) / finest.height * (1 << tile.level);
    int tiles_across = SHARD_SIDE / tile_side(tile.set);
    return 2 * MAX(texel_x_m, texel_z_m) > part->spacing_m &&
           shard_meets(tile.x / tiles_across, texel_x_m, part->west_m, part->east_m) &&
           shard_meets(tile.y / tiles_across, texel_z_m, part->north_m, part->south_m);
}
