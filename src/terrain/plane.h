// A whole-map grid of values. It is reached only by rectangles, so that stages work tile by tile
// and do not depend on where the values are kept: in memory, past the job's budget in a file, or
// divided among ranks, for which creating and freeing it are meetings (base/ranks.h).
#pragma once

#include "base/job.h"

typedef struct plane {
    int width, height;
    size_t element_size;
    uint8_t *values; // private to plane.c, which uses one of these three
    struct plane_file *file;
    struct plane_bands *bands;
} plane;

// All zeros, in elements of at most 1024 bytes. plane_free also takes a zeroed or failed plane.
bool plane_create(job *job, plane *plane, int width, int height, size_t element_size);
void plane_free(plane *plane);

// Fails the job now if more planes of this many bytes in all are sure to fit neither memory nor disk.
bool planes_check_room(job *job, uint64_t size);

// Else small reads and writes are slow.
static inline bool plane_is_in_memory(const plane *plane) {
    return plane->values != NULL;
}

// A plane over the caller's array, which is only written if the plane is. Do not free it.
plane plane_over(const void *values, int width, int height, size_t element_size);

// Strides count elements. Any threads may read at once, and write areas that do not overlap.
// A disk error fails the job that made the plane, and what could not be read is zero.

// `area` may reach outside the plane, where the nearest edge value repeats.
void plane_read(const plane *plane, rect area, void *values, size_t stride);

// The part of `area` that is outside the plane is dropped.
void plane_write(plane *plane, rect area, const void *values, size_t stride);

// Square tiles in rows from the north-west; the last of a row or column may be smaller.
int tile_count(int width, int height, int side);
rect tile_area(int width, int height, int side, int index);

// An area with an apron of `cells` all round.
static inline rect rect_grown(rect area, int cells) {
    return (rect){area.x - cells, area.y - cells, area.width + 2 * cells, area.height + 2 * cells};
}
