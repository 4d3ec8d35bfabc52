#include "client/live_rules.h"

#include "client/bake_reader.h"
#include "kernels/maths.h"
#include "kernels/run/compute.h"
#include "retexture/source.h"
#include "terrain/stencils.h"

#include <string.h>

enum {
    STRIDE = ROUND_UP(SLOT_SIDE, KERNEL_ROW_MULTIPLE),
    PLANE = STRIDE * SLOT_SIDE,
    MOST_SAMPLES = SLOT_SIDE + 2,
};

static struct {
    float masks[MASK_COUNT + MAX_MASK_IMAGES][PLANE];
    uint8_t weights[MAX_LAYERS][PLANE];
    int32_t heights_mm[MOST_SAMPLES * MOST_SAMPLES];
    slot_texels decoded;
} bench;

typedef struct texel_area {
    const manifest *world;
    tile_key tile;
    rect blocks; // in the tile's slot
    rect texels; // in the level
    double spacing_x_m, spacing_z_m;
} texel_area;

// Where a texel's centre lies among the samples of a level of the heights, along one axis.
static float sample_at(int texel, double samples_a_texel, int cells) {
    return CLAMP((texel + 0.5) * samples_a_texel, 0, cells - 0.01);
}

// The heights, and their gradients in the planes of the slope and the aspect.
static bool read_heights(const texel_area *area) {
    const manifest *world = area->world;
    double finest = MAX(area->spacing_x_m / world->cell_x_m, area->spacing_z_m / world->cell_z_m);
    int level = CLAMP((int)ceil(log2(finest) - 1e-6), 0, tile_levels(world, TILES_HEIGHTS) - 1);
    double cell_x_m = ldexp(world->cell_x_m, level);
    double cell_z_m = ldexp(world->cell_z_m, level);
    double across = area->spacing_x_m / cell_x_m;
    double down = area->spacing_z_m / cell_z_m;
    grid_size cells = level_size(world, TILES_HEIGHTS, level);
    rect texels = area->texels;
    rect samples =
        area_between(sample_at(texels.x, across, cells.width), sample_at(texels.y, down, cells.height),
                     (int)sample_at(texels.x + texels.width - 1, across, cells.width) + 1,
                     (int)sample_at(texels.y + texels.height - 1, down, cells.height) + 1);
    if (!source_samples(&(ground_source){world, bake_source_tile}, level, samples, bench.heights_mm)) {
        return false;
    }
    for (int y = 0; y < texels.height; y++) {
        float v = sample_at(texels.y + y, down, cells.height) - samples.y;
        for (int x = 0; x < texels.width; x++) {
            float u = sample_at(texels.x + x, across, cells.width) - samples.x;
            const int32_t *north = bench.heights_mm + (int)v * samples.width + (int)u;
            const int32_t *south = north + samples.width;
            float top = glm_lerp(north[0], north[1], u - (int)u);
            float bottom = glm_lerp(south[0], south[1], u - (int)u);
            float east = glm_lerp(north[1] - north[0], south[1] - south[0], v - (int)v);
            bench.masks[MASK_HEIGHT][y * STRIDE + x] = 1e-3f * glm_lerp(top, bottom, v - (int)v);
            bench.masks[MASK_SLOPE][y * STRIDE + x] = 1e-3f * east / (float)cell_x_m;
            bench.masks[MASK_ASPECT][y * STRIDE + x] = 1e-3f * (bottom - top) / (float)cell_z_m;
        }
    }
    return true;
}

// Spreads a channel of what was last decoded from `low` to `high`.
static void unpack(const texel_area *area, int channel, int mask, float low, float high) {
    const uint8_t *from = bench.decoded.at[0][0] + channel;
    for (int y = 0; y < area->blocks.height; y++) {
        for (int x = 0; x < area->blocks.width; x++, from += 4) {
            bench.masks[mask][y * STRIDE + x] = low + (high - low) / 255 * *from;
        }
    }
}

static bool read_grey(const texel_area *area, tile_set set, int map, int mask) {
    if (!rules_read_mask(&area->world->rules, mask)) {
        return true;
    }
    bool is_read = cover_decode(set, map, area->tile, area->blocks, &bench.decoded);
    unpack(area, 0, mask, 0, 1);
    return is_read;
}

// The kernel that finishes a bake's masks adds those that are not stored. The stored slope is the finer.
static void derive_masks(const texel_area *area) {
    const manifest *world = area->world;
    const manifest_packing *packing = &world->packing;
    unpack(area, 3, MASK_FLOW, packing->flow_low / 2, packing->flow_high / 2);
    for (int i = 0; i < area->blocks.height * STRIDE; i += LANES) {
        store_f32(bench.masks[MASK_FLOW] + i, exp2_f(load_f32(bench.masks[MASK_FLOW] + i)));
    }
    for (int i = 0; world->masks.has_sea && i < area->blocks.height * STRIDE; i++) {
        bench.masks[MASK_SHORE][i] = judged_shore_m(world, bench.masks[MASK_HEIGHT][i],
                                                    bench.masks[MASK_SLOPE][i], bench.masks[MASK_ASPECT][i]);
    }
    finish_masks_params finish =
        masks_finish(&world->masks, (MASK_BIT(MASK_COUNT) - 1) & ~MASK_BIT(MASK_CAVITY), STRIDE, PLANE);
    compute_launch(
        NULL, &(kernel_launch){
                  &kernel_finish_masks, &finish, area->blocks.width, area->blocks.height, {{bench.masks}}});
    unpack(area, 0, MASK_SLOPE, 0, 90);
    unpack(area, 1, MASK_CURVATURE, -packing->curvature_scale, packing->curvature_scale);
    unpack(area, 2, MASK_CAVITY, 0, 1);
}

// Everything is asked for at once, so that it downloads together.
static bool read_masks(const texel_area *area) {
    bool has_all = read_grey(area, TILES_OCCLUSION, 0, MASK_OCCLUSION);
    for (int image = 0; image < area->world->mask_image_count; image++) {
        has_all &= read_grey(area, TILES_IMAGES, image, MASK_COUNT + image);
    }
    has_all &= cover_decode(TILES_MASKS, 0, area->tile, area->blocks, &bench.decoded);
    has_all &= read_heights(area);
    if (has_all) {
        derive_masks(area);
    }
    return has_all;
}

static bool has_same_rules(const rule_set *one, const rule_set *other, int layer) {
    const rule_set *sets[] = {one, other};
    int first[2] = {0};
    int count[2] = {0};
    for (int set = 0; set < 2; set++) {
        for (int i = 0; i < sets[set]->rule_count; i++) {
            first[set] += sets[set]->rules[i].layer < layer;
            count[set] += sets[set]->rules[i].layer == layer;
        }
    }
    return count[0] == count[1] && !one->shares && !other->shares &&
           memcmp(one->rules + first[0], other->rules + first[1], count[0] * sizeof(rule)) == 0;
}

// Stored masks are blurred far away, where the baked weights are true means. So a layer whose rules are
// unchanged keeps its baked cover, as far as the layers above it let that be seen. `kept` has a bit for each.
static void merge_texel(int layer_count, uint32_t kept, int at, int texel, cover_texels *cover) {
    float baked_left = 255;
    float ruled_left = 255;
    float left = 255;
    for (int layer = layer_count - 1; layer > 0; layer--) {
        uint8_t *weight = cover_weight(cover, layer, texel);
        float ruled = bench.weights[layer][at];
        if (*weight == 0 && ruled == 0) {
            continue;
        }
        float baked_cover = MIN(*weight / MAX(baked_left, 1), 1);
        float ruled_cover = ruled_left > 0 ? ruled / ruled_left : baked_cover;
        float seen = kept >> layer & 1 ? CLAMP(baked_left / MAX(left, 1), 0, 1) : 0;
        baked_left -= *weight;
        ruled_left -= ruled;
        *weight = (uint8_t)(left * glm_lerp(ruled_cover, baked_cover, seen) + 0.5f);
        left -= *weight;
    }
    *cover_weight(cover, 0, texel) = (uint8_t)left;
}

bool live_rules_apply(const manifest *world, tile_key baked, rect blocks, cover_texels *cover) {
    texel_area area = {world,
                       baked,
                       blocks,
                       {baked.x * SLOT_INSIDE + blocks.x - SLOT_BORDER,
                        baked.y * SLOT_INSIDE + blocks.y - SLOT_BORDER, blocks.width, blocks.height},
                       ldexp(manifest_extent_x_m(world) / world->texels.width, baked.level),
                       ldexp(manifest_extent_z_m(world) / world->texels.height, baked.level)};
    if (!read_masks(&area)) {
        return false;
    }
    rules_params params = {.mask_stride = STRIDE,
                           .mask_plane = PLANE,
                           .weight_stride = STRIDE,
                           .weight_plane = PLANE,
                           .first_x = area.texels.x,
                           .first_y = area.texels.y,
                           .origin_x_m = area.spacing_x_m / 2,
                           .origin_z_m = area.spacing_z_m / 2,
                           .spacing_x_m = area.spacing_x_m,
                           .spacing_z_m = area.spacing_z_m};
    compute_launch(NULL,
                   &(kernel_launch){
                       &kernel_rules,
                       &params,
                       blocks.width,
                       blocks.height,
                       {{(void *)&world->rules}, {bench.masks}, {bench.masks[MASK_COUNT]}, {bench.weights}}});
    uint32_t kept = 0;
    for (int layer = 0; layer < world->rules.layer_count; layer++) {
        kept |= (uint32_t)has_same_rules(&world->rules, bake_rules(), layer) << layer;
    }
    for (int y = 0; y < blocks.height; y++) {
        for (int x = 0; x < blocks.width; x++) {
            merge_texel(world->rules.layer_count, kept, y * STRIDE + x, y * blocks.width + x, cover);
        }
    }
    return true;
}
