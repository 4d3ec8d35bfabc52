#include "formats/mask_image.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "formats/height_repair.h"
#include "formats/raster/grid.h"

#include <math.h>

enum { TILE_SIDE = 128 };

const char *const mask_channel_names[] = {"grey", "red", "green", "blue", "alpha", NULL};

typedef struct scaling {
    plane *mask;
    float full_scale;
} scaling;

static bool scale_tile(void *context, int index, int) {
    const scaling *work = context;
    float values[TILE_SIDE * TILE_SIDE];
    rect area = tile_area(work->mask->width, work->mask->height, TILE_SIDE, index);
    plane_read(work->mask, area, values, area.width);
    for (int i = 0; i < area.width * area.height; i++) {
        values[i] = fminf(fmaxf(values[i] / work->full_scale, 0.0f), 1.0f);
    }
    plane_write(work->mask, area, values, area.width);
    return true;
}

// Floats and text grids have no scale of their own, and programs also save percentages, bytes and 16-bit
// numbers in them.
static float choose_full_scale(job *job, const char *name, const raster_facts *facts, float highest) {
    // A GIS writes yes and no as 1 and 0. A picture that ends at 1 is only a layer that is all but absent.
    if (facts->tags.place.is_placed && highest == 1.0f) {
        return 1.0f;
    }
    float own = (float)sample_types[facts->type].full_scale[1];
    if (facts->type < SAMPLE_I32 || highest <= 2.0f) {
        return own;
    }
    float assumed = highest == 100.0f ? 100.0f : highest <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
    job_note(job, KNOLL_NOTE_INFO, "%s: its values reach %g, so a full mask is taken to be %g", name, highest,
             assumed);
    return assumed;
}

static bool normalise(job *job, const char *name, grid *grid) {
    plane *mask = &grid->values;
    value_summary stored;
    if (!heights_summarise(job, mask, NULL, &stored)) {
        return false;
    }
    float full_scale = choose_full_scale(job, name, &grid->facts, stored.highest);
    if (stored.highest > 2.0f * full_scale ||
        (stored.highest > 0.0f && stored.highest <= full_scale / UINT8_MAX)) {
        job_note(job, KNOLL_NOTE_WARNING, "%s: its values reach %g, but a full mask is %g; rescale it", name,
                 stored.highest, full_scale);
    }
    return ranks_for(job, tile_count(mask->width, mask->height, TILE_SIDE), scale_tile,
                     &(scaling){mask, full_scale});
}

bool mask_image_read(job *job, const char *name, mask_channel channel, plane *mask) {
    static const knoll_encoding encodings[] = {KNOLL_ENCODING_GREY, KNOLL_ENCODING_RED, KNOLL_ENCODING_GREEN,
                                               KNOLL_ENCODING_BLUE, KNOLL_ENCODING_ALPHA};
    grid grid;
    if (!grid_read(job, name, &(knoll_heightmap_desc){.encoding = encodings[channel]}, false, &grid) ||
        !normalise(job, name, &grid)) {
        plane_free(&grid.values);
    }
    *mask = grid.values;
    return job_ok(job);
}

// The stretch of the mask that a texel averages along one axis. It is never less than a pixel long,
// which makes the average bilinear where the mask is the coarser.
typedef struct footprint {
    double start, end;
    int first, last; // the pixels that it touches
} footprint;

static footprint footprint_of(int texel, int texels, int pixels) {
    double scale = (double)pixels / texels;
    double middle = (CLAMP(texel, 0, texels - 1) + 0.5) * scale;
    double reach = fmax(scale, 1.0) / 2.0;
    return (footprint){middle - reach, middle + reach, (int)floor(middle - reach),
                       (int)ceil(middle + reach) - 1};
}

static float pixel_share(const footprint *span, int pixel) {
    return (float)((fmin(span->end, pixel + 1) - fmax(span->start, pixel)) / (span->end - span->start));
}

bool mask_image_sample(job *job, const plane *mask, int width, int height, rect area, float *values,
                       size_t stride) {
    SCOPED footprint *columns = ALLOC(job, footprint, area.width);
    if (!columns) {
        return false;
    }
    for (int x = 0; x < area.width; x++) {
        columns[x] = footprint_of(area.x + x, width, mask->width);
    }
    int left = columns[0].first, count = columns[area.width - 1].last - left + 1;
    SCOPED float *line = ALLOC(job, float, 2 * count);
    if (!line) {
        return false;
    }
    float *blended = line + count;
    for (int y = 0; y < area.height; y++) {
        footprint rows = footprint_of(area.y + y, height, mask->height);
        for (int row = rows.first; row <= rows.last; row++) {
            plane_read(mask, (rect){left, row, count, 1}, line, count);
            float share = pixel_share(&rows, row);
            for (int i = 0; i < count; i++) {
                blended[i] = (row == rows.first ? 0.0f : blended[i]) + share * line[i];
            }
        }
        for (int x = 0; x < area.width; x++) {
            float sum = 0.0f;
            for (int column = columns[x].first; column <= columns[x].last; column++) {
                sum += pixel_share(&columns[x], column) * blended[column - left];
            }
            values[y * stride + x] = fminf(sum, 1.0f);
        }
    }
    return true;
}
