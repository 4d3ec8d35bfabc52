// Mip chains, and the alpha that keeps cut-outs from thinning along them.
#include "base/parallel.h"
#include "formats/texture.h"
#include "kernels/mip.h"

enum { BAND_ROWS = 32, ALPHAS = 256 };

typedef struct mip_work {
    texture *texture;
    int level, band_count;
    int cutoff; // the lowest alpha that is drawn
} mip_work;

static bool shrink_band(void *context, int index, int) {
    const mip_work *work = context;
    const texture *texture = work->texture;
    int level = work->level, layer = index / work->band_count;
    mip_params params = {
        .from_width = texture_level_side(texture->width, level - 1),
        .from_height = texture_level_side(texture->height, level - 1),
        .width = texture_level_side(texture->width, level),
        .height = texture_level_side(texture->height, level),
        .first_y = index % work->band_count * BAND_ROWS,
        .is_colour = texture->content == KNOLL_CONTENT_COLOUR,
        .is_normal = texture->content == KNOLL_CONTENT_NORMALS,
    };
    compute_buffer from = {.host = texture_at(texture, level - 1, layer) +
                                   blocks_size(texture->format, params.from_width, 2 * params.first_y)};
    compute_buffer to = {.host = texture_at(texture, level, layer) +
                                 blocks_size(texture->format, params.width, params.first_y)};
    int rows = MIN(BAND_ROWS, params.height - params.first_y);
    compute_launch(NULL, &(kernel_launch){&kernel_mip, &params, params.width, rows, {from, to}});
    return true;
}

// For each alpha, the share of texels that reach it.
static void measure_coverage(const uint8_t *rgba, size_t size, double *coverage) {
    size_t counts[ALPHAS] = {0}, reaching = 0;
    for (size_t i = 3; i < size; i += 4) {
        counts[rgba[i]]++;
    }
    for (int alpha = ALPHAS - 1; alpha >= 0; alpha--) {
        reaching += counts[alpha];
        coverage[alpha] = (double)reaching * 4 / (double)size;
    }
}

// The alpha whose coverage is nearest to `wanted`; among equals, the nearest to the cutoff.
static int matching_alpha(const double *coverage, double wanted, int cutoff) {
    int best = cutoff;
    for (int distance = 1; distance < ALPHAS; distance++) {
        for (int alpha = cutoff - distance; alpha <= cutoff + distance; alpha += 2 * distance) {
            if (alpha > 0 && alpha < ALPHAS &&
                __builtin_fabs(coverage[alpha] - wanted) < __builtin_fabs(coverage[best] - wanted)) {
                best = alpha;
            }
        }
    }
    return best;
}

// Stretches each level's alpha so that the matching one lands on the cutoff, and 0 and 255 stay.
static bool keep_coverage(void *context, int layer, int) {
    const mip_work *work = context;
    const texture *texture = work->texture;
    int cutoff = work->cutoff;
    double coverage[ALPHAS];
    measure_coverage(texture_at(texture, 0, layer), texture_layer_size(texture, 0), coverage);
    double wanted = coverage[cutoff];
    for (int level = 1; level < texture->level_count; level++) {
        uint8_t *rgba = texture_at(texture, level, layer);
        size_t size = texture_layer_size(texture, level);
        measure_coverage(rgba, size, coverage);
        int match = matching_alpha(coverage, wanted, cutoff);
        uint8_t stretched[ALPHAS];
        for (int alpha = 0; alpha < ALPHAS; alpha++) {
            stretched[alpha] = alpha < match ? alpha * cutoff / match
                                             : 255 - (255 - alpha) * (255 - cutoff) / MAX(255 - match, 1);
        }
        for (size_t i = 3; i < size; i += 4) {
            rgba[i] = stretched[rgba[i]];
        }
    }
    return true;
}

bool texture_fill_mips(job *job, texture *texture, float alpha_cutoff) {
    mip_work work = {texture, .cutoff = CLAMP((int)(alpha_cutoff * 255.0f + 0.999f), 1, 255)};
    for (work.level = 1; work.level < texture->level_count; work.level++) {
        work.band_count = DIVIDE_UP(texture_level_side(texture->height, work.level), BAND_ROWS);
        if (!parallel_for(job, work.band_count * texture->layer_count, shrink_band, &work)) {
            return false;
        }
    }
    return alpha_cutoff <= 0.0f || parallel_for(job, texture->layer_count, keep_coverage, &work);
}
