#include "bake/preview.h"

#include "bake/composer.h"
#include "bake/level_grid.h"
#include "bake/sunlight.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "formats/colour_map.h"
#include "formats/image.h"

#include <math.h>
#include <string.h>

enum { MIN_PREVIEW_SIDE = 512, MAX_PREVIEW_SIDE = 1536, SIDE = MASK_TILE_SIDE, TEXELS = SIDE * SIDE };

// From this height a material is only its mean colour, so each is enlarged until its grain shows.
#define REPEAT_TEXELS 44.0f

typedef struct worker_buffers {
    compute_buffer page, sun, lit;
} worker_buffers;

typedef struct preview {
    job *job;
    compute_device *device;
    const site *site;
    image picture;
    float *sun; // for each pixel, first its height and then the share of the sun that it sees
    mask_tiles *heights;
    composer *composer;
    light_params light;
    plane gains;             // of the colour map, if there is one
    double gains_a_pixel[2]; // across and down
    worker_buffers workers[MAX_THREADS];
} preview;

static rect area_of(const preview *preview, int index) {
    return tile_area(preview->picture.width, preview->picture.height, SIDE, index);
}

static bool fetch_heights(void *context, int index, int worker) {
    const preview *preview = context;
    rect area = area_of(preview, index);
    mask_tile tile;
    if (!mask_tiles_fetch(preview->heights, worker, area, &tile)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        float *row = preview->sun + (area.y + y) * preview->picture.width + area.x;
        for (int x = 0; x < area.width; x++) {
            row[x] = mask_tile_values(&tile, MASK_HEIGHT)[y * tile.stride + x];
        }
    }
    return true;
}

static bool read_gains(preview *preview, const baked_world *world) {
    const manifest *manifest = &world->manifest;
    double across = (double)manifest->texels.width / preview->picture.width;
    double down = (double)manifest->texels.height / preview->picture.height;
    int levels = tile_levels(manifest, TILES_COLOURS);
    int level = MAX(MIN(ilogb(across), levels - 1), 0);
    preview->gains_a_pixel[0] = ldexp(across, -level);
    preview->gains_a_pixel[1] = ldexp(down, -level);
    return levels == 0 || world_read_colour_gains(preview->job, world, level, &preview->gains);
}

static bool recolour(const preview *preview, compute_queue *queue, rect area, compute_buffer page) {
    if (!compute_download(queue, page, page.size)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            uint8_t gain[4];
            rect texel = {(int)((area.x + x + 0.5) * preview->gains_a_pixel[0]),
                          (int)((area.y + y + 0.5) * preview->gains_a_pixel[1]), 1, 1};
            plane_read(&preview->gains, texel, gain, 1);
            colour_gain_apply(gain, (uint8_t *)page.host + 4 * (y * SIDE + x));
        }
    }
    compute_upload(queue, page, page.size);
    return true;
}

static bool light_tile(void *context, int index, int worker) {
    preview *preview = context;
    worker_buffers *own = &preview->workers[worker];
    if (!own->page.host) {
        own->page = compute_alloc(preview->device, sizeof(uint32_t) * MATERIAL_MAPS * TEXELS);
        own->sun = compute_alloc(preview->device, sizeof(float) * TEXELS);
        own->lit = compute_alloc(preview->device, sizeof(uint32_t) * TEXELS);
    }
    rect area = area_of(preview, index);
    mask_tile masks;
    if (!job_ok(preview->job) ||
        !composer_fill(preview->composer, worker, area, (page_target){own->page, 0, SIDE, TEXELS}, &masks)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        memcpy((float *)own->sun.host + y * SIDE,
               preview->sun + (area.y + y) * preview->picture.width + area.x, area.width * sizeof(float));
    }
    compute_queue *queue = compute_queue_of(preview->device, worker);
    if (preview->gains.width > 0 && !recolour(preview, queue, area, own->page)) {
        return false;
    }
    compute_upload(queue, own->sun, own->sun.size);
    light_params params = preview->light;
    params.mask_stride = masks.stride;
    params.mask_plane = masks.plane;
    compute_launch(
        queue,
        &(kernel_launch){
            &kernel_light, &params, area.width, area.height, {masks.buffer, own->page, own->sun, own->lit}});
    if (!compute_download(queue, own->lit, own->lit.size)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        uint8_t *row = (uint8_t *)image_row(&preview->picture, area.y + y) + area.x * 3;
        for (int x = 0; x < area.width; x++) {
            memcpy(row + x * 3, (const uint32_t *)own->lit.host + y * SIDE + x, 3);
        }
    }
    return true;
}

// Holes are left dark.
static bool cut_holes(void *context, int y, int) {
    enum { HOLE_GREY = 24 };
    const preview *preview = context;
    rect window = preview->site->window;
    SCOPED float *heights_m = ALLOC(preview->job, float, window.width);
    if (!heights_m) {
        return false;
    }
    int row = (int)((y + 0.5) * (window.height - 1) / preview->picture.height + 0.5);
    plane_read(&preview->site->source.field.metres, (rect){window.x, window.y + row, window.width, 1},
               heights_m, 0);
    for (int x = 0; x < preview->picture.width; x++) {
        if (isnan(heights_m[(int)((x + 0.5) * (window.width - 1) / preview->picture.width + 0.5)])) {
            memset((uint8_t *)image_row(&preview->picture, y) + x * 3, HOLE_GREY, 3);
        }
    }
    return true;
}

static bool draw(preview *preview, const baked_world *world, double pixel_m) {
    job *job = preview->job;
    grid_size size = {preview->picture.width, preview->picture.height};
    int tiles = tile_count(size.width, size.height, SIDE);
    mask_tiles_desc heights = {&preview->site->survey, level_grid(preview->site, size, 0),
                               MASK_BIT(MASK_HEIGHT), SIDE};
    if (!job_stage(job, "preview", 2 * tiles) ||
        !(preview->heights = mask_tiles_create(job, preview->device, &heights)) ||
        !ranks_for(job, tiles, fetch_heights, preview) ||
        !ranks_combine(job, REDUCE_OR, preview->sun, sizeof(float) * size.width * size.height)) {
        return false;
    }

    composer_desc desc = {preview->site,
                          world,
                          size,
                          .side = SIDE,
                          .also_wanted = LIGHT_MASKS,
                          .least_repeat_texels = REPEAT_TEXELS};
    ON_EXIT(composer_free)
    composer *composer = preview->composer = composer_create(job, preview->device, &desc);
    return composer && sunlight_cast(job, (sun_map){preview->sun, size, pixel_m}, &preview->light) &&
           ranks_for(job, tiles, light_tile, preview) &&
           ranks_combine(job, REDUCE_OR, preview->picture.pixels,
                         image_row_size(&preview->picture) * size.height);
}

bool preview_write(job *job, compute_device *device, const site *site, const baked_world *world,
                   staging *beside) {
    const manifest *manifest = &world->manifest;
    int side =
        CLAMP(MAX(manifest->texels.width, manifest->texels.height), MIN_PREVIEW_SIDE, MAX_PREVIEW_SIDE);
    double pixel_m = fmax(site->extent_x_m, site->extent_z_m) / side;
    ON_EXIT(image_free)
    image picture = {MAX((int)round(site->extent_x_m / pixel_m), 1),
                     MAX((int)round(site->extent_z_m / pixel_m), 1), 3, IMAGE_U8};
    SCOPED float *sun = ALLOC(job, float, picture.width *picture.height);
    if (!sun || !image_allocate(job, &picture)) {
        return false;
    }
    preview preview = {job, device, site, picture, sun, .light = sunlight_over(manifest, SIDE)};
    bool is_drawn = read_gains(&preview, world) && draw(&preview, world, pixel_m);
    plane_free(&preview.gains);
    ON_LEADER(job) {
        if (is_drawn && (!site->has_holes || parallel_for(job, picture.height, cut_holes, &preview))) {
            image_write_png(job, staging_path(beside, PREVIEW_FILE).text, &picture);
        }
    }
    return ranks_meet(job);
}
