#include "terrain/plane.h"

#include "base/memory.h"
#include "base/ranks.h"
#include "terrain/plane_bands.h"
#include "terrain/plane_file.h"

#include <string.h>

#ifdef __wasm__
// The client has no disk and no ranks.
#define fits_in_memory(job, size) true
#define plane_file_check_room(...) true
#define plane_file_create(...) NULL
#define plane_file_free(...) ((void)0)
#define plane_file_read(...) ((void)0)
#define plane_file_write(...) ((void)0)
#define plane_bands_create(...) NULL
#define plane_bands_free(...) ((void)0)
#define plane_bands_read(bands, ...) ((void)(bands))
#define plane_bands_write(bands, ...) ((void)(bands))
#else

// Part of the budget is left for the buffers of the stages, and for planes too small to matter: a third,
// or more of a small one, since packing a material takes the same room on any terrain.
static bool fits_in_memory(const job *job, uint64_t size) {
    const uint64_t stage_bytes = 160 << 20;
    uint64_t budget = job->run.memory_bytes;
    uint64_t left = MAX(budget / 3, MIN(stage_bytes, budget / 8 * 7));
    return size <= budget / 256 || atomic_load(&job->memory_used_bytes) + size <= budget - left;
}
#endif

enum { HUGE_PAGE_BYTES = 2 << 20 };

static bool touch_page(void *values, int index, int) {
    ((uint8_t *)values)[(size_t)index * HUGE_PAGE_BYTES] = 0;
    return true;
}

// Tiles side by side share their pages. Threads that first touch one together would each clear a copy of it.
static void touch_pages(const job *job, uint8_t *values, uint64_t size) {
    if (values && job->run.threads > 1) {
        struct job quiet;
        job_begin(&quiet,
                  &(knoll_run_desc){.threads = job->run.threads, .memory_bytes = job->run.memory_bytes});
        parallel_for(&quiet, (int)(size / HUGE_PAGE_BYTES), touch_page, values);
    }
}

bool plane_create(job *job, plane *plane, int width, int height, size_t element_size) {
    *plane = (struct plane){.width = width, .height = height, .element_size = element_size};
    uint64_t size = (uint64_t)width * (uint64_t)height * element_size;
    if (ranks_count(job) > 1) {
        plane->bands = plane_bands_create(job, width, height, element_size);
    } else if (height == 0 || fits_in_memory(job, size)) {
        plane->values = memory_alloc(job, (size_t)height, (size_t)width * element_size);
        touch_pages(job, plane->values, size);
    } else {
        plane->file = plane_file_create(job, width, height, element_size);
    }
    return plane->values || plane->file || plane->bands;
}

bool planes_check_room(job *job, uint64_t size) {
    uint64_t spare_memory = job->run.memory_bytes - atomic_load(&job->memory_used_bytes);
    return ranks_count(job) > 1 || size <= spare_memory || plane_file_check_room(job, size - spare_memory);
}

void plane_free(plane *plane) {
    memory_free(plane->values);
    plane_file_free(plane->file);
    plane_bands_free(plane->bands);
    *plane = (struct plane){0};
}

plane plane_over(const void *values, int width, int height, size_t element_size) {
    return (plane){width, height, element_size, .values = (uint8_t *)values};
}

static uint8_t *element_at(const plane *plane, int x, int y) {
    return plane->values + ((size_t)y * (size_t)plane->width + (size_t)x) * plane->element_size;
}

// Rows lie too far apart for the processor to see the next one coming.
static void prefetch_row(const plane *plane, rect area, int y) {
    enum { ROWS_AHEAD = 6, MOST_BYTES = 512, LINE_BYTES = 64 };
    size_t size = y + ROWS_AHEAD < area.height ? MIN(area.width * plane->element_size, MOST_BYTES) : 0;
    for (size_t at = 0; at < size; at += LINE_BYTES) {
        __builtin_prefetch(element_at(plane, area.x, area.y + y + ROWS_AHEAD) + at);
    }
}

// The part of the plane whose values show in `area`. It is never empty.
static rect nearest_inside(const plane *plane, rect area) {
    int left = CLAMP(area.x, 0, plane->width - 1);
    int top = CLAMP(area.y, 0, plane->height - 1);
    int right = CLAMP(area.x + area.width, left + 1, plane->width);
    int bottom = CLAMP(area.y + area.height, top + 1, plane->height);
    return (rect){left, top, right - left, bottom - top};
}

// Spreads the edges of `known` over the rest of `width` by `height` values.
static void repeat_edges(uint8_t *values, size_t size, size_t stride, int width, int height, rect known) {
    int last_x = known.x + known.width - 1;
    int last_y = known.y + known.height - 1;
    for (int y = known.y; y <= last_y && known.width < width; y++) {
        uint8_t *row = values + y * stride * size;
        for (int x = 0; x < known.x; x++) {
            memcpy(row + x * size, row + known.x * size, size);
        }
        for (int x = last_x + 1; x < width; x++) {
            memcpy(row + x * size, row + last_x * size, size);
        }
    }
    for (int y = 0; y < height && known.height < height; y++) {
        if (y < known.y || y > last_y) {
            memcpy(values + y * stride * size, values + CLAMP(y, known.y, last_y) * stride * size,
                   width * size);
        }
    }
}

void plane_read(const plane *plane, rect area, void *values, size_t stride) {
    if (area.width <= 0 || area.height <= 0) {
        return;
    }
    size_t size = plane->element_size;
    rect inside = nearest_inside(plane, area);
    rect known = {CLAMP(inside.x - area.x, 0, area.width - 1), CLAMP(inside.y - area.y, 0, area.height - 1),
                  inside.width, inside.height};
    uint8_t *first = (uint8_t *)values + (known.y * stride + known.x) * size;
    if (plane->file) {
        plane_file_read(plane->file, inside, first, stride * size);
    } else if (plane->bands) {
        plane_bands_read(plane->bands, inside, first, stride * size);
    } else {
        for (int y = 0; y < inside.height; y++) {
            prefetch_row(plane, inside, y);
            memcpy(first + y * stride * size, element_at(plane, inside.x, inside.y + y), inside.width * size);
        }
    }
    repeat_edges(values, size, stride, area.width, area.height, known);
}

void plane_write(plane *plane, rect area, const void *values, size_t stride) {
    size_t size = plane->element_size;
    rect inside = {MAX(area.x, 0), MAX(area.y, 0)};
    inside.width = MIN(area.x + area.width, plane->width) - inside.x;
    inside.height = MIN(area.y + area.height, plane->height) - inside.y;
    if (inside.width <= 0 || inside.height <= 0) {
        return;
    }
    const uint8_t *first =
        (const uint8_t *)values + ((inside.y - area.y) * stride + (inside.x - area.x)) * size;
    if (plane->file) {
        plane_file_write(plane->file, inside, first, stride * size);
    } else if (plane->bands) {
        plane_bands_write(plane->bands, inside, first, stride * size);
    } else {
        for (int y = 0; y < inside.height; y++) {
            prefetch_row(plane, inside, y);
            memcpy(element_at(plane, inside.x, inside.y + y), first + y * stride * size, inside.width * size);
        }
    }
}

int tile_count(int width, int height, int side) {
    return DIVIDE_UP(width, side) * DIVIDE_UP(height, side);
}

rect tile_area(int width, int height, int side, int index) {
    int across = DIVIDE_UP(width, side);
    int x = index % across * side;
    int y = index / across * side;
    return (rect){x, y, MIN(side, width - x), MIN(side, height - y)};
}
