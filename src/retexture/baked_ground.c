#include "base/memory.h"
#include "formats/height_tile.h"
#include "kernels/maths.h"
#include "kernels/run/block_codec.h"
#include "retexture/source.h"

#include <math.h>
#include <string.h>

bool source_samples(const ground_source *source, int level, rect samples, int32_t *heights_mm) {
    grid_size tiles = level_tiles(source->manifest, TILES_HEIGHTS, level);
    bool is_whole = true;
    for (rect piece = {0}; area_next_piece(samples, TILE_SIDE, &piece);) {
        tile_id id = {TILES_HEIGHTS, level, MIN(piece.x / TILE_SIDE, tiles.width - 1),
                      MIN(piece.y / TILE_SIDE, tiles.height - 1)};
        const height_tile *tile = source->tile(source->user, id);
        is_whole &= tile != NULL;
        for (int y = piece.y; tile && y < piece.y + piece.height; y++) {
            const float *row = tile->heights_m[y - id.y * TILE_SIDE + HEIGHT_APRON];
            for (int x = piece.x; x < piece.x + piece.width; x++) {
                heights_mm[(y - samples.y) * samples.width + x - samples.x] =
                    millimetres_of(row[x - id.x * TILE_SIDE + HEIGHT_APRON]);
            }
        }
    }
    return is_whole;
}

// The coarsest level whose texels are no wider than a spacing.
static int level_within(const manifest *manifest, tile_set set, double texel_m, double spacing_m) {
    return CLAMP(ilogb(spacing_m / texel_m), 0, tile_levels(manifest, set) - 1);
}

typedef struct sample_level {
    const ground_source *source;
    int level;
} sample_level;

static bool read_sample_level(void *user, rect samples, int32_t *heights_mm) {
    const sample_level *from = user;
    return source_samples(from->source, from->level, samples, heights_mm);
}

// A coarser grid of nodes over a coarser level of the heights is just another land.
bool source_base_heights(const ground_source *source, node_grid grid, int32_t *heights_mm) {
    const manifest *manifest = source->manifest;
    sample_level from = {source,
                         level_within(manifest, TILES_HEIGHTS, MAX(manifest->cell_x_m, manifest->cell_z_m),
                                      node_spacing_m(source, grid.level))};
    grid_size cells = level_size(manifest, TILES_HEIGHTS, from.level);
    land coarse = {source->land->grid, read_sample_level, &from};
    coarse.grid.samples_x = cells.width + 1;
    coarse.grid.samples_z = cells.height + 1;
    coarse.grid.spacing_x_um <<= from.level;
    coarse.grid.spacing_z_um <<= from.level;
    coarse.grid.cell_mm <<= grid.level;
    return land_base_heights(&coarse, grid.points, heights_mm);
}

typedef VECTOR(uint8_t, 4) texel_bytes;

// `area` is whole blocks, and lies inside the level's tiles.
static bool decode_area(const ground_source *source, tile_id id, int map, rect area, texel_bytes *texels) {
    enum { BLOCKS_A_ROW = (TILE_SIDE + 2 * TILE_BORDER) / BLOCK_SIDE };
    bool is_whole = true;
    for (rect piece = {0}; area_next_piece(area, TILE_SIDE, &piece);) {
        id.x = piece.x / TILE_SIDE;
        id.y = piece.y / TILE_SIDE;
        const uint8_t *tile = source->tile(source->user, id);
        is_whole &= tile != NULL;
        for (int y = piece.y; tile && y < piece.y + piece.height; y += BLOCK_SIDE) {
            size_t block = (y % TILE_SIDE + TILE_BORDER) / BLOCK_SIDE * BLOCKS_A_ROW +
                           (piece.x % TILE_SIDE + TILE_BORDER) / BLOCK_SIDE;
            texel_bytes band[BLOCK_SIDE * TILE_SIDE];
            blocks_decode(tile_format(id.set),
                          tile + map * tile_map_size(id.set) + block * tile_block_bytes(id.set), piece.width,
                          BLOCK_SIDE, (uint8_t *)band);
            for (int row = 0; row < BLOCK_SIDE; row++) {
                memcpy(texels + (y + row - area.y) * area.width + piece.x - area.x, band + row * piece.width,
                       piece.width * sizeof *band);
            }
        }
    }
    return is_whole;
}

// A grid's points along one axis of a level's texels.
typedef struct texel_axis {
    double first, texels_a_point;
    int texel_count;
} texel_axis;

static double texel_at(texel_axis axis, int point) {
    return CLAMP(axis.first + point * axis.texels_a_point - 0.5, 0, axis.texel_count - 1);
}

typedef VECTOR(int32_t, 4) texel_numbers;

// With masks and exact scales, since neither SSE2 nor WASM converts bytes to floats quickly.
static texel_channels channels_of(texel_bytes texel) {
    int32_t word;
    memcpy(&word, &texel, sizeof word);
    texel_numbers apart =
        (texel_numbers){word, word, word, word >> 8} & (texel_numbers){0xff, 0xff00, 0xff0000, 0xff0000};
    return __builtin_convertvector(apart, texel_channels) * (texel_channels){1, 0x1p-8f, 0x1p-16f, 0x1p-16f};
}

static texel_channels texel_along(const texel_bytes *row, float x) {
    float east = x - (float)(int)x;
    texel_channels west = channels_of(row[(int)x]);
    return west + (channels_of(row[(int)x + (east > 0)]) - west) * east;
}

// Texels' centres lie on whole numbers, and (x, y) must lie among them. Channels run to 255.
static texel_channels texel_between(const texel_bytes *texels, int stride, float x, float y) {
    float south = y - (float)(int)y;
    texel_channels north = texel_along(texels + (int)y * stride, x);
    return north + (texel_along(texels + ((int)y + (south > 0)) * stride, x) - north) * south;
}

bool source_texels(job *job, const ground_source *source, tile_set set, int map, sample_grid grid,
                   texel_channels *texels) {
    const manifest *manifest = source->manifest;
    double texel_x_m = manifest_extent_x_m(manifest) / manifest->texels.width;
    double texel_z_m = manifest_extent_z_m(manifest) / manifest->texels.height;
    int level = level_within(manifest, set, MAX(texel_x_m, texel_z_m), MAX(grid.step_x_m, grid.step_z_m));
    texel_x_m = ldexp(texel_x_m, level);
    texel_z_m = ldexp(texel_z_m, level);
    grid_size size = level_size(manifest, set, level);
    texel_axis across = {grid.x_m / texel_x_m, grid.step_x_m / texel_x_m, size.width};
    texel_axis down = {grid.z_m / texel_z_m, grid.step_z_m / texel_z_m, size.height};

    rect area =
        area_between((int)texel_at(across, 0), (int)texel_at(down, 0),
                     (int)ceil(texel_at(across, grid.columns - 1)), (int)ceil(texel_at(down, grid.rows - 1)));
    area = area_of_squares(area_in_squares(area, BLOCK_SIDE), BLOCK_SIDE);
    SCOPED texel_bytes *decoded = ALLOC(job, texel_bytes, (size_t)area.width * area.height);
    if (!decoded || !decode_area(source, (tile_id){set, level}, map, area, decoded)) {
        return false;
    }
    for (int y = 0; y < grid.rows; y++) {
        float row = (float)(texel_at(down, y) - area.y);
        for (int x = 0; x < grid.columns; x++) {
            *texels++ = texel_between(decoded, area.width, (float)(texel_at(across, x) - area.x), row) / 255;
        }
    }
    return true;
}

float baked_stream_width(const manifest *manifest, texel_channels masks) {
    const manifest_packing *packing = &manifest->packing;
    return LANE(exp2_f(0.5f * (packing->flow_low + masks[W] * (packing->flow_high - packing->flow_low))), 0);
}

float judged_shore_m(const manifest *manifest, float height_m, float east, float south) {
    const float least_slope = 0.02f;
    return (height_m - (float)manifest->masks.sea_level_m) /
           MAX(sqrtf(east * east + south * south), least_slope);
}

bool rules_read_mask(const rule_set *rules, int mask) {
    bool is_read = false;
    for (const rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        is_read |= rule->image >= 0 && MASK_COUNT + rule->image == mask;
        for (int i = 0; i < rule->range_count; i++) {
            is_read |= rule->ranges[i].mask == mask;
        }
    }
    return is_read;
}
