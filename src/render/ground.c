// Chooses the ground's patches for each view, and draws their depth.
#include "render/caves.h"
#include "render/ground_levels.h"
#include "render/pass.h"

GPU_SHADER(ground);

enum {
    PATCH_INDICES = 6 * PATCH_CELLS * PATCH_CELLS,
    PATCH_SHIFT = __builtin_ctz(SLOT_INSIDE / PATCH_CELLS), // a patch is a tile of this many levels finer
    VIEW_MAX_PATCHES = 8192,
};

static gpu_resource indices, patches, uniforms;

// Testing for holes costs the early depth test, so only patches that may have one are drawn that way.
enum { WHOLE, HOLED, PATCH_SORTS };

static gpu_pipeline camera_pipelines[PATCH_SORTS], cascade_pipelines[PATCH_SORTS];

static struct {
    ground_patch patches[VIEW_MAX_PATCHES]; // the holed ones first
    int count, holed_count;
} chosen[VIEW_COUNT];

typedef struct selection {
    const frame *frame;
    const pyramid_shape *shape;
    float ranges_m[PYRAMID_MAX_LEVELS];
} selection;

static void create(const scene *scene UNUSED) {
    // Every cell is cut along the diagonal that its odd corner slides along.
    static const int corners[6] = {0, PATCH_CELLS + 1, PATCH_CELLS + 2, 0, PATCH_CELLS + 2, 1};
    uint32_t list[PATCH_INDICES];
    for (int i = 0; i < PATCH_INDICES; i++) {
        int cell = i / 6;
        list[i] = cell + cell / PATCH_CELLS + corners[i % 6];
    }
    indices = gpu_buffer_create("ground_indices", sizeof list, GPU_INDEX);
    gpu_buffer_write(indices, 0, list, sizeof list);
    patches = gpu_buffer_create("ground_patches", VIEW_COUNT * sizeof chosen[0].patches, GPU_STORAGE);
    uniforms = gpu_buffer_create("ground_levels", sizeof(ground_level_uniforms), GPU_UNIFORM);

    for (int sort = 0; sort < PATCH_SORTS; sort++) {
        gpu_render_pipeline_desc desc = {shader_ground, "place_vertex", sort == HOLED ? "cut_holes" : NULL,
                                         .depth_format = DEPTH_FORMAT};
        camera_pipelines[sort] = gpu_render_pipeline_create(desc);
        desc.depth_format = CASCADE_FORMAT;
        desc.depth_slope_bias = CASCADE_SLOPE_BIAS;
        desc.two_sided = true;
        cascade_pipelines[sort] = gpu_render_pipeline_create(desc);
    }
}

static void add_patch(int view, ground_patch patch, bool is_holed) {
    int place = is_holed ? chosen[view].holed_count++ : chosen[view].count;
    chosen[view].patches[chosen[view].count++] = chosen[view].patches[place];
    chosen[view].patches[place] = patch;
}

// A ray that the ground blocks leaves it again through a slope that faces away from the sun, so
// ground with no such slope need not be drawn as a caster. By day that is most of it.
static bool may_face_away(const patch_bounds *bounds, vec3s sun) {
    return MAX(bounds->least.x * sun.x, bounds->most.x * sun.x) +
               MAX(bounds->least.z * sun.z, bounds->most.z * sun.z) >
           sun.y;
}

static void choose(const selection *selection, tile_key patch) {
    const scene *scene = selection->frame->scene;
    int shift = patch.level + SLOT_SHIFT - PATCH_SHIFT;
    if (patch.x > (selection->shape->width - 1) >> shift ||
        patch.y > (selection->shape->height - 1) >> shift) {
        return;
    }
    map_area area = area_of_tile(selection->shape, (tile_key){patch.level - PATCH_SHIFT, patch.x, patch.y});
    if (patch.level > 0 && ground_distance_m(scene, area) < selection->ranges_m[patch.level - 1]) {
        for (int i = 0; i < 4; i++) {
            choose(selection, (tile_key){patch.level - 1, 2 * patch.x + i % 2, 2 * patch.y + i / 2});
        }
        return;
    }

    patch_bounds bounds = atlas_patch_bounds(patch);
    bool casts = may_face_away(&bounds, selection->frame->uniforms.sun);
    bool is_holed = scene->world->has_holes || cave_pool_cuts(area);
    for (int view = casts ? 0 : VIEW_CAMERA; view < VIEW_COUNT; view++) {
        if (chosen[view].count < VIEW_MAX_PATCHES &&
            view_sees(&selection->frame->views[view], scene, area, bounds.least.y, bounds.most.y)) {
            add_patch(view, (ground_patch){{patch.x, patch.y}, patch.level, selection->ranges_m[patch.level]},
                      is_holed);
        }
    }
}

static void prepare(const frame *frame) {
    ground_level_uniforms levels = ground_levels_for(frame->scene);
    gpu_buffer_write(uniforms, 0, &levels, sizeof levels);

    selection selection = {.frame = frame, .shape = &atlas_cache(PYRAMID_GROUND)->shape};
    int top_level = selection.shape->top_level;
    for (int level = 0; level <= top_level; level++) {
        selection.ranges_m[level] = level < top_level ? ground_range_m(&levels, level) : FLT_MAX;
    }
    for (int view = 0; view < VIEW_COUNT; view++) {
        chosen[view].count = chosen[view].holed_count = 0;
    }
    enum { TOP_PATCHES = TILE_SIDE / PATCH_CELLS };
    for (int i = 0; i < TOP_PATCHES * TOP_PATCHES; i++) {
        choose(&selection, (tile_key){top_level, i % TOP_PATCHES, i / TOP_PATCHES});
    }
    for (int view = 0; view < VIEW_COUNT; view++) {
        gpu_buffer_write(patches, view * sizeof chosen[view].patches, chosen[view].patches,
                         chosen[view].count * sizeof(ground_patch));
    }
}

static void draw_depth(const frame *frame UNUSED, int view) {
    bool is_camera = view == VIEW_CAMERA;
    int count = chosen[view].count;
    int holed = chosen[view].holed_count;
    const gpu_pipeline *pipelines = is_camera ? camera_pipelines : cascade_pipelines;
    gpu_draw_indexed(pipelines[WHOLE], indices, 0, PATCH_INDICES, count - holed,
                     view * VIEW_MAX_PATCHES + holed);
    if (holed > 0) {
        gpu_draw_indexed(pipelines[HOLED], indices, 0, PATCH_INDICES, holed, view * VIEW_MAX_PATCHES);
    }
    gpu_count(is_camera ? "triangles" : "shadowTriangles", count * (PATCH_INDICES / 3.0));
    gpu_count("instances", is_camera ? count : 0);
}

const render_pass pass_ground = {.create = create, .prepare = prepare, .draw_depth = draw_depth};
