// What the stages of drainage share: the map, its tiles, and the layout of a tile's buffers.
#pragma once

#include "base/memory.h"
#include "kernels/drainage.h"
#include "terrain/flow.h"

// Wide enough to ask about the neighbours of a tile's neighbours.
enum { DRAINAGE_APRON = 2 };

typedef struct drainage {
    job *job;
    const plane *ground;
    const plane *inflow_m2; // or NULL
    int width, height;
    double cell_m2;
    drainage_params params; // x and y are the map's place in its world

    int side, tiles_across, tile_count;
    int stride, buffer_cells;
    int steps[DIRECTIONS]; // from a cell of a buffer to its neighbours
} drainage;

drainage drainage_of(job *job, const heightfield *ground, const flow_desc *desc);

// The stages, in order. The first two create their last argument, which the caller frees.
bool drainage_fill(const drainage *map, plane *filled_m);
bool drainage_cross_flats(const drainage *map, const plane *filled_m, plane *distances);
// These turn the distances into areas in square metres, in the same plane.
bool drainage_d8(const drainage *map, const plane *filled_m, plane *distances);
bool drainage_mfd(const drainage *map, const plane *filled_m, plane *distances);

static inline rect drainage_tile(const drainage *map, int index) {
    return tile_area(map->width, map->height, map->side, index);
}

// Buffers hold a tile and its apron. This is the index of the tile's cell (x, y) in them.
static inline int buffer_cell(const drainage *map, int x, int y) {
    return (y + DRAINAGE_APRON) * map->stride + x + DRAINAGE_APRON;
}

// `count` buffers for each worker, and the Nth of them all.
#define BUFFERS(map, type, count) \
    ALLOC((map)->job, type, (size_t)(count) * (map)->job->run.threads * (map)->buffer_cells)
#define OWN(map, buffers, worker) ((buffers) + (size_t)(worker) * (map)->buffer_cells)

// Between a plane and a buffer. Heights are NaN off the map.
void buffer_read(const drainage *map, const plane *plane, rect area, int apron, void *buffer);
void buffer_read_heights(const drainage *map, const plane *plane, rect area, int apron, float *buffer);
void buffer_write(const drainage *map, plane *plane, rect area, const void *buffer);

// Runs a kernel of kernels/drainage.h over an area and `apron` cells around it. It may write past
// the east side of that.
typedef struct typed_buffer {
    const void *cells;
    size_t cell_size;
} typed_buffer;
#define TYPED(buffer) ((typed_buffer){buffer, sizeof *(buffer)})
#define BUFFER_LAUNCH(map, kernel, area, apron, ...) \
    buffer_launch(map, &(kernel), area, apron, (const typed_buffer[KERNEL_BUFFERS]){__VA_ARGS__})
void buffer_launch(const drainage *map, const kernel *kernel, rect area, int apron,
                   const typed_buffer *buffers);

// The cells around the inside of a width by height rectangle, each once: the rows, then the columns.
typedef struct cell_place {
    int x, y;
} cell_place;
int rim_length(int width, int height);
cell_place rim_place(int width, int height, int index);
int rim_index(int width, int height, cell_place place);

// Replaces each link in [first, end) by the end of its chain, which is a link to itself.
void links_follow(int32_t *links, int first, int end);

// Water is counted in fixed point, so that the order of additions cannot matter. Its low bits
// count the donors that a cell still waits for.
typedef uint64_t water;
enum { WATER_DONOR_BITS = 4, WATER_DONORS = (1 << WATER_DONOR_BITS) - 1, WATER_OF_A_CELL = 1 << 23 };

// Adds the map's inflow, if it has any. `scratch` is a buffer.
void water_add_inflow(const drainage *map, rect area, water *totals, float *scratch);

// Writes totals as square metres, and NaN for none.
void water_write(const drainage *map, plane *area_m2, rect area, const water *totals, float *scratch);
