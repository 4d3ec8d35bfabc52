#include "bake/site.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <math.h>

enum { TILE_SIDE = 128, MIN_DEFAULT_TEXELS = 1024, MAX_FINER_TEXELS = 4096 };

// Copies `area` of one plane to the start of another, which may be the same, and scales it.
typedef struct height_copy {
    const plane *from;
    plane *to;
    rect area;
    double scale, offset_m;
} height_copy;

static bool copy_tile(void *context, int index, int) {
    const height_copy *copy = context;
    float metres[TILE_SIDE * TILE_SIDE];
    rect tile = tile_area(copy->area.width, copy->area.height, TILE_SIDE, index);
    rect source = {copy->area.x + tile.x, copy->area.y + tile.y, tile.width, tile.height};
    plane_read(copy->from, source, metres, (size_t)tile.width);
    for (int i = 0; i < tile.width * tile.height; i++) {
        metres[i] = (float)(metres[i] * copy->scale + copy->offset_m);
    }
    plane_write(copy->to, tile, metres, (size_t)tile.width);
    return true;
}

static bool copy_heights(job *job, height_copy copy) {
    int count = tile_count(copy.area.width, copy.area.height, TILE_SIDE);
    return job_stage(job, "read", (uint64_t)count) && ranks_for(job, count, copy_tile, &copy);
}

static bool scale_heights(job *job, const recipe *recipe, heightmap *map) {
    if (recipe->height_scale == 1.0 && recipe->height_offset_m == 0.0) {
        return true;
    }
    map->lowest_m = (float)(map->lowest_m * recipe->height_scale + recipe->height_offset_m);
    map->highest_m = (float)(map->highest_m * recipe->height_scale + recipe->height_offset_m);
    map->step_m *= recipe->height_scale;
    if (map->lowest_m < -HEIGHTMAP_MAX_HEIGHT_M || map->highest_m > HEIGHTMAP_MAX_HEIGHT_M) {
        return job_fail(job, KNOLL_ERROR_INPUT,
                        "%s: scale and offset_m take heights past the limit of %.0f m", recipe->file.text,
                        HEIGHTMAP_MAX_HEIGHT_M);
    }
    plane *metres = &map->field.metres;
    rect whole = {0, 0, metres->width, metres->height};
    return copy_heights(job,
                        (height_copy){metres, metres, whole, recipe->height_scale, recipe->height_offset_m});
}

// The samples nearest to the window's edges. One that is up to a cell too large is taken as whole.
static bool find_window(job *job, const recipe *recipe, const heightfield *field, rect *window) {
    const int samples[2] = {field->metres.width, field->metres.height};
    const double cell_m[2] = {field->cell_x_m, field->cell_z_m};
    int first[2] = {0, 0};
    int last[2] = {samples[0] - 1, samples[1] - 1};
    for (int axis = 0; axis < 2 && recipe->window.size_m[0] > 0.0; axis++) {
        double centre_m = recipe->window.centre_m[axis];
        double centre = isnan(centre_m) ? last[axis] / 2.0 : centre_m / cell_m[axis];
        double cells = fmax(1.0, round(recipe->window.size_m[axis] / cell_m[axis]));
        double start = round(centre - cells / 2.0);
        if (start < -1.0 || start + cells > samples[axis]) {
            return job_fail(
                job, KNOLL_ERROR_INPUT,
                "%s:%d: the window leaves the heightmap, which is %.0f by %.0f m; move or shrink it",
                recipe->file.text, recipe->window.line, (samples[0] - 1) * cell_m[0],
                (samples[1] - 1) * cell_m[1]);
        }
        first[axis] = (int)CLAMP(start, 0.0, samples[axis] - 2.0);
        last[axis] = (int)CLAMP(start + cells, 1.0, samples[axis] - 1.0);
    }
    *window = (rect){first[0], first[1], last[0] - first[0] + 1, last[1] - first[1] + 1};
    return true;
}

static bool is_cut(const site *site) {
    const plane *whole = &site->source.field.metres;
    return site->window.width != whole->width || site->window.height != whole->height;
}

static bool cut_ground(job *job, site *site) {
    site->ground = site->survey.ground;
    if (!is_cut(site)) {
        return true;
    }
    site->ground.metres = (plane){0};
    return plane_create(job, &site->ground.metres, site->window.width, site->window.height, sizeof(float)) &&
           copy_heights(
               job, (height_copy){&site->survey.ground.metres, &site->ground.metres, site->window, 1.0, 0.0});
}

// Two texels a cell give noise room to break up edges, until that would make the bake slow.
static int default_resolution(int cells) {
    int texels = MIN_DEFAULT_TEXELS;
    while (texels < 2 * cells && texels < MAX_FINER_TEXELS) {
        texels *= 2;
    }
    return MAX(texels, ROUND_UP(cells, TILE_SIDE));
}

static void count_texels(const recipe *recipe, site *site) {
    const heightfield *ground = &site->source.field;
    site->extent_x_m = (site->window.width - 1) * ground->cell_x_m;
    site->extent_z_m = (site->window.height - 1) * ground->cell_z_m;
    int cells = MAX(site->window.width, site->window.height) - 1;
    int resolution = recipe->resolution ? recipe->resolution : default_resolution(cells);
    double texel_m = fmax(site->extent_x_m, site->extent_z_m) / resolution;
    site->texels_x = MAX(1, (int)round(site->extent_x_m / texel_m));
    site->texels_z = MAX(1, (int)round(site->extent_z_m / texel_m));
}

static void lay_grid(site *site) {
    const heightfield *ground = &site->ground;
    site->grid = mask_grid_of_texels(ground, site->texels_x, site->texels_z);
    site->grid.origin_x_m += site->window.x * ground->cell_x_m;
    site->grid.origin_z_m += site->window.y * ground->cell_z_m;
}

bool site_read(job *job, const recipe *recipe, site *site) {
    heightmap *source = &site->source;
    if (!heightmap_read(job, recipe->heightmap.text, &recipe->reading, source) ||
        !find_window(job, recipe, &source->field, &site->window) || !scale_heights(job, recipe, source)) {
        return false;
    }
    count_texels(recipe, site);
    return true;
}

bool site_survey(job *job, const recipe *recipe, site *site) {
    const heightmap *source = &site->source;
    survey_desc wanted = {.field = &source->field,
                          .has_nodata = source->nodata_count > 0,
                          .settings = mask_settings_fit(recipe->masks, &source->field),
                          .wanted = ALL_MASKS};
    if (!survey_make(job, &wanted, &site->survey) || !cut_ground(job, site)) {
        return false;
    }
    site->has_holes = wanted.has_nodata && wanted.settings.voids == KNOLL_VOIDS_HOLES;
    site->place = georeference_regrid(&source->place, site->window.x, site->window.y, 1.0, 1.0);
    lay_grid(site);
    return survey_fit_spacing(job, &site->survey, site->grid.spacing_x_m, site->grid.spacing_z_m);
}

void site_free(site *site) {
    if (is_cut(site)) {
        plane_free(&site->ground.metres);
    }
    survey_free(&site->survey);
    heightmap_free(&site->source);
}
