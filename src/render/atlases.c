#include "render/atlases.h"

#include "kernels/weight_blocks.h"
#include "render/ground_levels.h"
#include "render/pass.h"
#include "render/plant_models.h"
#include "world/areas.h"

// The atlases are this many slots each way, whatever the world's size.
enum { GROUND_COLUMNS = 17, COVER_COLUMNS = 12, FEWEST_PAGE_COLUMNS = 16 };

// The pages get what everything else leaves of this, less the largest picture's targets.
#define MEMORY_BYTES 508e6
#define PICTURE_BYTES (2.2e6 * 40)

// The ground and the cover reach texels of at most this size, fine enough for any edit.
#define FINEST_GROUND_M 0.5
// Pages reach the materials' own density, but need not pass this.
#define MOST_TEXELS_PER_M 400.0

enum {
    // Tags tell this many texels apart.
    MAX_PYRAMID_SIDE = TABLE_SIDE * SLOT_INSIDE << TAG_SHIFT,
    TILE_PATCHES = SLOT_INSIDE / PATCH_CELLS,
};

static tile_cache caches[PYRAMID_COUNT];
static gpu_resource maps[PYRAMID_COUNT], normals, table, uniforms;
static patch_bounds patches[CACHE_MAX_SLOTS][TILE_PATCHES][TILE_PATCHES];

tile_cache *atlas_cache(int pyramid) {
    return &caches[pyramid];
}

// Adds finer levels to a baked grid until its texels are at most `finest_m` wide.
static pyramid_shape shape_of(const manifest *world, grid_size baked, int tile_texels, double finest_m) {
    pyramid_shape shape = {.texel_x_m = manifest_extent_x_m(world) / baked.width,
                           .texel_z_m = manifest_extent_z_m(world) / baked.height,
                           .width = baked.width,
                           .height = baked.height};
    while (MAX(shape.texel_x_m, shape.texel_z_m) > finest_m &&
           2 * MAX(shape.width, shape.height) <= MAX_PYRAMID_SIDE) {
        shape = (pyramid_shape){shape.texel_x_m / 2, shape.texel_z_m / 2, shape.width * 2, shape.height * 2,
                                shape.baked_level + 1};
    }
    shape.top_level = shape.baked_level;
    while (MAX(shape.width, shape.height) > tile_texels << shape.top_level) {
        shape.top_level++;
    }
    return shape;
}

static double finest_page_texel_m(const manifest *world) {
    double texel_m = INFINITY;
    for (int i = 0; i < world->rules.layer_count; i++) {
        texel_m = MIN(texel_m, world->layers[i].size_m / world->material_side);
    }
    return MAX(texel_m, 1 / MOST_TEXELS_PER_M);
}

static gpu_resource create_atlas(int pyramid, const char *name, const char *format, int layers,
                                 uint32_t usage) {
    int side = caches[pyramid].columns * SLOT_SIDE;
    return gpu_texture_create((gpu_texture_desc){name, format, side, side, .layers = layers, .usage = usage});
}

static void create(const scene *scene) {
    const manifest *world = scene->world;
    grid_size cells = level_size(world, TILES_HEIGHTS, 0);
    tile_cache_reset(&caches[PYRAMID_GROUND], shape_of(world, cells, TILE_SIDE, FINEST_GROUND_M),
                     GROUND_COLUMNS);
    tile_cache_reset(&caches[PYRAMID_COVER], shape_of(world, world->texels, TILE_SIDE, FINEST_GROUND_M),
                     COVER_COLUMNS);

    int cover_maps = cover_map_count(world);
    maps[PYRAMID_GROUND] = create_atlas(PYRAMID_GROUND, "ground_heights", "r32uint", 0, 0);
    normals = create_atlas(PYRAMID_GROUND, "ground_normals", "rgb10a2unorm", 0, 0);
    maps[PYRAMID_COVER] = create_atlas(PYRAMID_COVER, "cover_maps", "rgba8unorm", cover_maps, 0);
    table = gpu_buffer_create("tile_table", PYRAMID_COUNT * sizeof caches[0].table, GPU_STORAGE);
    uniforms = gpu_buffer_create("pyramids", PYRAMID_COUNT * sizeof(pyramid_uniforms), GPU_UNIFORM);
}

static void create_pages(const scene *scene) {
    const manifest *world = scene->world;
    double slot_bytes = sizeof(slot_texels) * (MATERIAL_MAPS + 0.25);
    double spare_bytes = MEMORY_BYTES - PICTURE_BYTES - gpu_used_bytes() - plant_models_bytes(world);
    int columns =
        sqrt(CLAMP(spare_bytes / slot_bytes, FEWEST_PAGE_COLUMNS * FEWEST_PAGE_COLUMNS, CACHE_MAX_SLOTS));
    grid_size texels = world->page_texels.width ? world->page_texels : world->texels;
    tile_cache_reset(&caches[PYRAMID_PAGES], shape_of(world, texels, PAGE_SIDE, finest_page_texel_m(world)),
                     columns);

    maps[PYRAMID_PAGES] =
        create_atlas(PYRAMID_PAGES, "page_maps", "rgba8unorm", MATERIAL_MAPS, GPU_STORAGE_TEXTURE);
    int relief_side = columns * SLOT_SIDE / 2;
    gpu_texture_create((gpu_texture_desc){"page_reliefs", "rgba8unorm", relief_side, relief_side,
                                          .usage = GPU_STORAGE_TEXTURE});
    gpu_sampler_create((gpu_sampler_desc){"page_sampler", .anisotropy = PAGE_ANISOTROPY});
}

static pyramid_uniforms uniforms_of(const tile_cache *cache, world_point eye) {
    const pyramid_shape *shape = &cache->shape;
    double x = eye.x / shape->texel_x_m;
    double y = eye.z / shape->texel_z_m;
    // An eye far outside the world leaves the rest to the fraction, and no integer overflows.
    vec2i whole = {CLAMP(x, 0, shape->width), CLAMP(y, 0, shape->height)};
    return (pyramid_uniforms){
        .texel_m = {{shape->texel_x_m, shape->texel_z_m, 1 / shape->texel_x_m, 1 / shape->texel_z_m}},
        .eye_texel = whole,
        .eye_fraction = {{x - whole.x, y - whole.y}},
        .size = {shape->width, shape->height},
        .baked_level = shape->baked_level,
        .top_level = shape->top_level,
        .columns = cache->columns,
        .level_bias = cache->level_bias,
    };
}

static void prepare(const frame *frame) {
    enum { LEVEL_CELLS = TABLE_SIDE * TABLE_SIDE };
    pyramid_uniforms all[PYRAMID_COUNT];
    for (int pyramid = 0; pyramid < PYRAMID_COUNT; pyramid++) {
        tile_cache *cache = &caches[pyramid];
        all[pyramid] = uniforms_of(cache, frame->scene->eye);
        for (; cache->changed_levels; cache->changed_levels &= cache->changed_levels - 1) {
            int first = __builtin_ctz(cache->changed_levels) * LEVEL_CELLS;
            gpu_buffer_write(table, (pyramid * TABLE_CELLS + first) * sizeof(vec2i), &cache->table[first],
                             LEVEL_CELLS * sizeof(vec2i));
        }
    }
    gpu_buffer_write(uniforms, 0, all, sizeof all);
    gpu_count("pagesWanted", caches[PYRAMID_PAGES].asked_count);
    gpu_count("pageTexelsPerM", 1 / caches[PYRAMID_PAGES].shape.texel_x_m);
    gpu_count("pageBias", caches[PYRAMID_PAGES].level_bias);
    gpu_count("pagesPlaced", caches[PYRAMID_PAGES].placements);
}

const render_pass pass_atlases = {.create = create, .prepare = prepare};
// The last of all passes, since it takes the memory that is left.
const render_pass pass_page_cache = {.create = create_pages};

vec2i atlas_corner(int pyramid, int slot) {
    return (vec2i){slot % caches[pyramid].columns * SLOT_SIDE, slot / caches[pyramid].columns * SLOT_SIDE};
}

void atlas_write(int pyramid, int slot, int map, rect part, const slot_texels *texels) {
    vec2i corner = atlas_corner(pyramid, slot);
    gpu_texture_write(maps[pyramid], 0, map,
                      (rect){corner.x + part.x, corner.y + part.y, part.width, part.height}, texels);
}

// As rgb10a2unorm, in which 512 is zero.
static uint32_t packed_normal(float slope_x, float slope_z, bool is_hole) {
    float scale = 511 / sqrtf(1 + slope_x * slope_x + slope_z * slope_z);
    return (uint32_t)(512.5f - slope_x * scale) | (uint32_t)(512.5f + scale) << 10 |
           (uint32_t)(512.5f - slope_z * scale) << 20 | (is_hole ? 0 : 3U << 30);
}

// `per_cell` is one over a cell's width and depth.
static patch_bounds bounds_of_patch(const ground_samples *samples, int x, int y, vec2s per_cell) {
    const float (*at)[GROUND_SAMPLES] = samples->heights_m;
    patch_bounds bounds = {glms_vec3_fill(INFINITY), glms_vec3_fill(-INFINITY)};
    for (int row = y * PATCH_CELLS + 1; row <= (y + 1) * PATCH_CELLS + 1; row++) {
        for (int column = x * PATCH_CELLS + 1; column <= (x + 1) * PATCH_CELLS + 1; column++) {
            float height_m = at[row][column];
            vec3s values = {{(at[row][column + 1] - height_m) * per_cell.x, height_m,
                             (at[row + 1][column] - height_m) * per_cell.y}};
            bounds =
                (patch_bounds){glms_vec3_minv(bounds.least, values), glms_vec3_maxv(bounds.most, values)};
        }
    }
    return bounds;
}

rect ground_patches_under(rect texels) {
    rect patches = area_in_squares(
        (rect){texels.x - SLOT_BORDER, texels.y - SLOT_BORDER, texels.width, texels.height}, PATCH_CELLS);
    return area_between(CLAMP(patches.x, 0, TILE_PATCHES - 1), CLAMP(patches.y, 0, TILE_PATCHES - 1),
                        CLAMP(patches.x + patches.width - 1, 0, TILE_PATCHES - 1),
                        CLAMP(patches.y + patches.height - 1, 0, TILE_PATCHES - 1));
}

rect ground_samples_under(rect patches) {
    enum { EXTRA = GROUND_SAMPLES - SLOT_INSIDE };
    rect cells = area_of_squares(patches, PATCH_CELLS);
    return (rect){cells.x, cells.y, cells.width + EXTRA, cells.height + EXTRA};
}

void atlas_write_ground(int slot, int level, rect part, const ground_samples *samples) {
    enum { SIDE = SLOT_INSIDE + 1 };
    static float heights_m[SIDE * SIDE];
    static uint32_t packed[SIDE * SIDE];
    const float (*at)[GROUND_SAMPLES] = samples->heights_m;
    float per_x = 1 / ldexp(caches[PYRAMID_GROUND].shape.texel_x_m, level + 1);
    float per_z = 1 / ldexp(caches[PYRAMID_GROUND].shape.texel_z_m, level + 1);
    rect cells = area_of_squares(part, PATCH_CELLS);
    for (int y = cells.y + 1, i = 0; y <= cells.y + cells.height + 1; y++) {
        for (int x = cells.x + 1; x <= cells.x + cells.width + 1; x++, i++) {
            heights_m[i] = at[y][x];
            packed[i] = packed_normal((at[y][x + 1] - at[y][x - 1]) * per_x,
                                      (at[y + 1][x] - at[y - 1][x]) * per_z, samples->holes[y][x]);
        }
    }
    vec2i corner = atlas_corner(PYRAMID_GROUND, slot);
    rect area = {corner.x + SLOT_BORDER + cells.x, corner.y + SLOT_BORDER + cells.y, cells.width + 1,
                 cells.height + 1};
    gpu_texture_write(maps[PYRAMID_GROUND], 0, 0, area, heights_m);
    gpu_texture_write(normals, 0, 0, area, packed);

    for (int y = part.y; y < part.y + part.height; y++) {
        for (int x = part.x; x < part.x + part.width; x++) {
            patches[slot][y][x] = bounds_of_patch(samples, x, y, (vec2s){{2 * per_x, 2 * per_z}});
        }
    }
}

patch_bounds atlas_patch_bounds(tile_key patch) {
    const tile_cache *cache = &caches[PYRAMID_GROUND];
    for (; patch.level <= cache->shape.top_level; patch = tile_parent(patch)) {
        int slot =
            tile_cache_slot(cache, (tile_key){patch.level, patch.x / TILE_PATCHES, patch.y / TILE_PATCHES});
        if (slot >= 0) {
            return patches[slot][patch.y % TILE_PATCHES][patch.x % TILE_PATCHES];
        }
    }
    return (patch_bounds){0};
}
