#include "plants/habitat.h"

#include "kernels/rule_cover.h"
#include "kernels/run/block_codec.h"
#include "plants/edited_ground.h"

#include <math.h>

_Static_assert(HABITAT_STRIDE % LANES == 0, "rules read whole lanes");

// Heights are read this much finer than the nodes, so that plants stand on the ground that is drawn.
enum { HEIGHTS_A_STEP = 4, MASK_PLANES = MASK_COUNT + MAX_MASK_IMAGES, CACHED_BLOCKS = 32 };

typedef float mask_planes[MASK_PLANES][HABITAT_NODES];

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

// Takes the finest level whose texels are at least `least_m` wide, so that four tiles cover the cell.
static bool fetch_square(const habitat *habitat, tile_set set, double least_m, tile_square *square) {
    const manifest *manifest = habitat->source->manifest;
    grid_size finest = level_size(manifest, set, 0);
    *square = (tile_square){.first = {set},
                            .per_metre_x = finest.width / manifest_extent_x_m(manifest),
                            .per_metre_z = finest.height / manifest_extent_z_m(manifest)};
    while (square->first.level + 1 < tile_levels(manifest, set) &&
           MAX(square->per_metre_x, square->per_metre_z) * least_m > 1.0) {
        square->first.level++;
        square->per_metre_x /= 2;
        square->per_metre_z /= 2;
    }
    square->size = level_size(manifest, set, square->first.level);

    int ends[2][2];
    for (int end = 0; end < 2; end++) {
        int steps = end ? HABITAT_STRIDE + 1 : -1;
        double centring = end ? 0.0 : -0.5;
        ends[end][0] =
            between_points((habitat->grid.west_m + steps * habitat->grid.step_x_m) * square->per_metre_x +
                               centring,
                           square->size.width)
                .before /
            TILE_SIDE;
        ends[end][1] =
            between_points((habitat->grid.north_m + steps * habitat->grid.step_z_m) * square->per_metre_z +
                               centring,
                           square->size.height)
                .before /
            TILE_SIDE;
    }
    square->first.x = ends[0][0];
    square->first.y = ends[0][1];
    bool has_all = true;
    for (tile_id tile = square->first; tile.y <= ends[1][1]; tile.y++) {
        for (tile.x = square->first.x; tile.x <= ends[1][0]; tile.x++) {
            const void *contents = habitat->source->tile(habitat->source->user, tile);
            square->tiles[tile.y - square->first.y][tile.x - square->first.x] = contents;
            has_all &= contents != NULL;
        }
    }
    return has_all;
}

// The tile that a texel lies in, with the texel's place in it.
static const void *tile_holding(const tile_square *square, int *x, int *y) {
    int column = MIN(*x, square->size.width - 1) / TILE_SIDE;
    int row = MIN(*y, square->size.height - 1) / TILE_SIDE;
    *x -= column * TILE_SIDE;
    *y -= row * TILE_SIDE;
    return square->tiles[row - square->first.y][column - square->first.x];
}

static const height_tile *heights_at(const habitat *habitat, double x_m, double z_m, between *x, between *z) {
    const tile_square *square = &habitat->heights;
    *x = between_points(x_m * square->per_metre_x, square->size.width + 1);
    *z = between_points(z_m * square->per_metre_z, square->size.height + 1);
    return tile_holding(square, &x->before, &z->before);
}

static float4 catmull_rom(float t) {
    return (((float4){-0.5f, 1.5f, -1.5f, 0.5f} * t + (float4){1.0f, -2.5f, 2.0f, -0.5f}) * t +
            (float4){-0.5f, 0.0f, 0.5f, 0.0f}) *
               t +
           (float4){0.0f, 1.0f, 0.0f, 0.0f};
}

float habitat_height_m(const habitat *habitat, double x_m, double z_m) {
    between x;
    between z;
    const height_tile *tile = heights_at(habitat, x_m, z_m, &x, &z);
    float4 down = catmull_rom(z.share);
    float level_m = tile->heights_m[z.before + HEIGHT_APRON][x.before + HEIGHT_APRON];
    float4 sum = 0.0f;
    for (int row = 0; row < 4; row++) {
        float4 samples;
        __builtin_memcpy(&samples,
                         &tile->heights_m[z.before + HEIGHT_APRON - 1 + row][x.before + HEIGHT_APRON - 1],
                         sizeof samples);
        sum += (samples - level_m) * down[row];
    }
    sum *= catmull_rom(x.share);
    float edit_m = habitat->is_edited ? edited_height_m(habitat->source->land, x_m, z_m) : 0.0f;
    return level_m + (sum.x + sum.y + sum.z + sum.w + edit_m);
}

bool habitat_is_hole(const habitat *habitat, double x_m, double z_m) {
    if (!habitat->source->manifest->has_holes) {
        return false;
    }
    between x;
    between z;
    const height_tile *tile = heights_at(habitat, x_m, z_m, &x, &z);
    const uint8_t *north = &tile->holes[z.before + HEIGHT_APRON][x.before + HEIGHT_APRON];
    const uint8_t *south = &tile->holes[z.before + HEIGHT_APRON + 1][x.before + HEIGHT_APRON];
    return north[0] | north[1] | south[0] | south[1];
}

// One map of a square, decoded block by block as it is read.
typedef struct map_reader {
    const tile_square *square;
    int map;
    struct decoded_block {
        const uint8_t *from;
        uint8_t rgba[BLOCK_SIDE][BLOCK_SIDE][4];
    } blocks[2][CACHED_BLOCKS];
} map_reader;

static float4 texel_in(map_reader *reader, const uint8_t *tile, int x, int y) {
    tile_set set = reader->square->first.set;
    int column = (x + TILE_BORDER) / BLOCK_SIDE;
    int row = (y + TILE_BORDER) / BLOCK_SIDE;
    int block = row * ((TILE_SIDE + 2 * TILE_BORDER) / BLOCK_SIDE) + column;
    const uint8_t *from = tile + reader->map * tile_map_size(set) + block * tile_block_bytes(set);
    struct decoded_block *decoded = &reader->blocks[row % 2][column % CACHED_BLOCKS];
    if (decoded->from != from) {
        decoded->from = from;
        blocks_decode(tile_format(set), from, BLOCK_SIDE, BLOCK_SIDE, (uint8_t *)decoded->rgba);
    }
    const uint8_t *rgba = decoded->rgba[y % BLOCK_SIDE][x % BLOCK_SIDE];
    return (float4){rgba[0], rgba[1], rgba[2], rgba[3]};
}

static float4 map_at(map_reader *reader, double x_m, double z_m) {
    const tile_square *square = reader->square;
    between x = between_points(x_m * square->per_metre_x - 0.5, square->size.width);
    between z = between_points(z_m * square->per_metre_z - 0.5, square->size.height);
    const uint8_t *tile = tile_holding(square, &x.before, &z.before);
    float4 rows[2];
    for (int row = 0; row < 2; row++) {
        rows[row] = texel_in(reader, tile, x.before, z.before + row) * (1.0f - x.share) +
                    texel_in(reader, tile, x.before + 1, z.before + row) * x.share;
    }
    return (rows[0] * (1.0f - z.share) + rows[1] * z.share) * (1.0f / 255.0f);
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
    const knoll_mask_settings *settings = &habitat->source->manifest->masks;
    float2 per_span = {(float)(0.5 / habitat->grid.step_x_m), (float)(0.5 / habitat->grid.step_z_m)};
    for (int node = 0; node < HABITAT_NODES; node += LANES) {
        const float *centre = &heights_m[node / HABITAT_STRIDE + 1][node % HABITAT_STRIDE + 1];
        const int stride = COUNT_OF(heights_m[0]);
        vf east = clamp_f((load_f32(centre + 1) - load_f32(centre - 1)) * per_span.x, -1e3f, 1e3f);
        vf south = clamp_f((load_f32(centre + stride) - load_f32(centre - stride)) * per_span.y, -1e3f, 1e3f);
        vf aspect = atan2_f(-east, south) * DEGREES_PER_RADIAN;
        store_f32(habitat->rise_x + node, east);
        store_f32(habitat->rise_z + node, south);
        store_f32(masks[MASK_HEIGHT] + node, load_f32(centre));
        store_f32(masks[MASK_SLOPE] + node,
                  atan2_f(sqrt_f(east * east + south * south), 1.0f) * DEGREES_PER_RADIAN);
        store_f32(masks[MASK_ASPECT] + node, choose_f(aspect < 0.0f, aspect + 360.0f, aspect));
        store_f32(masks[MASK_DEPTH] + node,
                  settings->has_sea ? max_f((float)settings->sea_level_m - load_f32(centre), 0.0f) : 0.0f);
    }
}

static void read_baked_masks(const habitat *habitat, const tile_square *packed, const tile_square *occlusion,
                             mask_planes masks) {
    const manifest_packing *packing = &habitat->source->manifest->packing;
    map_reader reader = {packed};
    for (int node = 0; node < HABITAT_NODES; node++) {
        float4 texel = map_at(&reader, node_x_m(habitat, node), node_z_m(habitat, node));
        masks[MASK_CURVATURE][node] = (2.0f * texel.y - 1.0f) * packing->curvature_scale;
        masks[MASK_CAVITY][node] = texel.z;
        masks[MASK_FLOW][node] = packing->flow_low + texel.w * (packing->flow_high - packing->flow_low);
    }
    reader = (map_reader){occlusion};
    for (int node = 0; occlusion && node < HABITAT_NODES; node++) {
        masks[MASK_OCCLUSION][node] = map_at(&reader, node_x_m(habitat, node), node_z_m(habitat, node)).x;
    }
}

static void read_stored_map(const habitat *habitat, const plant_map *map, float *values) {
    const manifest *manifest = habitat->source->manifest;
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

// Woody plants gather in hollows and on slopes that face north, so that forests follow the land.
static vf clumps_at(const plant_species *species, const rule_site *site, vf rise_z) {
    float per_metre = 1.0f / species->clump_size_m;
    int octaves = species->kind == PLANT_TREE ? 5 : 3;
    vf noise = noise_fractal(site->x_m * per_metre, site->z_m * per_metre, octaves, 0.65f, species->seed);
    if (species->kind == PLANT_TREE || species->kind == PLANT_BUSH) {
        noise += 0.8f * site_value(site, MASK_CAVITY) + 0.6f * clamp_f(rise_z, -0.3f, 0.3f);
    }
    return mix_f(1.0f, smoothstep_f(-0.04f, 0.18f, noise), species->clumping);
}

static void find_cover(habitat *habitat, int index, mask_planes masks) {
    const plant_header *header = habitat->source->library->header;
    for (int node = 0; node < HABITAT_NODES; node += LANES) {
        rule_site site = {masks[0] + node, masks[MASK_COUNT] + node, HABITAT_NODES,
                          (float)node_x_m(habitat, node) +
                              to_float(lane_index()) * (float)habitat->grid.step_x_m,
                          (float)node_z_m(habitat, node)};
        vf cover = 0.0f;
        bool has_rules = false;
        for (const rule *rule = header->rules.rules; rule < header->rules.rules + header->rules.rule_count;
             rule++) {
            if (rule->layer == index) {
                has_rules = true;
                cover = max_f(cover, rule_cover(rule, &site));
            }
        }
        cover = has_rules ? cover : 1.0f;
        if (any_lane(cover > 0.0f)) {
            cover *= clumps_at(&header->species[index], &site, load_f32(habitat->rise_z + node));
        }
        store_f32(habitat->cover[index] + node, saturate_f(cover));
    }
}

static void find_footing(habitat *habitat, const tile_square *weights, scatter_tier tier) {
    const plant_header *header = habitat->source->library->header;
    int layer_count = habitat->source->manifest->rules.layer_count;
    map_reader readers[WEIGHT_MAPS(MAX_LAYERS)];
    for (int map = 0; map < WEIGHT_MAPS(layer_count); map++) {
        readers[map] = (map_reader){weights, map};
    }
    for (int node = 0; node < HABITAT_NODES; node++) {
        float4 channels[WEIGHT_MAPS(MAX_LAYERS)];
        for (int map = 0; map < WEIGHT_MAPS(layer_count); map++) {
            channels[map] = map_at(&readers[map], node_x_m(habitat, node), node_z_m(habitat, node));
        }
        float *shares = (float *)channels;
        weights_decode(shares, layer_count);
        // The strongest layer hides the others when they are drawn, so it also decides what grows.
        float total = 1e-9f;
        for (int layer = 0; layer < layer_count; layer++) {
            shares[layer] *= shares[layer];
            total += shares[layer];
        }
        for (int index = 0; index < header->rules.layer_count; index++) {
            const plant_species *species = &header->species[index];
            float sum = 0.0f;
            for (int layer = 0; scatter_tier_of(species->kind) == tier && layer < layer_count; layer++) {
                sum += shares[layer] * species->on_layer[layer];
            }
            habitat->footing[index][node] = sum / total;
        }
    }
}

bool habitat_read(habitat *habitat, const scatter_source *source, scatter_tier tier, habitat_grid grid) {
    const plant_header *header = source->library->header;
    habitat->source = source;
    habitat->grid = grid;
    double step_m = MAX(grid.step_x_m, grid.step_z_m);

    tile_square weights;
    tile_square packed;
    tile_square occlusion;
    bool reads_occlusion = plant_rules_masks(&header->rules, -1) & MASK_BIT(MASK_OCCLUSION);
    bool has_all = fetch_square(habitat, TILES_HEIGHTS, step_m / HEIGHTS_A_STEP, &habitat->heights);
    has_all &= fetch_square(habitat, TILES_WEIGHTS, step_m, &weights);
    has_all &= fetch_square(habitat, TILES_MASKS, step_m, &packed);
    has_all &= !reads_occlusion || fetch_square(habitat, TILES_OCCLUSION, step_m, &occlusion);
    if (!has_all) {
        return false;
    }
    double reach_m = scatter_reach_m(tier);
    habitat->is_edited =
        source->land && edited_within(source->land, habitat->grid.west_m - reach_m,
                                      habitat->grid.north_m - reach_m, HABITAT_STEPS * step_m + 2 * reach_m);

    mask_planes masks = {0};
    read_shape(habitat, masks);
    read_baked_masks(habitat, &packed, reads_occlusion ? &occlusion : NULL, masks);
    for (const plant_map *map = header->maps; map < header->maps + header->map_count; map++) {
        read_stored_map(habitat, map, masks[map->mask]);
    }
    for (int index = 0; index < header->rules.layer_count; index++) {
        if (scatter_tier_of(header->species[index].kind) == tier) {
            find_cover(habitat, index, masks);
        }
    }
    find_footing(habitat, &weights, tier);
    return true;
}
