// Unity's terrain: RAW heights, RGBA splatmaps, holes and terrain layers. Its Z runs north.
#include "base/parallel.h"
#include "export/colours.h"
#include "export/height_steps.h"
#include "export/layer_maps.h"
#include "export/scenery.h"

#include <math.h>

#define SCRIPT_STEM "Editor/KnollImport"

enum { MOST_CELLS = 4096 };
static const int legal_cells[] = {32, 64, 128, 256, 512, 1024, 2048, MOST_CELLS, 0};

static const char script[] = {
#embed "scripts/KnollImport.cs"
};

static const layer_packing packings[] = {
    {"albedo", 3, {CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE}},
    {"normal", 3, {CHANNEL_NORMAL_X, CHANNEL_NORMAL_UP, CHANNEL_NORMAL_Z}},
    {"mask", 4, {CHANNEL_ZERO, CHANNEL_OCCLUSION, CHANNEL_HEIGHT, CHANNEL_SMOOTHNESS}},
};

typedef struct unity_writer {
    const export_work *work;
    tiling tiling;
    height_steps steps;
    int splat_side;

    // Of the tile at hand, for one kind of map at a time.
    path folder;
    rect covered;
    image pictures[WEIGHT_MAPS(MAX_LAYERS)];
    atomic_bool has_holes;
} unity_writer;

static bool fill_pictures(unity_writer *writer, image shape, int count, point_grid grid, int parts,
                          patch_receiver *receive) {
    for (int i = 0; i < COUNT_OF(writer->pictures); i++) {
        image_free(&writer->pictures[i]);
        writer->pictures[i] = shape;
        if (i < count && !image_allocate(writer->work->job, &writer->pictures[i])) {
            return false;
        }
    }
    return source_walk(writer->work->source,
                       &(ground_walk){grid, writer->covered, parts, 1, receive, writer});
}

static bool take_heights(void *user, const ground_patch *patch) {
    const unity_writer *writer = user;
    height_steps_store(writer->steps, patch, writer->covered, writer->pictures, true);
    export_preview_take(writer->work->preview, patch);
    return true;
}

static bool write_heights(unity_writer *writer, int tile) {
    writer->covered = tiling_points(&writer->tiling, tile);
    int side = writer->covered.width;
    path name = export_path(writer->work, writer->folder.text, "height.raw");
    return fill_pictures(writer, (image){side, side, 1, IMAGE_U16}, 1, writer->tiling.grid, GROUND_HEIGHTS,
                         take_heights) &&
           file_write(writer->work->job, name.text, writer->pictures->pixels,
                      image_row_size(writer->pictures) * side);
}

static bool take_weights(void *user, const ground_patch *patch) {
    const unity_writer *writer = user;
    for (int layer = 0; layer < patch->layer_count; layer++) {
        int id = writer->work->record->layer_ids[layer];
        patch_copy_bytes(patch, patch->weights + layer * patch->plane, writer->covered,
                         &writer->pictures[id / LAYERS_A_MAP], id % LAYERS_A_MAP);
    }
    export_preview_take(writer->work->preview, patch);
    return true;
}

static bool write_splatmap(void *context, int map, int) {
    const unity_writer *writer = context;
    path name = path_format("splat_%d.png", map);
    return export_png(writer->work, writer->folder.text, name.text, &writer->pictures[map]);
}

// Unity's shaders put the centres of the outermost texels on the terrain's edges, so tiles share those too.
static bool write_weights(unity_writer *writer, int tile) {
    const export_work *work = writer->work;
    int side = writer->splat_side;
    tiling splats = tiling_with_cells(work->source, &writer->tiling, side - 1);
    writer->covered = tiling_points(&splats, tile);
    int count = WEIGHT_MAPS(work->record->id_count);
    return fill_pictures(writer, (image){side, side, LAYERS_A_MAP, IMAGE_U8}, count, splats.grid,
                         GROUND_WEIGHTS, take_weights) &&
           parallel_for(work->job, count, write_splatmap, writer);
}

static bool take_holes(void *user, const ground_patch *patch) {
    unity_writer *writer = user;
    export_preview_take(writer->work->preview, patch);
    if (patch_paint_holes(patch, writer->covered, writer->pictures, 0)) {
        writer->has_holes = true;
    }
    return true;
}

// Holes belong to cells, not to vertices.
static point_grid hole_grid(const unity_writer *writer) {
    const tiling *tiling = &writer->tiling;
    return source_centres(writer->work->source, tiling->across * tiling->cells, tiling->down * tiling->cells);
}

static bool write_holes(unity_writer *writer, int tile) {
    int side = writer->tiling.cells;
    writer->covered = tiling_points(&writer->tiling, tile);
    writer->covered.width = writer->covered.height = side;
    writer->has_holes = false;
    return !source_may_have_holes(writer->work->source) ||
           (fill_pictures(writer, (image){side, side, 1, IMAGE_U8}, 1, hole_grid(writer), GROUND_HOLES,
                          take_holes) &&
            (!writer->has_holes ||
             export_png(writer->work, writer->folder.text, "holes.png", writer->pictures)));
}

static bool write_tile(unity_writer *writer, int tile, json_t *tiles) {
    const tiling *tiling = &writer->tiling;
    writer->folder = tile_folder(tiling->across, tiling->down, tile);
    if (!write_heights(writer, tile) || !write_weights(writer, tile) || !write_holes(writer, tile)) {
        return false;
    }
    rect points = tiling_points(tiling, tile);
    double x_m = points.x * tiling->grid.step_x_m;
    double z_m = ((tiling->down - 1) * tiling->cells - points.y) * tiling->grid.step_z_m;
    json_array_append_new(tiles,
                          json_pack("{s:s, s:[fff], s:b}", "folder", writer->folder.text, "position", x_m,
                                    writer->steps.zero_m, z_m, "has_holes", (bool)writer->has_holes));
    print(writer->work->text, "  %sheight.raw at Position %.9g, %.9g, %.9g\n", writer->folder.text, x_m,
          writer->steps.zero_m, z_m);
    return true;
}

static int choose_splat_side(const export_source *source, const tiling *tiling) {
    double wanted = fmax(source->extent_x_m / tiling->across / source->texel_x_m,
                         source->extent_z_m / tiling->down / source->texel_z_m);
    int side = tiling->cells;
    while (side * SPACING_SLACK < wanted && side < MOST_CELLS) {
        side *= 2;
    }
    return side;
}

static void describe(const unity_writer *writer, json_t *tiles) {
    const export_work *work = writer->work;
    const tiling *tiling = &writer->tiling;
    double size_m[] = {tiling->cells * tiling->grid.step_x_m, writer->steps.step_m * HEIGHT_STEPS,
                       tiling->cells * tiling->grid.step_z_m};
    json_object_update_new(work->description,
                           json_pack("{s:i, s:i, s:[fff], s:o}", "heightmap_resolution", tiling->cells + 1,
                                     "alphamap_resolution", writer->splat_side, "terrain_size", size_m[0],
                                     size_m[1], size_m[2], "tiles", tiles));
    print(work->text,
          "Copy this folder into Assets. Right-click terrain.json, and choose Import Knoll Terrain.\n"
          "Plants, props and caves need a glTF importer, such as com.unity.cloud.gltfast.\n\n"
          "Or by hand, with Terrain Settings > Import Raw:\n"
          "  Depth 16 bit, Resolution %d, Byte Order Windows, Flip Vertically off\n"
          "  Terrain Size %.9g, %.9g, %.9g; Control Texture Resolution %d\n",
          tiling->cells + 1, size_m[0], size_m[1], size_m[2], writer->splat_side);
}

static void describe_layers(const export_work *work) {
    const manifest *manifest = &work->source->world.manifest;
    print(work->text, "Terrain layers, from layers/:\n");
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        int id = work->record->layer_ids[layer];
        print(work->text, "  splat_%d.png %c, Size %.4g: %s\n", id / LAYERS_A_MAP, "RGBA"[id % LAYERS_A_MAP],
              manifest->layers[layer].size_m, manifest->layers[layer].name);
    }
}

// An assembly of its own lets one project hold the scripts of several exports.
static bool write_script(const export_work *work) {
    digest key = work->source->world.manifest.base_hash;
    DIGEST_ADD(&key, work->source->region);
    digest_add_text(&key, work->source->world.name.text);
    digest_text digits = digest_format(key);
    ON_EXIT(printer_free) printer assembly = {work->job};
    print(&assembly,
          "{\"name\": \"Knoll.Import%.8s\", \"includePlatforms\": [\"Editor\"], \"autoReferenced\": false}\n",
          digits.text);
    return job_ok(work->job) &&
           staging_write(work->output, SCRIPT_STEM ".asmdef", assembly.text.data, assembly.text.size) &&
           staging_write(work->output, SCRIPT_STEM ".cs", script, sizeof script);
}

bool export_unity(const export_work *work) {
    unity_writer writer = {work};
    if (!tiling_fit(work, legal_cells, MOST_CELLS, &writer.tiling) ||
        !height_steps_fit(work, &writer.tiling, &writer.steps)) {
        return false;
    }
    writer.splat_side = choose_splat_side(work->source, &writer.tiling);
    json_t *tiles = json_array();
    describe(&writer, tiles);
    double tile_points = pow(writer.tiling.cells, 2) + pow(writer.splat_side, 2);
    bool written = job_stage(work->job, "terrain", walk_steps(tiling_count(&writer.tiling) * tile_points));
    for (int tile = 0; written && tile < tiling_count(&writer.tiling); tile++) {
        written = write_tile(&writer, tile, tiles);
    }
    for (int i = 0; i < COUNT_OF(writer.pictures); i++) {
        image_free(&writer.pictures[i]);
    }
    describe_layers(work);
    return written && layer_maps_write(work, packings, COUNT_OF(packings)) && colours_write_picture(work) &&
           scenery_write(work, hole_grid(&writer)) && write_script(work);
}
