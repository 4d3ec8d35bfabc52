#include "export/preview.h"

#include "bake/sunlight.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "export/painter.h"
#include "formats/colour_map.h"

#include <math.h>
#include <string.h>

enum { LEAST_SIDE = 256, MOST_SIDE = 1536 };

#define HOLE_COLOUR 0x181818u

bool export_preview_begin(const export_source *source, export_preview *preview) {
    double longer_m = fmax(source->extent_x_m, source->extent_z_m);
    double pixel_m = CLAMP(source->spacing_x_m / 2, longer_m / MOST_SIDE, longer_m / LEAST_SIDE);
    rect area = {0, 0, MAX((int)round(source->extent_x_m / pixel_m), 1),
                 MAX((int)round(source->extent_z_m / pixel_m), 1)};
    preview->source = source;
    if (!patch_create(source->job, source_centres(source, area.width, area.height), rect_grown(area, 1),
                      GROUND_SURFACE | (source_has_colours(source) ? GROUND_GAINS : 0),
                      source_layer_count(source), &preview->padded)) {
        return false;
    }
    if (preview->padded.gains) {
        memset(preview->padded.gains, GAIN_NEUTRAL, (size_t)PATCH_COLOURS * preview->padded.plane);
    }
    preview->pixels = patch_part(&preview->padded, area);
    return true;
}

void export_preview_free(export_preview *preview) {
    patch_free(&preview->padded);
}

// The pixels whose centres lie at or after one point of a patch's grid.
static int first_pixel(double point_m, double origin_m, double pixel_m, int count) {
    return (int)CLAMP(ceil((point_m - origin_m) / pixel_m), 0.0, (double)count);
}

static void take_pixel(const ground_patch *pixels, int pixel, const ground_patch *patch, double column,
                       double row) {
    int x = CLAMP((int)floor(column), -1, patch->area.width - 1);
    int y = CLAMP((int)floor(row), -1, patch->area.height - 1);
    int stride = patch->stride;
    int at = y * stride + x;
    float east = (float)(column - x);
    float south = (float)(row - y);
    if (patch->heights_m) {
        pixels->heights_m[pixel] = BILINEAR(patch->heights_m + at, stride, east, south);
    }
    if (patch->holes) {
        pixels->holes[pixel] = BILINEAR(patch->holes + at, stride, east, south) >= 0.5f;
    }
    for (int channel = 0; patch->gains && channel < PATCH_COLOURS; channel++) {
        const uint8_t *gain = patch->gains + channel * patch->plane + at;
        pixels->gains[channel * pixels->plane + pixel] =
            (uint8_t)(BILINEAR(gain, stride, east, south) + 0.5f);
    }
    for (int layer = 0; patch->weights && layer < patch->layer_count; layer++) {
        const uint8_t *weight = patch->weights + layer * patch->plane + at;
        pixels->weights[layer * pixels->plane + pixel] =
            (uint8_t)(BILINEAR(weight, stride, east, south) + 0.5f);
    }
}

// Each point answers for the pixels within half a step of it.
void export_preview_take(export_preview *preview, const ground_patch *patch) {
    const ground_patch *pixels = &preview->pixels;
    point_grid own = pixels->grid;
    point_grid grid = patch->grid;
    rect area = patch->area;
    int west = first_pixel(grid_x_m(grid, area.x - 0.5), own.west_m, own.step_x_m, pixels->area.width);
    int east =
        first_pixel(grid_x_m(grid, area.x + area.width - 0.5), own.west_m, own.step_x_m, pixels->area.width);
    int north = first_pixel(grid_z_m(grid, area.y - 0.5), own.north_m, own.step_z_m, pixels->area.height);
    int south = first_pixel(grid_z_m(grid, area.y + area.height - 0.5), own.north_m, own.step_z_m,
                            pixels->area.height);
    for (int y = north; y < south; y++) {
        double row = (grid_z_m(own, y) - grid.north_m) / grid.step_z_m - area.y;
        for (int x = west; x < east; x++) {
            take_pixel(pixels, y * pixels->stride + x, patch,
                       (grid_x_m(own, x) - grid.west_m) / grid.step_x_m - area.x, row);
        }
    }
}

typedef struct lighter {
    job *job;
    const ground_patch *pixels;
    palette palette;
    light_params light;
    float *sun;
    image picture;
} lighter;

static bool light_patch(void *context, int index, int) {
    const lighter *lighter = context;
    rect area = tile_area(lighter->picture.width, lighter->picture.height, PATCH_SIDE, index);
    ground_patch patch = patch_part(lighter->pixels, area);
    SCOPED painted_patch *painted = paint_patch(lighter->job, &lighter->palette, &patch);
    SCOPED float *sun = ALLOC(lighter->job, float, PATCH_POINTS);
    SCOPED uint32_t *lit = ALLOC(lighter->job, uint32_t, PATCH_POINTS);
    if (!painted || !sun || !lit) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        memcpy(sun + y * PATCH_SIDE, lighter->sun + (area.y + y) * lighter->picture.width + area.x,
               area.width * sizeof *sun);
    }
    compute_launch(NULL, &(kernel_launch){&kernel_light,
                                          &lighter->light,
                                          area.width,
                                          area.height,
                                          {{painted->masks}, {painted->maps}, {sun}, {lit}}});
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            lit[y * PATCH_SIDE + x] =
                patch.holes[y * patch.stride + x] ? HOLE_COLOUR : lit[y * PATCH_SIDE + x];
        }
    }
    put_texels(lit, area, &lighter->picture);
    return true;
}

static void extend_heights(const ground_patch *pixels) {
    rect area = pixels->area;
    for (int y = 0; y < area.height; y++) {
        float *row = pixels->heights_m + y * pixels->stride;
        row[-1] = row[0];
        row[area.width] = row[area.width - 1];
    }
    float *last = pixels->heights_m + (area.height - 1) * pixels->stride;
    memcpy(pixels->heights_m - pixels->stride, pixels->heights_m, area.width * sizeof *last);
    memcpy(last + pixels->stride, last, area.width * sizeof *last);
}

bool export_preview_write(export_preview *preview, staging *output) {
    job *job = preview->source->job;
    const baked_world *world = &preview->source->world;
    const ground_patch *pixels = &preview->pixels;
    grid_size size = {pixels->area.width, pixels->area.height};
    int patches = tile_count(size.width, size.height, PATCH_SIDE);
    SCOPED float *sun = ALLOC(job, float, size.width *size.height);
    ON_EXIT(image_free) image picture = {size.width, size.height, 3, IMAGE_U8};
    if (!sun || !image_allocate(job, &picture) || !job_stage(job, "preview", patches)) {
        return false;
    }
    extend_heights(pixels);
    for (int y = 0; y < size.height; y++) {
        memcpy(sun + y * size.width, pixels->heights_m + y * pixels->stride, size.width * sizeof *sun);
    }
    lighter lighter = {job, pixels, .light = sunlight_over(&world->manifest, PATCH_SIDE), sun, picture};
    lighter.light.mask_stride = PATCH_SIDE;
    lighter.light.mask_plane = PATCH_POINTS;
    path name = staging_path(output, PREVIEW_FILE);
    bool written = palette_load(job, world, pixels->grid.step_x_m, 0, &lighter.palette) &&
                   sunlight_cast(job, (sun_map){sun, size, pixels->grid.step_x_m}, &lighter.light) &&
                   parallel_for(job, patches, light_patch, &lighter) &&
                   image_write_png(job, name.text, &picture);
    palette_free(&lighter.palette);
    return written;
}
