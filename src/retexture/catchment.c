#include "retexture/catchment.h"

#include "base/memory.h"
#include "terrain/flow.h"

#include <math.h>

enum { WINDOW_SIDE = 3 * CATCHMENT_CELLS, WINDOW_POINTS = WINDOW_SIDE * WINDOW_SIDE };

typedef struct window {
    int32_t base_mm[WINDOW_POINTS], deltas_mm[WINDOW_POINTS];
    float heights_m[WINDOW_POINTS], inflow_m2[WINDOW_POINTS], area_m2[WINDOW_POINTS];
} window;

node_grid catchment_held(const catchment *catchment) {
    return (node_grid){catchment->level,
                       {catchment->x * CATCHMENT_CELLS - CATCHMENT_OVERLAP,
                        catchment->y * CATCHMENT_CELLS - CATCHMENT_OVERLAP, CATCHMENT_POINTS,
                        CATCHMENT_POINTS}};
}

node_grid catchment_window(const catchment *catchment) {
    return (node_grid){catchment->level,
                       area_of_squares((rect){catchment->x - 1, catchment->y - 1, 3, 3}, CATCHMENT_CELLS)};
}

// How many of the window's cells are as wide as one of the heightmap's.
static float cells_abreast(const ground_source *source, int level) {
    const manifest *manifest = source->manifest;
    return (float)(sqrt(manifest->cell_x_m * manifest->cell_z_m) / node_spacing_m(source, level));
}

static bool read_inflow(job *job, const ground_source *source, node_grid grid, float *inflow_m2) {
    rect all = grid.points;
    const rect sides[] = {{0, 0, all.width, 1},
                          {0, all.height - 1, all.width, 1},
                          {0, 0, 1, all.height},
                          {all.width - 1, 0, 1, all.height}};
    for (const rect *side = sides; side < sides + COUNT_OF(sides); side++) {
        texel_channels masks[WINDOW_SIDE];
        node_grid line = {grid.level, {all.x + side->x, all.y + side->y, side->width, side->height}};
        if (!source_texels(job, source, TILES_MASKS, 0, node_places(source, line), masks)) {
            return false;
        }
        for (int i = 0; i < side->width * side->height; i++) {
            float width = baked_stream_width(source->manifest, masks[i]);
            inflow_m2[(side->y + i / side->width) * all.width + side->x + i % side->width] =
                width * width / cells_abreast(source, grid.level);
        }
    }
    return true;
}

// A tent filter takes the stairs out of a stream that is one cell wide.
static void keep_widths(catchment *catchment, rect drained, const float *widths) {
    rect held = catchment_held(catchment).points;
    for (int y = 0; y < CATCHMENT_POINTS; y++) {
        for (int x = 0; x < CATCHMENT_POINTS; x++) {
            float sum = 0;
            for (int down = -1; down <= 1; down++) {
                int row = CLAMP(held.y + y + down - drained.y, 0, drained.height - 1);
                for (int across = -1; across <= 1; across++) {
                    int column = CLAMP(held.x + x + across - drained.x, 0, drained.width - 1);
                    sum +=
                        widths[row * drained.width + column] * (down ? 1.0f : 2.0f) * (across ? 1.0f : 2.0f);
                }
            }
            catchment->stream_widths[y][x] = sum / 16;
        }
    }
}

bool catchment_drain(job *job, const ground_source *source, catchment *catchment) {
    node_grid grid = catchment_window(catchment);
    rect world = area_in_squares(source->land->grid.nodes, 1 << grid.level);
    rect drained = grid.points = area_overlap(grid.points, world);
    SCOPED window *window = ALLOC(job, struct window, 1);
    if (!window || !source_base_heights(source, grid, window->base_mm) ||
        !read_inflow(job, source, grid, window->inflow_m2)) {
        return false;
    }
    source_deltas(source, grid, window->deltas_mm);
    int count = drained.width * drained.height;
    for (int i = 0; i < count; i++) {
        window->heights_m[i] = (float)(window->base_mm[i] + window->deltas_mm[i]) * 1e-3f;
    }

    const knoll_mask_settings *settings = &source->manifest->masks;
    flow_desc desc = {FLOW_MFD, settings->has_sea ? (float)settings->sea_level_m : -INFINITY};
    double cell_m = node_spacing_m(source, grid.level);
    flow_window flow = {drained.x, drained.y, drained.width,     drained.height,
                        cell_m,    cell_m,    window->heights_m, window->inflow_m2};
    if (!flow_compute_window(job, &flow, &desc, window->area_m2)) {
        return false;
    }
    float abreast = cells_abreast(source, grid.level);
    float *widths = window->area_m2;
    for (int i = 0; i < count; i++) {
        widths[i] = sqrtf(window->area_m2[i] * abreast);
    }
    keep_widths(catchment, drained, widths);
    return true;
}

// From 0 at the ends of what is held to 1 past the overlaps, so that neighbours' shares total 1.
static float share_at(float point) {
    return CLAMP(MIN(point, CATCHMENT_POINTS - 1 - point) / (2 * CATCHMENT_OVERLAP), 0.0f, 1.0f);
}

static float between(const float *row, float point) {
    int west = (int)point;
    return row[west] + (row[west + 1] - row[west]) * (point - (float)west);
}

void catchment_add(const catchment *catchment, node_grid grid, float *stream_widths, float *shares) {
    rect held = catchment_held(catchment).points;
    int finer = 1 << (catchment->level - grid.level);
    for (int row = 0, i = 0; row < grid.points.height; row++) {
        float y = (float)(grid.points.y + row - held.y * finer) / (float)finer;
        for (int column = 0; column < grid.points.width; column++, i++) {
            float x = (float)(grid.points.x + column - held.x * finer) / (float)finer;
            float share = share_at(x) * share_at(y);
            if (share > 0) {
                float north = between(catchment->stream_widths[(int)y], x);
                float south = between(catchment->stream_widths[(int)y + 1], x);
                stream_widths[i] += share * (north + (south - north) * (y - floorf(y)));
                shares[i] += share;
            }
        }
    }
}
