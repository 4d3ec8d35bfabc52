// One glTF scene: simplified tiles with their layers baked into a picture each, and all that stands on them.
#include "base/memory.h"
#include "export/cave_model.h"
#include "export/painter.h"
#include "export/plant_model.h"
#include "export/simplify.h"
#include "export/tiling.h"

#include <math.h>
#include <string.h>

#define SCENE_FILE "terrain.gltf"
#define GROUND_ROUGHNESS 0.9f

// As a share of the spacing.
#define TOLERANCE 0.1

// What a browser draws with no levels of detail of its own.
enum { USUAL_MOST_PLANTS = 50000, PLANT_TRIANGLES = 20000000, TEXELS_A_SIDE = 8192, TEXELS_A_CELL = 8 };

enum { USUAL_CELLS = 256 };
static const int legal_cells[] = {16, 32, 64, 128, USUAL_CELLS, 512, 1024, 0};

typedef struct scene_writer {
    const export_work *work;
    gltf file;
    tiling tiling;
    float tolerance_m;
    size_t triangle_count;

    tiling texels; // as in Unity, neighbours share their outermost texels, so no seam shows
    palette palette;

    // Of the tile at hand.
    ground_patch ground;
    rect covered;
    image picture;
} scene_writer;

static bool take_heights(void *user, const ground_patch *patch) {
    const scene_writer *writer = user;
    ground_patch into = patch_part(&writer->ground, patch->area);
    for (int y = 0; y < patch->area.height; y++) {
        memcpy(into.heights_m + y * into.stride, patch->heights_m + y * patch->stride,
               patch->area.width * sizeof(float));
        memcpy(into.holes + y * into.stride, patch->holes + y * patch->stride, patch->area.width);
    }
    return true;
}

static bool mesh_tile(scene_writer *writer, int tile, mesh *mesh) {
    const export_work *work = writer->work;
    rect points = tiling_points(&writer->tiling, tile);
    ground_walk walk = {
        writer->tiling.grid, rect_grown(points, 1), GROUND_HEIGHTS | GROUND_HOLES, 0, take_heights, writer};
    writer->ground.area = walk.area;
    if (!source_walk(work->source, &walk)) {
        return false;
    }
    ground_patch inner = patch_part(&writer->ground, points);
    export_preview_take(work->preview, &inner);
    knoll_region region = work->source->region;
    return simplify_ground(work->job,
                           &(simplify_desc){&inner, region.west_m, region.north_m, writer->tolerance_m,
                                            0.5f / (float)writer->picture.width},
                           mesh);
}

static bool take_surface(void *user, const ground_patch *patch) {
    const scene_writer *writer = user;
    SCOPED painted_patch *painted = paint_patch(writer->work->job, &writer->palette, patch);
    if (!painted) {
        return false;
    }
    rect area = patch->area;
    put_texels(painted->maps[ARRAY_COLOUR],
               (rect){area.x - writer->covered.x, area.y - writer->covered.y, area.width, area.height},
               &writer->picture);
    ground_patch weights = *patch;
    weights.heights_m = NULL;
    export_preview_take(writer->work->preview, &weights);
    return true;
}

static bool write_tile(scene_writer *writer, int tile) {
    const export_work *work = writer->work;
    ON_EXIT(mesh_free) mesh mesh = {0};
    if (!mesh_tile(writer, tile, &mesh) || mesh.index_count == 0) {
        return job_ok(work->job);
    }
    path name = path_format("c%d_r%d", tile % writer->tiling.across, tile / writer->tiling.across);
    path picture_uri = path_format("tiles/%s.jpg", name.text);
    path buffer_uri = path_format("tiles/%s.bin", name.text);
    path picture_name = staging_path(work->output, picture_uri.text);
    writer->covered = tiling_points(&writer->texels, tile);
    writer->triangle_count += mesh.index_count / 3;

    gltf *file = &writer->file;
    int material = gltf_add_material(
        file, &(gltf_material){name.text, gltf_link_texture(file, picture_uri.text), GROUND_ROUGHNESS});
    gltf_add_node(
        file, name.text,
        gltf_add_mesh(file, name.text, json_pack("[o]", gltf_primitive(file, &mesh, material, false))));
    return source_walk(work->source, &(ground_walk){writer->texels.grid, writer->covered,
                                                    GROUND_HEIGHTS | GROUND_WEIGHTS | GROUND_GAINS, 1,
                                                    take_surface, writer}) &&
           image_write_jpeg(work->job, picture_name.text, &writer->picture) &&
           gltf_write_buffer(file, work->output, buffer_uri.text);
}

static int choose_picture_side(const tiling *tiling) {
    int side = TEXELS_A_CELL * tiling->cells;
    while (side > tiling->cells &&
           (double)side * side * tiling_count(tiling) > (double)TEXELS_A_SIDE * TEXELS_A_SIDE) {
        side /= 2;
    }
    return side;
}

static bool write_tiles(scene_writer *writer) {
    const export_work *work = writer->work;
    const export_source *source = work->source;
    const tiling *tiling = &writer->tiling;
    int side = choose_picture_side(tiling);
    writer->picture = (image){side, side, 3, IMAGE_U8};
    writer->texels = tiling_with_cells(source, tiling, side - 1);
    writer->tolerance_m = (float)(TOLERANCE * fmin(source->spacing_x_m, source->spacing_z_m));
    point_grid texels = writer->texels.grid;
    bool written =
        job_stage(work->job, "terrain", walk_steps(tiling_count(tiling) * pow(side, 2))) &&
        image_allocate(work->job, &writer->picture) &&
        patch_create(work->job, tiling->grid, rect_grown(tiling_points(tiling, 0), 1),
                     GROUND_HEIGHTS | GROUND_HOLES, 0, &writer->ground) &&
        palette_load(work->job, &source->world, fmax(texels.step_x_m, texels.step_z_m), 0, &writer->palette);
    for (int tile = 0; written && tile < tiling_count(tiling); tile++) {
        written = write_tile(writer, tile);
    }
    print(work->text,
          "Open " SCENE_FILE ". It is in metres, with X east, Y up and Z south of the north-west corner.\n"
          "  %d by %d tiles, each with a picture of %d by %d\n"
          "  %zu triangles, within %.3g m of every height\n",
          tiling->across, tiling->down, side, side, writer->triangle_count, writer->tolerance_m);
    return written;
}

static bool add_sea(const export_work *work, gltf *file) {
    const export_source *source = work->source;
    const manifest *manifest = &source->world.manifest;
    if (!manifest->masks.has_sea) {
        return true;
    }
    mesh_vertex corners[4];
    for (int i = 0; i < COUNT_OF(corners); i++) {
        float3 position_m = {i & 1 ? (float)source->extent_x_m : 0, (float)manifest->masks.sea_level_m,
                             i & 2 ? (float)source->extent_z_m : 0};
        corners[i] = (mesh_vertex){position_m, UP, .colour = {0.015f, 0.07f, 0.11f}};
    }
    uint32_t indices[] = {0, 2, 3, 0, 3, 1};
    mesh mesh = {corners, indices, COUNT_OF(corners), COUNT_OF(indices)};
    int material = gltf_add_material(file, &(gltf_material){"sea", .texture = -1, .roughness = 0.25f});
    gltf_add_node(file, "sea",
                  gltf_add_mesh(file, "sea", json_pack("[o]", gltf_primitive(file, &mesh, material, true))));
    return job_ok(work->job);
}

static bool add_placements(const export_work *work, gltf *file) {
    ON_EXIT(placements_free) placements found = {0};
    if (!placements_gather(work, USUAL_MOST_PLANTS, &found)) {
        return false;
    }
    const plant_library *library = &found.stock.library;
    size_t plant_count = placements_count(found.plants);
    for (int model = 0; model < library->header->model_count; model++) {
        const char *name = library->models[model].name;
        const placement_list *plants = &found.plants[model];
        const placement_list *props = &found.props[model];
        if (plants->count > 0) {
            gltf_add_instances(file, name,
                               plant_model_add(&found, model, (int)(PLANT_TRIANGLES / plant_count), file),
                               plants->items, plants->count);
        }
        int whole = props->count > 0 ? plant_model_add(&found, model, PLANT_TRIANGLES, file) : 0;
        for (size_t i = 0; i < props->count; i++) {
            gltf_add_placed(file, name, whole, &props->items[i]);
        }
    }
    print(work->text, "  %zu plants as instances, and %zu props\n", plant_count,
          placements_count(found.props));
    return job_ok(work->job);
}

bool export_gltf(const export_work *work) {
    scene_writer writer = {work, gltf_begin(work->job)};
    gltf *file = &writer.file;
    bool written = tiling_fit(work, legal_cells, USUAL_CELLS, &writer.tiling) && write_tiles(&writer) &&
                   add_sea(work, file) && cave_model_add(work, writer.tiling.grid, file) &&
                   add_placements(work, file) && gltf_write_buffer(file, work->output, "scenery.bin") &&
                   gltf_write_text(file, work->output, SCENE_FILE);
    image_free(&writer.picture);
    patch_free(&writer.ground);
    palette_free(&writer.palette);
    gltf_free(file);
    return written;
}
