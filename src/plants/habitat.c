#include "plants/habitat.h"

#include "base/memory.h"
#include "kernels/plant_cover.h"
#include "kernels/run/block_codec.h"
#include "plants/edited_ground.h"
#include "terrain/stencils.h"

#include <math.h>
#include <string.h>

// Heights are read this much finer than the nodes, so that plants stand on the ground that is drawn.
enum { HEIGHTS_A_STEP = 4, MASK_PLANES = MASK_COUNT + MAX_MASK_IMAGES };

typedef float mask_planes[MASK_PLANES][HABITAT_PLANE];

typedef struct workbench {
    mask_planes masks;
    texel_channels texels[WEIGHT_MAPS(MAX_LAYERS)][HABITAT_NODES];
    uint8_t weights[MAX_LAYERS][HABITAT_NODES];
} workbench;

static sample_grid places_of(const habitat *habitat) {
    habitat_grid grid = habitat->grid;
    return (sample_grid){grid.west_m,   grid.north_m,   grid.step_x_m,
                         grid.step_z_m, HABITAT_STRIDE, HABITAT_SIDE};
}

static double node_x_m(const habitat *habitat, int node) {
    return habitat->grid.west_m + node % HABITAT_STRIDE * habitat->grid.step_x_m;
}

static double node_z_m(const habitat *habitat, int node) {
    int row = node / HABITAT_STRIDE;
    return habitat->grid.north_m + row * habitat->grid.step_z_m;
}

// A position along one axis of a grid: the point before it, and how far it is towards the next.
typedef struct between {
    int before;
    float share;
} between;

static between between_points(double position, int count) {
    position = CLAMP(position, 0.0, count - 1.0);
    return (between){(int)position, (float)(position - (int)position)};
}

// A point among the heights: its tile, and its place in that tile in cells.
typedef struct height_place {
    tile_id tile;
    double x, z;
} height_place;

static height_place place_among(const height_square *square, double x_m, double z_m) {
    double x = CLAMP(x_m * square->cells_per_x_m, 0.0, square->cells.width);
    double z = CLAMP(z_m * square->cells_per_z_m, 0.0, square->cells.height);
    tile_id tile = {TILES_HEIGHTS, square->first.level, MIN((int)x, square->cells.width - 1) / TILE_SIDE,
                    MIN((int)z, square->cells.height - 1) / TILE_SIDE};
    return (height_place){tile, x - tile.x * TILE_SIDE, z - tile.y * TILE_SIDE};
}

static const height_tile *tile_at(const height_square *square, height_place place) {
    return square->tiles[place.tile.y - square->first.y][place.tile.x - square->first.x];
}

// Takes the finest level of which four tiles are sure to cover the cell.
static bool fetch_heights(habitat *habitat) {
    const ground_source *ground = &habitat->source->ground;
    const manifest *manifest = ground->manifest;
    habitat_grid grid = habitat->grid;
    double least_m = MAX(grid.step_x_m, grid.step_z_m) / HEIGHTS_A_STEP;
    int level = 0;
    while (level + 1 < tile_levels(manifest, TILES_HEIGHTS) &&
           ldexp(MIN(manifest->cell_x_m, manifest->cell_z_m), level) < least_m) {
        level++;
    }
    height_square *square = &habitat->heights;
    *square = (height_square){{TILES_HEIGHTS, level},
                              ldexp(1 / manifest->cell_x_m, -level),
                              ldexp(1 / manifest->cell_z_m, -level),
                              level_size(manifest, TILES_HEIGHTS, level)};
    square->first = place_among(square, grid.west_m - grid.step_x_m, grid.north_m - grid.step_z_m).tile;
    tile_id last = place_among(square, grid.west_m + (HABITAT_STRIDE + 1) * grid.step_x_m,
                               grid.north_m + (HABITAT_SIDE + 1) * grid.step_z_m)
                       .tile;
    bool has_all = true;
    for (tile_id tile = square->first; tile.y <= last.y; tile.y++) {
        for (tile.x = square->first.x; tile.x <= last.x; tile.x++) {
            const height_tile *contents = ground->tile(ground->user, tile);
            square->tiles[tile.y - square->first.y][tile.x - square->first.x] = contents;
            has_all &= contents != NULL;
        }
    }
    return has_all;
}

float habitat_height_m(const habitat *habitat, double x_m, double z_m) {
    height_place place = place_among(&habitat->heights, x_m, z_m);
    float edit_m = habitat->grid.is_edited ? edited_height_m(habitat->source->ground.land, x_m, z_m) : 0.0f;
    return height_tile_at(tile_at(&habitat->heights, place), place.x, place.z) + edit_m;
}

bool habitat_is_hole(const habitat *habitat, double x_m, double z_m) {
    if (!habitat->source->ground.manifest->has_holes) {
        return false;
    }
    height_place place = place_among(&habitat->heights, x_m, z_m);
    const height_tile *tile = tile_at(&habitat->heights, place);
    const uint8_t *north = &tile->holes[(int)place.z + HEIGHT_APRON][(int)place.x + HEIGHT_APRON];
    const uint8_t *south = &tile->holes[(int)place.z + HEIGHT_APRON + 1][(int)place.x + HEIGHT_APRON];
    return north[0] | north[1] | south[0] | south[1];
}

static bool read_map(const habitat *habitat, tile_set set, int map, texel_channels *texels) {
    const scatter_source *source = habitat->source;
    return source_texels(source->job, &source->ground, set, map, places_of(habitat), texels);
}

static void read_shape(habitat *habitat, mask_planes masks) {
    float heights_m[HABITAT_SIDE + 2][HABITAT_STRIDE + 2];
    for (int z = 0; z < HABITAT_SIDE + 2; z++) {
        for (int x = 0; x < HABITAT_STRIDE + 2; x++) {
            heights_m[z][x] =
                habitat_height_m(habitat, habitat->grid.west_m + (x - 1) * habitat->grid.step_x_m,
                                 habitat->grid.north_m + (z - 1) * habitat->grid.step_z_m);
        }
    }
    const knoll_mask_settings *settings = &habitat->source->ground.manifest->masks;
    float2 per_span = {(float)(0.5 / habitat->grid.step_x_m), (float)(0.5 / habitat->grid.step_z_m)};
    for (int node = 0; node < HABITAT_NODES; node++) {
        const float *centre = &heights_m[node / HABITAT_STRIDE + 1][node % HABITAT_STRIDE + 1];
        const int stride = COUNT_OF(heights_m[0]);
        masks[MASK_HEIGHT][node] = *centre;
        masks[MASK_SLOPE][node] = habitat->rise_x[node] =
            CLAMP((centre[1] - centre[-1]) * per_span[X], -1e3f, 1e3f);
        masks[MASK_ASPECT][node] = habitat->rise_z[node] =
            CLAMP((centre[stride] - centre[-stride]) * per_span[Y], -1e3f, 1e3f);
    }
    memset(habitat->rise_z + HABITAT_NODES, 0, (HABITAT_PLANE - HABITAT_NODES) * sizeof(float));
    uint32_t wanted = MASK_BIT(MASK_SLOPE) | MASK_BIT(MASK_ASPECT) | MASK_BIT(MASK_DEPTH);
    finish_masks_params params = masks_finish(settings, wanted, HABITAT_PLANE, HABITAT_PLANE);
    compute_launch(NULL, &(kernel_launch){&kernel_finish_masks, &params, HABITAT_NODES, 1, {{masks}}});
}

// `mask` is as in a rule_range. One that no species reads is not fetched.
static bool read_grey(const habitat *habitat, tile_set set, int map, int mask, workbench *bench) {
    if (!rules_read_mask(&habitat->source->library->header->rules, mask)) {
        return true;
    }
    bool is_read = read_map(habitat, set, map, bench->texels[0]);
    for (int node = 0; is_read && node < HABITAT_NODES; node++) {
        bench->masks[mask][node] = bench->texels[0][node][X];
    }
    return is_read;
}

static bool read_baked_masks(const habitat *habitat, workbench *bench) {
    const manifest *manifest = habitat->source->ground.manifest;
    bool has_all = read_grey(habitat, TILES_OCCLUSION, 0, MASK_OCCLUSION, bench);
    for (int image = 0; image < manifest->mask_image_count; image++) {
        has_all &= read_grey(habitat, TILES_IMAGES, image, MASK_COUNT + image, bench);
    }
    has_all &= read_map(habitat, TILES_MASKS, 0, bench->texels[0]);
    const manifest_packing *packing = &manifest->packing;
    for (int node = 0; has_all && node < HABITAT_NODES; node++) {
        texel_channels texel = bench->texels[0][node];
        bench->masks[MASK_CURVATURE][node] = (2.0f * texel[Y] - 1.0f) * packing->curvature_scale;
        bench->masks[MASK_CAVITY][node] = texel[Z];
        bench->masks[MASK_FLOW][node] =
            packing->flow_low + texel[W] * (packing->flow_high - packing->flow_low);
    }
    return has_all;
}

static void read_stored_map(const habitat *habitat, const plant_map *map, float *values) {
    const manifest *manifest = habitat->source->ground.manifest;
    const uint8_t *texels = habitat->source->library->map_bytes + map->first_byte;
    for (int node = 0; node < HABITAT_NODES; node++) {
        between x = between_points(node_x_m(habitat, node) / manifest_extent_x_m(manifest) * map->width - 0.5,
                                   map->width);
        between z = between_points(
            node_z_m(habitat, node) / manifest_extent_z_m(manifest) * map->height - 0.5, map->height);
        float sum = 0.0f;
        for (int corner = 0; corner < 4; corner++) {
            float root = texels[MIN(z.before + corner / 2, map->height - 1) * map->width +
                                MIN(x.before + corner % 2, map->width - 1)];
            sum += root * root * (corner % 2 ? x.share : 1.0f - x.share) *
                   (corner / 2 ? z.share : 1.0f - z.share);
        }
        values[node] = sum * (map->scale / (255.0f * 255.0f));
    }
}

static void find_cover(habitat *habitat, int index, mask_planes masks) {
    const plant_header *header = habitat->source->library->header;
    const plant_species *species = &header->species[index];
    habitat_grid grid = habitat->grid;
    plant_cover_params params = {.species = index,
                                 .stride = HABITAT_STRIDE,
                                 .plane = HABITAT_PLANE,
                                 .west_m = (float)grid.west_m,
                                 .north_m = (float)grid.north_m,
                                 .step_x_m = (float)grid.step_x_m,
                                 .step_z_m = (float)grid.step_z_m,
                                 .clump_size_m = species->clump_size_m,
                                 .clumping = species->clumping,
                                 .clump_octaves = species->kind == PLANT_TREE ? 5 : 3,
                                 .is_woody = species->kind == PLANT_TREE || species->kind == PLANT_BUSH,
                                 .seed = species->seed};
    compute_launch(
        NULL,
        &(kernel_launch){&kernel_plant_cover,
                         &params,
                         HABITAT_NODES,
                         1,
                         {{(void *)&header->rules}, {masks}, {habitat->rise_z}, {habitat->cover[index]}}});
}

// The layers as they are drawn: the bake's, or those that edited ground has been given since.
static bool read_weights(const habitat *habitat, workbench *bench) {
    int layer_count = habitat->source->ground.manifest->rules.layer_count;
    for (int map = 0; map < WEIGHT_MAPS(layer_count); map++) {
        if (!read_map(habitat, TILES_WEIGHTS, map, bench->texels[map])) {
            return false;
        }
    }
    for (int node = 0; node < HABITAT_NODES; node++) {
        texel_channels channels[WEIGHT_MAPS(MAX_LAYERS)];
        for (int map = 0; map < WEIGHT_MAPS(layer_count); map++) {
            channels[map] = bench->texels[map][node];
        }
        float *shares = (float *)channels;
        weights_decode(shares, layer_count);
        for (int layer = 0; layer < layer_count; layer++) {
            bench->weights[layer][node] = (uint8_t)(saturate(shares[layer]) * UINT8_MAX + 0.5f);
        }
    }
    weight_layout layout = {.column_step = 1, .row_step = HABITAT_STRIDE};
    for (int layer = 0; layer < layer_count; layer++) {
        layout.layers[layer] = bench->weights[layer];
    }
    sample_grid places = places_of(habitat);
    return !habitat->grid.is_edited || retexture(habitat->source->retexturer, &places, &layout);
}

static void find_footing(habitat *habitat, int index, const workbench *bench) {
    const plant_species *species = &habitat->source->library->header->species[index];
    float sums[HABITAT_NODES] = {0};
    float totals[HABITAT_NODES] = {0};
    for (int layer = 0; layer < habitat->source->ground.manifest->rules.layer_count; layer++) {
        for (int node = 0; node < HABITAT_NODES; node++) {
            // The strongest layer hides the others when they are drawn, so it also decides what grows.
            float share = (float)(bench->weights[layer][node] * bench->weights[layer][node]);
            sums[node] += share * species->on_layer[layer];
            totals[node] += share;
        }
    }
    for (int node = 0; node < HABITAT_NODES; node++) {
        habitat->footing[index][node] = sums[node] / (totals[node] + 1e-9f);
    }
}

bool habitat_read(habitat *habitat, const scatter_source *source, scatter_tier tier, habitat_grid grid) {
    const plant_header *header = source->library->header;
    habitat->source = source;
    habitat->grid = grid;
    SCOPED workbench *bench = ALLOC(source->job, workbench, 1);
    if (!bench) {
        return false;
    }
    // Each asks for its tiles even if another lacks some. The heights are last, since their tiles are kept.
    bool has_all = read_weights(habitat, bench);
    has_all &= read_baked_masks(habitat, bench);
    has_all &= fetch_heights(habitat);
    if (!has_all) {
        return false;
    }

    read_shape(habitat, bench->masks);
    for (const plant_map *map = header->maps; map < header->maps + header->map_count; map++) {
        read_stored_map(habitat, map, bench->masks[map->mask]);
    }
    for (int index = 0; index < header->rules.layer_count; index++) {
        if (scatter_tier_of(header->species[index].kind) == tier) {
            find_cover(habitat, index, bench->masks);
            find_footing(habitat, index, bench);
        }
    }
    return true;
}
