#include "terrain/flow/drainage.h"

#include "kernels/run/compute.h"

#include <math.h>

// A tile's buffers fit in a core's cache at the usual side. Larger maps take larger tiles, so that
// what is kept about their borders stays small.
enum { USUAL_SIDE = 256, GREATEST_SIDE = 2048, MOST_TILES = 16384 };

static int side_for(int width, int height) {
    int side = USUAL_SIDE;
    while (side < GREATEST_SIDE && tile_count(width, height, side) > MOST_TILES) {
        side *= 2;
    }
    return MIN(side, MAX(width, height));
}

drainage drainage_of(job *job, const heightfield *ground, const flow_desc *desc) {
    drainage map = {.job = job,
                    .ground = &ground->metres,
                    .width = ground->metres.width,
                    .height = ground->metres.height,
                    .cell_m2 = ground->cell_x_m * ground->cell_z_m};
    map.side = desc->tile_side > 0 ? desc->tile_side : side_for(map.width, map.height);
    map.side = ROUND_UP(map.side, 8); // rounds shift tiles by quarters, of at least two cells
    map.tiles_across = DIVIDE_UP(map.width, map.side);
    map.tile_count = tile_count(map.width, map.height, map.side);
    map.stride = ROUND_UP(map.side + 2 * DRAINAGE_APRON, KERNEL_ROW_MULTIPLE) + KERNEL_ROW_MULTIPLE;
    map.buffer_cells = map.stride * (map.side + 2 * DRAINAGE_APRON + 1);

    map.params = (drainage_params){.stride = map.stride, .sea_level_m = desc->sea_level_m};
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        double east_m = DIRECTION_X[direction] * ground->cell_x_m;
        double south_m = DIRECTION_Y[direction] * ground->cell_z_m;
        map.params.per_metre[direction] = (float)(1.0 / sqrt(east_m * east_m + south_m * south_m));
        map.steps[direction] = DIRECTION_Y[direction] * map.stride + DIRECTION_X[direction];
    }
    return map;
}

void buffer_read(const drainage *map, const plane *plane, rect area, int apron, void *buffer) {
    uint8_t *first = (uint8_t *)buffer + buffer_cell(map, -apron, -apron) * plane->element_size;
    plane_read(plane, rect_grown(area, apron), first, map->stride);
}

static void fill_with_nan(float *row, int first, int end) {
    for (int x = first; x < end; x++) {
        row[x] = NAN;
    }
}

void buffer_read_heights(const drainage *map, const plane *plane, rect area, int apron, float *buffer) {
    buffer_read(map, plane, area, apron, buffer);
    for (int y = -apron; y < area.height + apron; y++) {
        float *row = buffer + buffer_cell(map, 0, y);
        bool on_map = area.y + y >= 0 && area.y + y < map->height;
        fill_with_nan(row, -apron, -area.x);
        fill_with_nan(row, on_map ? map->width - area.x : -apron, area.width + apron);
    }
}

void buffer_write(const drainage *map, plane *plane, rect area, const void *buffer) {
    plane_write(plane, area, (const uint8_t *)buffer + buffer_cell(map, 0, 0) * plane->element_size,
                map->stride);
}

void buffer_launch(const drainage *map, const kernel *kernel, rect area, int apron,
                   const typed_buffer *buffers) {
    rect cells = rect_grown(area, apron);
    drainage_params params = map->params;
    int first = buffer_cell(map, -apron, -apron);
    params.first_cell += first;
    params.x += cells.x;
    params.y += cells.y;
    kernel_launch launch = {kernel, &params, cells.width, cells.height};
    for (int i = 0; i < KERNEL_BUFFERS && buffers[i].cells; i++) {
        launch.buffers[i].host = (uint8_t *)buffers[i].cells + first * buffers[i].cell_size;
    }
    compute_launch(NULL, &launch);
}

int rim_length(int width, int height) {
    return width * height - MAX(width - 2, 0) * MAX(height - 2, 0);
}

cell_place rim_place(int width, int height, int index) {
    if (index < 2 * width) {
        return index < width ? (cell_place){index, 0} : (cell_place){index - width, height - 1};
    }
    int down = index - 2 * width;
    return down < height - 2 ? (cell_place){0, down + 1} : (cell_place){width - 1, down - height + 3};
}

int rim_index(int width, int height, cell_place place) {
    if (place.y == 0 || place.y == height - 1) {
        return (place.y == 0 ? 0 : width) + place.x;
    }
    return 2 * width + (place.x == 0 ? 0 : height - 2) + place.y - 1;
}

// A sweep each way shortens nearly every chain without a branch, so the last loop seldom turns.
void links_follow(int32_t *links, int first, int end) {
    for (int i = first; i < end; i++) {
        links[i] = links[links[i]];
    }
    for (int i = end - 1; i >= first; i--) {
        links[i] = links[links[i]];
    }
    for (int i = first; i < end; i++) {
        int32_t last = links[links[i]];
        while (links[last] != last) {
            last = links[last] = links[links[last]];
        }
        links[i] = last;
    }
}

void water_add_inflow(const drainage *map, rect area, water *totals, float *scratch) {
    if (!map->inflow_m2) {
        return;
    }
    buffer_read(map, map->inflow_m2, area, 0, scratch);
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y); cell < buffer_cell(map, area.width, y); cell++) {
            if (totals[cell] >= WATER_OF_A_CELL && scratch[cell] > 0.0f) {
                double inflow = MIN(scratch[cell] / map->cell_m2 * WATER_OF_A_CELL, 0x1p60);
                totals[cell] += (water)inflow & ~(water)WATER_DONORS;
            }
        }
    }
}

void water_write(const drainage *map, plane *area_m2, rect area, const water *totals, float *scratch) {
    double unit_m2 = map->cell_m2 / (WATER_OF_A_CELL >> WATER_DONOR_BITS);
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + area.width; cell < end; cell++) {
            int64_t units = (int64_t)(totals[cell] >> WATER_DONOR_BITS);
            scratch[cell] = units ? (float)((double)units * unit_m2) : NAN;
        }
    }
    buffer_write(map, area_m2, area, scratch);
}
