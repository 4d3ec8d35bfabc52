// Plain files for any engine or tool: a GeoTIFF, PNGs, and textures in KTX2 or DDS.
#include "export/colours.h"
#include "export/edited_masks.h"
#include "export/plane_files.h"
#include "export/scenery.h"
#include "export/splatmaps.h"
#include "formats/geotiff.h"

#include <math.h>
#include <string.h>

typedef struct image_writer {
    const export_work *work;
    rect samples, texels;
    point_grid sample_grid, texel_grid;

    geotiff heights_m;
    plane holes;
    atomic_bool has_holes;
    plane masks, occlusion; // RGBA
} image_writer;

static bool take_holes(image_writer *writer, const ground_patch *patch) {
    ON_EXIT(image_free) image part = {patch->area.width, patch->area.height, 1, IMAGE_U8};
    if (!image_allocate(writer->work->job, &part)) {
        return false;
    }
    if (patch_paint_holes(patch, patch->area, &part, 255)) {
        plane_write(&writer->holes, patch->area, part.pixels, part.width);
        writer->has_holes = true;
    }
    return true;
}

static bool take_heights(void *user, const ground_patch *patch) {
    image_writer *writer = user;
    export_preview_take(writer->work->preview, patch);
    if (source_may_have_holes(writer->work->source) && !take_holes(writer, patch)) {
        return false;
    }
    for (int y = 0; y < patch->area.height; y++) {
        for (int at = y * patch->stride; at < y * patch->stride + patch->area.width; at++) {
            patch->heights_m[at] = patch->holes[at] & HOLE_VOID ? NAN : patch->heights_m[at];
        }
    }
    return geotiff_write(&writer->heights_m, patch->area, patch->heights_m, patch->stride);
}

static bool write_heights(image_writer *writer) {
    const export_work *work = writer->work;
    const manifest *manifest = &work->source->world.manifest;
    point_grid grid = writer->sample_grid;
    rect area = writer->samples;
    georeference place = georeference_regrid(
        &manifest->place, grid.west_m / manifest->cell_x_m, grid.north_m / manifest->cell_z_m,
        grid.step_x_m / manifest->cell_x_m, grid.step_z_m / manifest->cell_z_m);
    path name = staging_path(work->output, "height.tif");
    bool written =
        job_stage(work->job, "heights", walk_steps((double)area.width * area.height)) &&
        (!source_may_have_holes(work->source) ||
         plane_create(work->job, &writer->holes, area.width, area.height, 1)) &&
        geotiff_create(work->job, &writer->heights_m, name.text, area.width, area.height, &place) &&
        source_walk(work->source,
                    &(ground_walk){grid, area, GROUND_HEIGHTS | GROUND_HOLES, 1, take_heights, writer}) &&
        (!writer->has_holes || plane_write_png(work, "holes.png", &writer->holes, 0, 1));
    plane_free(&writer->holes);
    return geotiff_close(&writer->heights_m) && written;
}

static bool take_masks(void *user, const ground_patch *patch) {
    image_writer *writer = user;
    const uint8_t *channels[2 * PACKED_MASKS] = {0};
    for (int mask = 0; mask < PATCH_MASKS; mask++) {
        channels[mask] = patch->masks + mask * patch->plane;
    }
    return plane_take_patch(writer->work->job, &writer->masks, patch, channels) &&
           plane_take_patch(writer->work->job, &writer->occlusion, patch, channels + PACKED_MASKS);
}

static bool write_mask(const export_work *work, plane *map, tile_set set) {
    path stem = path_format("%s", tile_set_names[set]);
    return planes_write_textures(work, tile_set_names[set],
                                 &(plane_textures){map, 1, &stem, tile_format(set)});
}

static bool write_masks(image_writer *writer) {
    const export_work *work = writer->work;
    rect area = writer->texels;
    grid_size cells = {writer->samples.width - 1, writer->samples.height - 1};
    bool written = job_stage(work->job, "masks", walk_steps((double)area.width * area.height)) &&
                   plane_create(work->job, &writer->masks, area.width, area.height, PACKED_MASKS) &&
                   plane_create(work->job, &writer->occlusion, area.width, area.height, PACKED_MASKS) &&
                   source_walk(work->source, &(ground_walk){writer->texel_grid, area, GROUND_MASKS, 0,
                                                            take_masks, writer}) &&
                   edited_masks_apply(work->source, cells, &writer->masks, &writer->occlusion) &&
                   write_mask(work, &writer->masks, TILES_MASKS) &&
                   write_mask(work, &writer->occlusion, TILES_OCCLUSION);
    plane_free(&writer->masks);
    plane_free(&writer->occlusion);
    return written;
}

static bool write_array(const export_work *work, const char *stem, const texture *baked) {
    ON_EXIT(texture_free) texture by_id = *baked;
    by_id.layer_count = work->record->id_count;
    by_id.data = NULL;
    if (!texture_allocate(work->job, &by_id)) {
        return false;
    }
    for (int level = 0; level < baked->level_count; level++) {
        for (int layer = 0; layer < baked->layer_count; layer++) {
            memcpy(texture_at(&by_id, level, work->record->layer_ids[layer]), texture_at(baked, level, layer),
                   texture_layer_size(baked, level));
        }
    }
    path name = export_texture_path(work, stem);
    return texture_write(work->job, name.text, &by_id);
}

static bool write_arrays(const export_work *work) {
    const baked_world *world = &work->source->world;
    const manifest *manifest = &world->manifest;
    texture arrays[MATERIAL_MAPS] = {0};
    bool written =
        job_stage(work->job, "materials", material_step_count(manifest) * manifest->rules.layer_count) &&
        world_read_arrays(work->job, world, manifest->material_side, arrays) &&
        write_array(work, "albedo_height", &arrays[ARRAY_COLOUR]) &&
        write_array(work, "normal_roughness_occlusion", &arrays[ARRAY_SURFACE]);
    texture_free(&arrays[ARRAY_COLOUR]);
    texture_free(&arrays[ARRAY_SURFACE]);
    return written;
}

static void describe(const image_writer *writer) {
    const export_work *work = writer->work;
    rect samples = writer->samples;
    rect texels = writer->texels;
    point_grid grid = writer->sample_grid;
    json_object_update_new(work->description,
                           json_pack("{s:i, s:i, s:[ff], s:[ii]}", "width", samples.width, "height",
                                     samples.height, "cell_size_m", grid.step_x_m, grid.step_z_m,
                                     "weight_texels", texels.width, texels.height));
    print(work->text,
          "Everything is north up.\n"
          "  height.tif: %d by %d heights in metres, %.9g m by %.9g m apart, from corner to corner\n"
          "  weights/ and the maps: %d by %d texels over the same ground\n",
          samples.width, samples.height, grid.step_x_m, grid.step_z_m, texels.width, texels.height);
}

bool export_images(const export_work *work) {
    const export_source *source = work->source;
    double cells_x = fmax(round(source->extent_x_m / source->spacing_x_m), 1);
    double cells_z = fmax(round(source->extent_z_m / source->spacing_z_m), 1);
    double texels_x = fmax(round(source->extent_x_m / source->texel_x_m), 1);
    double texels_z = fmax(round(source->extent_z_m / source->texel_z_m), 1);
    double longest = fmax(fmax(cells_x, cells_z), fmax(texels_x, texels_z));
    if (longest > TEXTURE_MAX_SIDE) {
        return job_fail(work->job, KNOLL_ERROR_INPUT,
                        "%s: a side of %.0f is over the limit of %d for one picture; give a smaller --region "
                        "or a wider --spacing",
                        work->desc->world, longest, TEXTURE_MAX_SIDE);
    }
    image_writer writer = {work,
                           {0, 0, (int)cells_x + 1, (int)cells_z + 1},
                           {0, 0, (int)texels_x, (int)texels_z},
                           source_corners(source, cells_x, cells_z),
                           source_centres(source, texels_x, texels_z)};
    describe(&writer);
    return write_heights(&writer) && splatmaps_write(work, writer.texel_grid, writer.texels) &&
           write_masks(&writer) && write_arrays(work) && colours_write_picture(work) &&
           scenery_write(work, writer.sample_grid);
}
