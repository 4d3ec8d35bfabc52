#include "render/plants.h"

#include "render/pass.h"
#include "render/plant_models.h"
#include "render/plant_pool.h"

GPU_SHADER(plant_cull);
GPU_SHADER(plant_impostor);
GPU_SHADER(plant_mesh);
GPU_SHADER(plant_site);

static struct {
    gpu_resource uniforms, tally;
    gpu_pipeline cull, arrange, site, blades, mesh, opaque_shadow, cut_shadow, impostor, impostor_shadow;
    plant_models models;
    vec4s reach_m;
    pool_listing listing; // of this frame
} plants;

static gpu_pipeline surface_pipeline(const char *shader, const char *vertex, const char *fragment) {
    return gpu_render_pipeline_create((gpu_render_pipeline_desc){
        shader, vertex, fragment, .targets = {SURFACE_COLOUR_FORMAT, SURFACE_SHAPE_FORMAT},
        .depth_format = DEPTH_FORMAT, .two_sided = true});
}

static gpu_pipeline shadow_pipeline(const char *shader, const char *fragment) {
    return gpu_render_pipeline_create(
        (gpu_render_pipeline_desc){shader, "place_caster", fragment, .depth_format = CASCADE_FORMAT,
                                   .depth_slope_bias = CASCADE_SLOPE_BIAS, .two_sided = true});
}

static void create(const scene *scene) {
    plants = (typeof(plants)){.uniforms = gpu_buffer_create("plants", sizeof(plant_uniforms), GPU_UNIFORM)};
    if (scene->world->plant_library_bytes == 0) {
        return;
    }
    plant_pool_create();
    plants.tally = gpu_buffer_create("plant_tally", sizeof(uint32_t[4 + VIEW_COUNT * MAX_BINS]),
                                     GPU_STORAGE | GPU_INDIRECT);
    gpu_buffer_create("drawn_plants", sizeof(drawn_plant[MAX_DRAWN_PLANTS]), GPU_STORAGE);
    plants.cull = gpu_compute_pipeline_create(shader_plant_cull, "cull");
    plants.arrange = gpu_compute_pipeline_create(shader_plant_cull, "arrange");
    plants.site = gpu_compute_pipeline_create(shader_plant_site, "describe_site");
    plants.blades = surface_pipeline(shader_plant_mesh, "place_blade", "paint_blade");
    plants.mesh = surface_pipeline(shader_plant_mesh, "place_seen", "paint");
    plants.impostor = surface_pipeline(shader_plant_impostor, "place_seen", "paint");
    plants.opaque_shadow = shadow_pipeline(shader_plant_mesh, NULL);
    plants.cut_shadow = shadow_pipeline(shader_plant_mesh, "cut");
    plants.impostor_shadow = shadow_pipeline(shader_plant_impostor, "cut");
}

void plants_load(const plant_library *library, const uint8_t *textures) {
    plants.models = plant_models_upload(library, textures);
}

void plants_set_reach(scatter_tier tier, float reach_m) {
    plants.reach_m.raw[tier] = reach_m;
}

static bool animates(const scene *scene) {
    return plants.listing.plants > 0 && scene->settings.wind > 0;
}

static void write_uniforms(const frame *frame) {
    plant_uniforms uniforms = {
        .reach_m = plants.reach_m,
        .eye_remainder = point_minus(frame->scene->eye, point_plus((world_point){0}, frame->uniforms.eye)),
        .clearance_m = frame->scene->clearance_m,
        .first_view = frame->has_cascades ? 0 : VIEW_CAMERA,
        .model_count = plants.models.model_count,
        .bin_count = plants.models.bin_count,
        .has_meadows = frame->scene->world->plant_library_bytes > 0 && frame->scene->settings.plants > 0,
    };
    for (int view = 0; view < VIEW_COUNT; view++) {
        uniforms.views[view] = frame->views[view];
    }
    gpu_buffer_write(plants.uniforms, 0, &uniforms, sizeof uniforms);
}

static void prepare(const frame *frame) {
    write_uniforms(frame);
    // Plants would hide what the ground's debug views are there to show.
    float debug = frame->scene->settings.debug;
    bool is_shown = debug == DEBUG_none || debug == DEBUG_plants;
    plants.listing = plants.models.bin_count > 0 && is_shown ? plant_pool_flush() : (pool_listing){0};
    gpu_count("instances", plants.listing.plants);
    gpu_count("plants", plants.listing.plants);
    if (plants.listing.pages == 0 || frame->uniforms.is_still) {
        return;
    }
    gpu_buffer_clear(plants.tally);
    gpu_compute_pass_begin("culling");
    gpu_dispatch(plants.cull, plants.listing.pages, 1, 1);
    gpu_dispatch(plants.arrange, DIVIDE_UP(VIEW_COUNT * plants.models.bin_count, BIN_GROUP_SIZE), 1, 1);
    gpu_dispatch(plants.cull, plants.listing.pages, 1, 1);
    gpu_dispatch_indirect(plants.site, plants.tally, 0);
    gpu_pass_end();
}

static void draw_bins(gpu_pipeline pipeline, int view, int first, int end) {
    const plant_models *models = &plants.models;
    if (plants.listing.pages > 0 && first < end) {
        gpu_draw_indirect(pipeline, first < IMPOSTOR_BINS ? 0 : models->indices, models->draws,
                          view * models->bin_count + first, end - first);
    }
}

static void draw_class(gpu_pipeline pipeline, int view, model_class drawn) {
    draw_bins(pipeline, view, plants.models.first_bins[drawn], plants.models.first_bins[drawn + 1]);
}

// See parts/shadows.wgsl for what each cascade holds.
static void draw_depth(const frame *frame UNUSED, int view) {
    if (view != VIEW_CAMERA) {
        draw_class(plants.opaque_shadow, view, view == 0 ? CLASS_BLADES : CLASS_OPAQUE);
        draw_class(plants.cut_shadow, view, view == 0 ? CLASS_COVER : CLASS_CUT);
        draw_bins(plants.impostor_shadow, view, 0, 1);
    }
}

static void draw_surfaces(const frame *frame UNUSED) {
    for (model_class drawn = 0; drawn < CLASS_COUNT; drawn++) {
        draw_class(drawn == CLASS_BLADES ? plants.blades : plants.mesh, VIEW_CAMERA, drawn);
    }
    draw_bins(plants.impostor, VIEW_CAMERA, 0, IMPOSTOR_BINS);
}

const render_pass pass_plants = {.create = create,
                                 .animates = animates,
                                 .prepare = prepare,
                                 .draw_depth = draw_depth,
                                 .draw_surfaces = draw_surfaces};
