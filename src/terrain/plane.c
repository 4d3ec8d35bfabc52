#include "terrain/plane.h"

#include "base/memory.h"

#include <string.h>

bool plane_create(job *job, plane *plane, int width, int height, size_t element_size) {
    *plane = (struct plane){.width = width, .height = height, .element_size = element_size};
    plane->values = memory_alloc(job, (size_t)height, (size_t)width * element_size);
    return plane->values != NULL;
}

void plane_free(plane *plane) {
    memory_free(plane->values);
    *plane = (struct plane){0};
}

plane plane_over(const void *values, int width, int height, size_t element_size) {
    return (plane){width, height, element_size, (uint8_t *)values};
}

static uint8_t *element_at(const plane *plane, int x, int y) {
    return plane->values + ((size_t)y * (size_t)plane->width + (size_t)x) * plane->element_size;
}

void plane_read(const plane *plane, rect area, void *values, size_t stride) {
    size_t size = plane->element_size;
    int first_inside = CLAMP(-area.x, 0, area.width);
    int end_inside = CLAMP(plane->width - area.x, 0, area.width);
    for (int row = 0; row < area.height; row++) {
        int y = CLAMP(area.y + row, 0, plane->height - 1);
        uint8_t *to = (uint8_t *)values + (size_t)row * stride * size;
        for (int column = 0; column < first_inside; column++) {
            memcpy(to + (size_t)column * size, element_at(plane, 0, y), size);
        }
        if (first_inside < end_inside) {
            memcpy(to + (size_t)first_inside * size, element_at(plane, area.x + first_inside, y),
                   (size_t)(end_inside - first_inside) * size);
        }
        for (int column = end_inside; column < area.width; column++) {
            memcpy(to + (size_t)column * size, element_at(plane, plane->width - 1, y), size);
        }
    }
}

void plane_write(plane *plane, rect area, const void *values, size_t stride) {
    size_t size = plane->element_size;
    int left = MAX(area.x, 0);
    int right = MIN(area.x + area.width, plane->width);
    int bottom = MIN(area.y + area.height, plane->height);
    for (int y = MAX(area.y, 0); y < bottom && left < right; y++) {
        size_t first = (size_t)(y - area.y) * stride + (size_t)(left - area.x);
        memcpy(element_at(plane, left, y), (const uint8_t *)values + first * size,
               (size_t)(right - left) * size);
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
