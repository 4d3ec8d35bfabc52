// Godot's Terrain3D: float heights, control words and packed layers.
#include "base/memory.h"
#include "export/colours.h"
#include "export/control_map.h"
#include "export/layer_maps.h"
#include "export/scenery.h"
#include "export/tiling.h"
#include "formats/colour_map.h"

#include <math.h>
#include <string.h>

#define SCRIPT_FILE "import_knoll.gd"
#define LEAST_SPACING_M 0.25
#define MOST_SPACING_M 100.0

// The shader halves a layer's uv_scale at a control word's default scale.
#define UV_SCALE_FOR_A_METRE 2.0

// Regions reach 16 east and 16 south of the origin.
enum { LEAST_REGION = 64, USUAL_REGION = 1024, MOST_REGION = 2048, MOST_REGIONS = 16, USUAL_TILE = 4096 };

// In the alpha of a colour map: neither wetter nor drier than the layers.
enum { PLAIN_ROUGHNESS = 128 };

static const char script[] = {
#embed "scripts/import_knoll.gd"
};

static const layer_packing packings[] = {
    {"albedo_height", 4, {CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_HEIGHT}},
    {"normal_roughness", 4, {CHANNEL_NORMAL_X, CHANNEL_NORMAL_UP, CHANNEL_NORMAL_Z, CHANNEL_ROUGHNESS}},
};

// Cells are square and sides are powers of two, so vertices past the region's edge are holes.
typedef struct vertex_layout {
    point_grid grid;
    grid_size used, tile;
    int across, down;
    int region_size;
} vertex_layout;

static int power_of_two_over(double count, int least) {
    return MAX((int)exp2(ceil(log2(count))), least);
}

// Unless a spacing was asked for, the longer side runs from corner to corner in a power of two.
static double choose_spacing(const export_work *work) {
    const export_source *source = work->source;
    double longer_m = fmax(source->extent_x_m, source->extent_z_m);
    double wanted_m = fmin(SPACING_SLACK * fmin(source->spacing_x_m, source->spacing_z_m), MOST_SPACING_M);
    double vertices = fmax(exp2(ceil(log2(longer_m / wanted_m + 1))), LEAST_REGION);
    double spacing_m = work->desc->spacing_m > 0 ? work->desc->spacing_m : longer_m / (vertices - 1);
    return CLAMP(spacing_m, LEAST_SPACING_M, MOST_SPACING_M);
}

static bool lay_out(const export_work *work, vertex_layout *layout) {
    const export_source *source = work->source;
    const double rounding = 1e-6;
    double spacing_m = choose_spacing(work);
    double columns = ceil(source->extent_x_m / spacing_m - rounding) + 1;
    double rows = ceil(source->extent_z_m / spacing_m - rounding) + 1;
    if (fmax(columns, rows) > MOST_REGION * MOST_REGIONS) {
        return job_fail(work->job, KNOLL_ERROR_INPUT,
                        "%s: %.0f by %.0f vertices are over the limit of %d a side; give a smaller --region "
                        "or a wider --spacing",
                        work->desc->world, columns, rows, MOST_REGION * MOST_REGIONS);
    }
    int region_size = MAX(MIN(power_of_two_over(fmin(columns, rows), LEAST_REGION), USUAL_REGION),
                          power_of_two_over(fmax(columns, rows) / MOST_REGIONS, LEAST_REGION));
    int most = work->desc->tile_size > 0 ? power_of_two_over(work->desc->tile_size + 1, 2 * LEAST_REGION) / 2
                                         : USUAL_TILE;
    grid_size tile = {MIN(power_of_two_over(columns, LEAST_REGION), most),
                      MIN(power_of_two_over(rows, LEAST_REGION), most)};
    *layout = (vertex_layout){{source->region.west_m, source->region.north_m, spacing_m, spacing_m},
                              {(int)columns, (int)rows},
                              tile,
                              (int)ceil(columns / tile.width),
                              (int)ceil(rows / tile.height),
                              region_size};
    return true;
}

typedef struct tile_writer {
    const export_work *work;
    rect vertices;
    image heights_m, control;
    image colours; // no pixels in a world without a colour map
} tile_writer;

// Terrain3D's colour map multiplies the albedo, so it can only darken.
static void take_gains(const tile_writer *writer, const ground_patch *patch) {
    rect shown = rect_grown(patch->area, 1);
    for (int channel = 0; channel < PATCH_COLOURS; channel++) {
        uint8_t *gains = patch_part(patch, shown).gains + channel * patch->plane;
        for (int at = 0; at < (shown.height - 1) * patch->stride + shown.width; at++) {
            gains[at] = MIN(gains[at], GAIN_NEUTRAL);
        }
    }
    rect area = patch->area;
    for (int y = 0; y < area.height; y++) {
        uint8_t (*row)[4] = image_row(&writer->colours, area.y - writer->vertices.y + y);
        for (int x = 0; x < area.width; x++) {
            uint8_t *texel = row[area.x - writer->vertices.x + x];
            memcpy(texel, (uint8_t[]){255, 255, 255, PLAIN_ROUGHNESS}, sizeof *row);
            colours_apply_gains(patch, y * patch->stride + x, texel);
        }
    }
}

static bool take_patch(void *user, const ground_patch *patch) {
    const tile_writer *writer = user;
    rect area = patch->area;
    ground_patch shown = patch_part(patch, rect_grown(area, 1));
    SCOPED uint32_t *words = ALLOC(writer->work->job, uint32_t, shown.area.width *shown.area.height);
    if (!words || !control_words_choose(writer->work->job, &shown, writer->work->record->layer_ids, words)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        int row = area.y - writer->vertices.y + y;
        int column = area.x - writer->vertices.x;
        memcpy((float *)image_row(&writer->heights_m, row) + column, patch->heights_m + y * patch->stride,
               area.width * sizeof(float));
        memcpy((uint32_t *)image_row(&writer->control, row) + column, words + (y + 1) * shown.area.width + 1,
               area.width * sizeof *words);
    }
    if (patch->gains) {
        take_gains(writer, patch);
    }
    export_preview_take(writer->work->preview, patch);
    return true;
}

// The last heights repeat, so that the edge is lit as the ground beside it is.
static void pad_tile(const tile_writer *writer) {
    rect used = writer->vertices;
    for (int y = 0; y < writer->control.height; y++) {
        const float *last = image_row(&writer->heights_m, MIN(y, used.height - 1));
        for (int x = y < used.height ? used.width : 0; x < writer->control.width; x++) {
            ((float *)image_row(&writer->heights_m, y))[x] = last[MIN(x, used.width - 1)];
            ((uint32_t *)image_row(&writer->control, y))[x] = CONTROL_HOLE;
        }
    }
}

static bool write_tile(const export_work *work, const vertex_layout *layout, int index, json_t *tiles) {
    grid_size size = layout->tile;
    rect whole = {index % layout->across * size.width, index / layout->across * size.height, size.width,
                  size.height};
    ON_EXIT(image_free) image heights_m = {size.width, size.height, 1, IMAGE_F32};
    ON_EXIT(image_free) image control = heights_m;
    ON_EXIT(image_free) image colours = {size.width, size.height, 4, IMAGE_U8};
    if (!image_allocate(work->job, &heights_m) || !image_allocate(work->job, &control) ||
        (source_has_colours(work->source) && !image_allocate(work->job, &colours))) {
        return false;
    }
    tile_writer writer = {work, area_overlap(whole, (rect){0, 0, layout->used.width, layout->used.height}),
                          heights_m, control, colours};
    if (!source_walk(work->source,
                     &(ground_walk){layout->grid, writer.vertices, GROUND_SURFACE | GROUND_GAINS,
                                    CONTROL_REACH + 1, take_patch, &writer})) {
        return false;
    }
    pad_tile(&writer);
    path folder = tile_folder(layout->across, layout->down, index);
    json_array_append_new(tiles,
                          json_pack("{s:s, s:i, s:i}", "folder", folder.text, "x", whole.x, "z", whole.y));
    print(work->text, "  %sheight.exr and control.exr: %d by %d, at Import Position %d, %d\n", folder.text,
          size.width, size.height, whole.x, whole.y);
    path height_name = export_path(work, folder.text, "height.exr");
    path control_name = export_path(work, folder.text, "control.exr");
    return image_write_exr(work->job, height_name.text, &heights_m) &&
           image_write_exr(work->job, control_name.text, &control) &&
           (!colours.pixels || export_png(work, folder.text, "color.png", &colours));
}

static void describe_layers(const export_work *work) {
    const manifest *manifest = &work->source->world.manifest;
    print(work->text, "Texture assets, from layers/:\n");
    for (int layer = 0; layer < manifest->rules.layer_count; layer++) {
        double uv_scale = UV_SCALE_FOR_A_METRE / manifest->layers[layer].size_m;
        json_object_set_new(layer_description(work, layer), "uv_scale", json_real(uv_scale));
        print(work->text, "  id %d, UV Scale %.4g: %s\n", work->record->layer_ids[layer], uv_scale,
              manifest->layers[layer].name);
    }
}

// Godot would import the lists of places as translations.
static bool hide_lists(const export_work *work) {
    return staging_write(work->output, "plants/.gdignore", "\n", 1) &&
           staging_write(work->output, "props/.gdignore", "\n", 1);
}

bool export_terrain3d(const export_work *work) {
    vertex_layout layout;
    if (!lay_out(work, &layout)) {
        return false;
    }
    json_t *tiles = json_array();
    json_object_update_new(work->description,
                           json_pack("{s:f, s:i, s:i, s:i, s:o}", "vertex_spacing", layout.grid.step_x_m,
                                     "region_size", layout.region_size, "width", layout.used.width, "height",
                                     layout.used.height, "tiles", tiles));
    print(work->text,
          "Copy this folder into a Godot 4 project that has Terrain3D 1.0 or later. Open a 3D scene,\n"
          "open " SCRIPT_FILE " in the script editor, and choose File > Run.\n\n"
          "Or by hand, in Terrain3D's importer:\n"
          "  Region Size %d, Vertex Spacing %.9g, Import Scale 1, Height Offset 0\n",
          layout.region_size, layout.grid.step_x_m);
    if (source_has_colours(work->source)) {
        print(work->text, "  color.png, beside each height.exr, is its Color File\n");
    }
    bool written =
        job_stage(work->job, "terrain", walk_steps((double)layout.used.width * layout.used.height));
    for (int tile = 0; written && tile < layout.across * layout.down; tile++) {
        written = write_tile(work, &layout, tile, tiles);
    }
    describe_layers(work);
    return written && layer_maps_write(work, packings, COUNT_OF(packings)) &&
           scenery_write(work, layout.grid) && hide_lists(work) &&
           staging_write(work->output, SCRIPT_FILE, script, sizeof script);
}
