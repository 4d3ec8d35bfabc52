#include "render/palette.h"

#include "formats/colour_map.h"
#include "kernels/run/block_codec.h"
#include "render/atlases.h"
#include "render/pass.h"
#include "render/views.h"

#include <stdlib.h>

static_assert((int)LAYER_LIMIT == (int)MAX_LAYERS, "the shaders hold every layer");

enum { BUDGET_BYTES = 90000000, MATERIAL_ANISOTROPY = 8 };

static gpu_resource maps[MATERIAL_MAPS], uniforms;
static int step_count, dropped_levels;
static bool has_blocks;
static int anisotropy;
static vec3s lowland_albedo;

int palette_step_count(void) {
    return step_count;
}

static void create(const scene *scene) {
    const manifest *world = scene->world;
    // SwiftShader decodes blocks only for a draw, so to compute shaders, which read these, they are black.
    has_blocks = gpu_has_block_compression() && !scene->is_software;
    double bytes_a_texel = (has_blocks ? 1 : 4) * MATERIAL_MAPS * world->rules.layer_count * 4 / 3.0;
    int side = world->material_side;
    for (dropped_levels = 0; bytes_a_texel * side * side > BUDGET_BYTES; dropped_levels++) {
        side /= 2;
    }
    anisotropy = scene->is_software ? 1 : MATERIAL_ANISOTROPY;
    step_count = material_step_count(world) - dropped_levels;

    gpu_texture_desc desc = {"material_colours",
                             has_blocks ? "bc7-rgba-unorm-srgb" : "rgba8unorm-srgb",
                             side,
                             side,
                             .layers = world->rules.layer_count,
                             .levels = 1 + __builtin_ctz(side)};
    maps[0] = gpu_texture_create(desc);
    desc.name = "material_surfaces";
    desc.format = has_blocks ? "bc7-rgba-unorm" : "rgba8unorm";
    maps[1] = gpu_texture_create(desc);
    uniforms = gpu_buffer_create("palette", sizeof(palette_uniforms), GPU_UNIFORM);
}

void palette_write(const manifest *world, int step, int layer, const uint8_t *contents) {
    material_step about = material_step_of(world, step);
    size_t largest = (size_t)world->material_side >> about.first_level;
    uint8_t *decoded = has_blocks ? NULL : malloc(4 * largest * largest);
    for (int level = about.first_level; level < about.first_level + about.level_count; level++) {
        int side = world->material_side >> level;
        for (int map = 0; map < MATERIAL_MAPS; map++) {
            if (decoded) {
                blocks_decode(KNOLL_FORMAT_BC7, contents, side, side, decoded);
            }
            gpu_texture_write(maps[map], level - dropped_levels, layer, (rect){0, 0, side, side},
                              decoded ? decoded : contents);
            contents += material_map_size(world, level);
        }
    }
    free(decoded);
}

void palette_reveal(const manifest *world, int step) {
    gpu_sampler_create(
        (gpu_sampler_desc){"material_sampler", .repeat = true, .anisotropy = anisotropy,
                           .finest_level = material_step_of(world, step).first_level - dropped_levels});
}

void palette_set_shares(const manifest *world, const float *shares) {
    vec4s sum = {0};
    for (int i = 0; i < world->rules.layer_count; i++) {
        // Lowlands are green if anything is, and white only if everything is.
        const manifest_layer *layer = &world->layers[i];
        float weight = (shares[i] + 1e-4f) * (layer->role == ROLE_GRASS  ? 4
                                              : layer->role == ROLE_SNOW ? 0.01f
                                                                         : 1);
        for (int channel = 0; channel < 3; channel++) {
            sum.raw[channel] += weight * layer->mean_albedo[channel] * layer->tint[channel];
        }
        sum.w += weight;
    }
    lowland_albedo = glms_vec3_divs(glms_vec3(sum), sum.w);
}

// Rock looks much the same at any size. Blades of grass do not, and paving must keep its own.
static const float enlargement_strengths[ROLE_COUNT][LAYER_SCALES] = {
    [ROLE_ROCK] = {1, 0.7f, 1},    [ROLE_GRASS] = {1, 0.6f, 0.35f}, [ROLE_DIRT] = {1, 0.75f, 0.5f},
    [ROLE_MOSS] = {1, 0.7f, 0.5f}, [ROLE_SAND] = {1, 0.65f, 0.4f},  [ROLE_SNOW] = {1, 1, 0.8f},
    [ROLE_PAVING] = {1, 0, 0},
};

static double size_at_scale_m(const manifest_layer *layer, int scale) {
    return scale == 0 ? layer->size_m : MAX(4.3 * layer->size_m, 19) * pow(7.7, scale - 1);
}

int palette_steps_seen(const scene *scene) {
    const manifest *world = scene->world;
    double largest_m = 0;
    for (int i = 0; i < world->rules.layer_count; i++) {
        largest_m = MAX(largest_m, size_at_scale_m(&world->layers[i], LAYER_SCALES - 1));
    }
    // A page's texels may be half a pixel, and the clearance is rough.
    double finest_m = 0.25 * scene->clearance_m * camera_pixel_angle(scene);
    int steps = 1;
    while (steps < step_count &&
           finest_m * (world->material_side >> material_step_of(world, steps - 1).first_level) < largest_m) {
        steps++;
    }
    return steps;
}

static layer_uniforms uniforms_of(const manifest_layer *layer, int scale, const scene *scene) {
    double size_m = size_at_scale_m(layer, scale);
    world_point repeats = {scene->eye.x / size_m, scene->eye.y / size_m, scene->eye.z / size_m};
    world_point whole = {floor(repeats.x), floor(repeats.y), floor(repeats.z)};
    return (layer_uniforms){
        .eye_repeat = {whole.x, whole.y, whole.z},
        .eye_fraction = point_minus(repeats, whole),
        .repeats_per_m = 1 / size_m,
        .tint = {{layer->tint[0], layer->tint[1], layer->tint[2]}},
        .relief_m = layer->relief_m,
        .mean_albedo = {{layer->mean_albedo[0], layer->mean_albedo[1], layer->mean_albedo[2]}},
        .mean_height = layer->mean_height,
        .mean_roughness = layer->mean_roughness,
        .strength = enlargement_strengths[layer->role][scale] * scene->settings.relief,
        .is_regular = layer->role == ROLE_PAVING,
    };
}

static void prepare(const frame *frame) {
    const manifest *world = frame->scene->world;
    float sharpness = frame->scene->settings.sharpness;
    palette_uniforms palette = {
        .lowland_albedo = lowland_albedo,
        .count = world->rules.layer_count,
        .triplanar_sharpness = sharpness > 0 ? sharpness : world->blend.triplanar_sharpness,
        .height_blend = world->blend.height_blend,
        .deepest_relief_m = 1e-3f,
        .gain_map = world->colour_strength > 0 ? cover_map_count(world) - 1 : 0,
        .gain_neutral = GAIN_NEUTRAL / 255.0f,
        .gain_stops = 255.0f / GAIN_STEPS_A_STOP,
    };
    for (int i = 0; i < palette.count; i++) {
        palette.deepest_relief_m = MAX(palette.deepest_relief_m, world->layers[i].relief_m);
        for (int scale = 0; scale < LAYER_SCALES; scale++) {
            palette.layers[i + scale * LAYER_LIMIT] = uniforms_of(&world->layers[i], scale, frame->scene);
        }
    }
    gpu_buffer_write(uniforms, 0, &palette, sizeof palette);
}

const render_pass pass_palette = {.create = create, .prepare = prepare};
