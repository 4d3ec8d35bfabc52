// Unreal's landscapes: 16-bit PNG heights, a grey picture a layer, and DirectX normals.
// Its X runs east, Y south and Z up, in centimetres.
#include "base/parallel.h"
#include "export/colours.h"
#include "export/height_steps.h"
#include "export/layer_maps.h"
#include "export/scenery.h"

#include <math.h>
#include <string.h>

#define SCRIPT_FILE "import_knoll.py"

enum { CM_A_METRE = 100, STEPS_A_UNIT = 128, USUAL_CELLS = 4032, LARGEST_CELLS = 8128, SECTIONS = 2 };
static const int legal_cells[] = {126, 252, 504, 1008, 2016, USUAL_CELLS, LARGEST_CELLS, 0};

static const char script[] = {
#embed "scripts/import_knoll.py"
};

static const layer_packing packings[] = {
    {"albedo", 3, {CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE}},
    {"normal", 3, {CHANNEL_NORMAL_X, CHANNEL_NORMAL_DOWN, CHANNEL_NORMAL_Z}},
    {"mask", 3, {CHANNEL_OCCLUSION, CHANNEL_ROUGHNESS, CHANNEL_HEIGHT}},
};

enum { PICTURE_HEIGHTS, PICTURE_HOLES, PICTURE_FIRST_LAYER, PICTURES = PICTURE_FIRST_LAYER + MAX_LAYERS };

typedef struct unreal_writer {
    const export_work *work;
    tiling tiling;
    height_steps steps;
    image pictures[PICTURES];

    // Of the tile at hand.
    path folder;
    rect covered;
    atomic_bool has_holes;
} unreal_writer;

// Unreal takes u, v, x or y before a number for a tile's place, as in "clay1". Such a name is broken
// up, and gets its id so that it is no other layer's.
static path weight_file(const export_work *work, int layer) {
    const char *name = work->source->world.manifest.layers[layer].name;
    char safe[2 * LAYER_NAME_SIZE] = {0};
    char *to = safe;
    for (const char *at = name; *at; at++) {
        *to++ = *at;
        char digit = at[at[1] == '-' ? 2 : 1];
        if (strchr("uvxy", *at) && digit >= '0' && digit <= '9') {
            *to++ = '_';
        }
    }
    return strcmp(safe, name) == 0 ? path_format("weights/%s.png", name)
                                   : path_format("weights/%s (%d).png", safe, work->record->layer_ids[layer]);
}

static bool take_patch(void *user, const ground_patch *patch) {
    unreal_writer *writer = user;
    height_steps_store(writer->steps, patch, writer->covered, &writer->pictures[PICTURE_HEIGHTS], false);
    if (patch_paint_holes(patch, writer->covered, &writer->pictures[PICTURE_HOLES], 255)) {
        writer->has_holes = true;
    }
    for (int layer = 0; layer < patch->layer_count; layer++) {
        patch_copy_bytes(patch, patch->weights + layer * patch->plane, writer->covered,
                         &writer->pictures[PICTURE_FIRST_LAYER + layer], 0);
    }
    export_preview_take(writer->work->preview, patch);
    return true;
}

static bool write_picture(void *context, int index, int) {
    const unreal_writer *writer = context;
    path name = index >= PICTURE_FIRST_LAYER
                    ? weight_file(writer->work, index - PICTURE_FIRST_LAYER)
                    : path_format("%s.png", index == PICTURE_HOLES ? "visibility" : "height");
    return (index == PICTURE_HOLES && !writer->has_holes) ||
           export_png(writer->work, writer->folder.text, name.text, &writer->pictures[index]);
}

static bool write_tile(unreal_writer *writer, int tile, json_t *tiles) {
    const export_work *work = writer->work;
    const tiling *tiling = &writer->tiling;
    writer->folder = tile_folder(tiling->across, tiling->down, tile);
    writer->covered = tiling_points(tiling, tile);
    writer->has_holes = false;
    if (!source_walk(work->source,
                     &(ground_walk){tiling->grid, writer->covered, GROUND_SURFACE, 1, take_patch, writer}) ||
        !parallel_for(work->job, PICTURE_FIRST_LAYER + source_layer_count(work->source), write_picture,
                      writer)) {
        return false;
    }
    double corner_cm[] = {writer->covered.x * tiling->grid.step_x_m * CM_A_METRE,
                          writer->covered.y * tiling->grid.step_z_m * CM_A_METRE,
                          (writer->steps.zero_m + writer->steps.step_m * HEIGHT_STEPS / 2) * CM_A_METRE};
    json_array_append_new(tiles, json_pack("{s:s, s:[fff], s:b}", "folder", writer->folder.text, "location",
                                           corner_cm[0], corner_cm[1], corner_cm[2], "has_holes",
                                           (bool)writer->has_holes));
    print(work->text, "  %sheight.png: Location %.10g, %.10g, %.10g%s\n", writer->folder.text, corner_cm[0],
          corner_cm[1], corner_cm[2],
          writer->has_holes ? "; import visibility.png into its Visibility layer" : "");
    return true;
}

static void describe(const unreal_writer *writer, json_t *tiles) {
    const export_work *work = writer->work;
    int cells = writer->tiling.cells;
    int quads = cells == LARGEST_CELLS ? 127 : 63;
    int components = cells / (quads * SECTIONS);
    point_grid grid = writer->tiling.grid;
    double scale[] = {grid.step_x_m * CM_A_METRE, grid.step_z_m * CM_A_METRE,
                      writer->steps.step_m * CM_A_METRE * STEPS_A_UNIT};
    json_object_update_new(work->description,
                           json_pack("{s:i, s:[fff], s:o}", "resolution", cells + 1, "scale", scale[0],
                                     scale[1], scale[2], "tiles", tiles));
    print(work->text,
          "1. In Unreal 5, choose Tools > Execute Python Script, and pick " SCRIPT_FILE ". It builds the\n"
          "   material M_Landscape under /Game/Knoll, and places the plants, props and caves.\n"
          "2. In Landscape mode choose Manage > New > Import from File, with that material and these:\n"
          "  Resolution %d by %d, Section Size %d quads, %d by %d sections, %d by %d components, Flip Y off\n"
          "  Scale %.10g, %.10g, %.10g\n",
          cells + 1, cells + 1, quads, SECTIONS, SECTIONS, components, components, scale[0], scale[1],
          scale[2]);
    for (int layer = 0; layer < source_layer_count(work->source); layer++) {
        path file = weight_file(work, layer);
        json_object_set_new(layer_description(work, layer), "weights", json_string(file.text));
        print(work->text, "  Weight-blended layer %s: %s\n", work->source->world.manifest.layers[layer].name,
              file.text);
    }
    print(work->text,
          "3. The dialog places a landscape by its centre. Afterwards set the actor's own location:\n");
}

bool export_unreal(const export_work *work) {
    unreal_writer writer = {work};
    if (!tiling_fit(work, legal_cells, USUAL_CELLS, &writer.tiling) ||
        !height_steps_fit(work, &writer.tiling, &writer.steps)) {
        return false;
    }
    json_t *tiles = json_array();
    describe(&writer, tiles);
    int side = writer.tiling.cells + 1;
    for (int i = 0; i < PICTURE_FIRST_LAYER + source_layer_count(work->source); i++) {
        writer.pictures[i] = (image){side, side, 1, i == PICTURE_HEIGHTS ? IMAGE_U16 : IMAGE_U8};
        image_allocate(work->job, &writer.pictures[i]);
    }
    bool written = job_stage(work->job, "terrain", walk_steps(tiling_count(&writer.tiling) * pow(side, 2)));
    for (int tile = 0; written && tile < tiling_count(&writer.tiling); tile++) {
        written = write_tile(&writer, tile, tiles);
    }
    for (int i = 0; i < PICTURES; i++) {
        image_free(&writer.pictures[i]);
    }
    return written && layer_maps_write(work, packings, COUNT_OF(packings)) && colours_write_picture(work) &&
           scenery_write(work, writer.tiling.grid) &&
           staging_write(work->output, SCRIPT_FILE, script, sizeof script);
}
