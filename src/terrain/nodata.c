// Stretches a membrane over nodata, from coarse to fine: each level starts from the filled level of
// half its size, and a few Jacobi steps then tie it to the data.
#include "base/memory.h"
#include "base/ranks.h"
#include "terrain/sea.h"

#include <math.h>

// A step reaches one cell, so an apron as wide as their number hides the tiles.
enum { SIDE = 256, STEPS = 16, PADDED = SIDE + 2 * STEPS, COARSE = PADDED / 2 + 2 };

typedef struct level {
    job *job;
    const plane *holed;
    float east_weight; // of the two neighbours in a row, against those in a column
    plane coarse, filled;
    atomic_bool coarse_has_holes;
} level;

typedef struct tile_buffers {
    float known[PADDED][PADDED];
    float guesses[2][PADDED][PADDED];
    float coarse[COARSE][COARSE];
} tile_buffers;

static bool halve_tile(void *context, int index, int) {
    level *level = context;
    rect area = tile_area(level->coarse.width, level->coarse.height, SIDE / 2, index);
    SCOPED float *fine = ALLOC(level->job, float, (size_t)SIDE *SIDE);
    if (!fine) {
        return false;
    }
    plane_read(level->holed, (rect){2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height}, fine, SIDE);
    bool holes = false;
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            float sum = 0.0f;
            int count = 0;
            for (int corner = 0; corner < 4; corner++) {
                float height = fine[(2 * y + corner / 2) * SIDE + 2 * x + corner % 2];
                sum += isnan(height) ? 0.0f : height;
                count += !isnan(height);
            }
            fine[y * SIDE + x] = count > 0 ? sum / (float)count : NAN;
            holes |= count == 0;
        }
    }
    if (holes) {
        atomic_store(&level->coarse_has_holes, true);
    }
    plane_write(&level->coarse, area, fine, SIDE);
    return true;
}

static bool has_holes(const tile_buffers *tile, rect area) {
    bool holes = false;
    for (int y = STEPS; y < STEPS + area.height; y++) {
        for (int x = STEPS; x < STEPS + area.width; x++) {
            holes |= isnan(tile->known[y][x]);
        }
    }
    return holes;
}

// Bilinear: a cell lies a quarter of the way from its coarse cell to the next.
static void guess_from_coarse(tile_buffers *tile, rect padded) {
    for (int y = 0; y < padded.height; y++) {
        const float *near = tile->coarse[y / 2 + 1];
        const float *far = tile->coarse[y / 2 + y % 2 * 2];
        for (int x = 0; x < padded.width; x++) {
            int own = x / 2 + 1;
            int next = x / 2 + x % 2 * 2;
            float guess = (9.0f * near[own] + 3.0f * (near[next] + far[own]) + far[next]) / 16.0f;
            tile->guesses[0][y][x] = isnan(tile->known[y][x]) ? guess : tile->known[y][x];
        }
    }
}

// The cell keeps a fifth of its own value, without which a chequered error would never fade.
static void relax(tile_buffers *tile, rect padded, int step, float east_weight) {
    const float (*from)[PADDED] = tile->guesses[step % 2];
    float (*to)[PADDED] = tile->guesses[(step + 1) % 2];
    float along_row = 0.4f * east_weight;
    float along_column = 0.4f - along_row;
    for (int y = step + 1; y < padded.height - step - 1; y++) {
        for (int x = step + 1; x < padded.width - step - 1; x++) {
            float own = from[y][x];
            float pulled = own + along_row * (from[y][x - 1] - own + (from[y][x + 1] - own)) +
                           along_column * (from[y - 1][x] - own + (from[y + 1][x] - own));
            to[y][x] = isnan(tile->known[y][x]) ? pulled : own;
        }
    }
}

static bool fill_tile(void *context, int index, int) {
    level *level = context;
    rect area = tile_area(level->holed->width, level->holed->height, SIDE, index);
    rect padded = rect_grown(area, STEPS);
    SCOPED tile_buffers *tile = ALLOC(level->job, tile_buffers, 1);
    if (!tile) {
        return false;
    }
    plane_read(level->holed, padded, tile->known, PADDED);
    const float *result = &tile->known[STEPS][STEPS];
    if (has_holes(tile, area)) {
        plane_read(&level->coarse, (rect){padded.x / 2 - 1, padded.y / 2 - 1, COARSE, COARSE}, tile->coarse,
                   COARSE);
        guess_from_coarse(tile, padded);
        for (int step = 0; step < STEPS; step++) {
            relax(tile, padded, step, level->east_weight);
        }
        result = &tile->guesses[STEPS % 2][STEPS][STEPS];
    }
    plane_write(&level->filled, area, result, PADDED);
    return true;
}

static bool fill_level(job *job, plane *heights, float east_weight) {
    int width = heights->width;
    int height = heights->height;
    if (width == 1 && height == 1) {
        return job_fail(job, KNOLL_ERROR_INPUT, "the heightmap has no data to fill its nodata from");
    }
    level level = {job, heights, east_weight};
    int tiles = tile_count(width, height, SIDE);
    bool done = plane_create(job, &level.coarse, DIVIDE_UP(width, 2), DIVIDE_UP(height, 2), sizeof(float)) &&
                ranks_for(job, tiles, halve_tile, &level) &&
                (!ranks_most(job, level.coarse_has_holes) || fill_level(job, &level.coarse, east_weight)) &&
                plane_create(job, &level.filled, width, height, sizeof(float)) &&
                ranks_for(job, tiles, fill_tile, &level);
    plane_free(&level.coarse);
    plane_free(done ? heights : &level.filled);
    if (done) {
        *heights = level.filled;
    }
    return done;
}

bool nodata_fill(job *job, heightfield *ground) {
    double x_m2 = ground->cell_x_m * ground->cell_x_m;
    double z_m2 = ground->cell_z_m * ground->cell_z_m;
    // Two passes a level, over levels that come to four thirds of the first.
    uint64_t steps = (uint64_t)tile_count(ground->metres.width, ground->metres.height, SIDE) * 8 / 3;
    return job_stage(job, "fill nodata", steps) &&
           fill_level(job, &ground->metres, (float)(z_m2 / (x_m2 + z_m2)));
}
