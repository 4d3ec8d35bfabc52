// A road grades the ground to a curve, paints its bed and clears it of plants.
#include "world/brushes.h"

typedef struct course {
    const road *road;
    int count;
    point_mm line[MAX_ROAD_LINE_POINTS];
} course;

static int64_t span_mm(point_mm from, point_mm to) {
    return length_mm(to.x - from.x, 0, to.z - from.z);
}

// A cubic Hermite span whose tangents are scaled by the lengths of the spans on either side, so that
// unevenly placed points make no loops.
static int32_t on_curve(const int64_t values[4], const int64_t spans[3], int64_t step) {
    int64_t leaving = (values[2] - values[0]) * spans[1] / MAX(spans[0] + spans[1], 1);
    int64_t arriving = (values[3] - values[1]) * spans[1] / MAX(spans[1] + spans[2], 1);
    int64_t rest = ROAD_STEPS - step;
    int64_t sum = (values[2] - values[1]) * step * step * (step + 3 * rest) + leaving * step * rest * rest -
                  arriving * step * step * rest;
    return (int32_t)(values[1] + sum / (ROAD_STEPS * ROAD_STEPS * ROAD_STEPS));
}

int road_centre_line(const road *road, point_mm line[MAX_ROAD_LINE_POINTS]) {
    int last = road->point_count - 1;
    int count = 0;
    for (int span = 0; span < last; span++) {
        point_mm a = road->points[MAX(span - 1, 0)];
        point_mm b = road->points[span];
        point_mm c = road->points[span + 1];
        point_mm d = road->points[MIN(span + 2, last)];
        int64_t spans[3] = {span_mm(a, b), span_mm(b, c), span_mm(c, d)};
        for (int step = 0; step < ROAD_STEPS; step++) {
            line[count++] = (point_mm){on_curve((int64_t[]){a.x, b.x, c.x, d.x}, spans, step),
                                       on_curve((int64_t[]){a.y, b.y, c.y, d.y}, spans, step),
                                       on_curve((int64_t[]){a.z, b.z, c.z, d.z}, spans, step)};
        }
    }
    if (last > 0) {
        line[count++] = road->points[last];
    }
    return count;
}

// The bed is graded a cell wider than it is painted, so that it is level right to its edge.
static int32_t level_within_mm(const land_grid *grid, const road *road) {
    return road->half_width_mm + grid->cell_mm;
}

static int32_t reach_mm(const land_grid *grid, const road *road) {
    return level_within_mm(grid, road) + MAX(road->shoulder_mm, grid->cell_mm);
}

static rect segment_area(const land_grid *grid, const course *course, int segment) {
    point_mm from = course->line[segment];
    point_mm to = course->line[segment + 1];
    int64_t reach = reach_mm(grid, course->road);
    return land_nodes_over(grid, MIN(from.x, to.x) - reach, MIN(from.z, to.z) - reach,
                           MAX(from.x, to.x) + reach, MAX(from.z, to.z) + reach);
}

static rect lay_course(const land_grid *grid, const road *road, course *course) {
    course->road = road;
    course->count = road_centre_line(road, course->line);
    rect area = {0};
    for (int segment = 0; segment + 1 < course->count; segment++) {
        area = area_around_both(area, segment_area(grid, course, segment));
    }
    return area;
}

rect road_area(const land_grid *grid, const road *road) {
    course course;
    return lay_course(grid, road, &course);
}

// Each node's distance from the centre line, and as its target the line's height there.
// False if the road passes the piece by.
static bool measure(const land_grid *grid, const course *course, stamp *stamp, int32_t *distances_mm) {
    rect piece = stamp->piece;
    int64_t cell = grid->cell_mm;
    for (int i = 0; i < piece.width * piece.height; i++) {
        distances_mm[i] = reach_mm(grid, course->road);
        stamp->targets_mm[i] = 0;
    }
    bool reached = false;
    for (int segment = 0; segment + 1 < course->count; segment++) {
        rect near = area_overlap(piece, segment_area(grid, course, segment));
        for (int z = near.y; z < near.y + near.height; z++) {
            for (int x = near.x; x < near.x + near.width; x++) {
                point_mm on_line = nearest_on_segment(course->line[segment], course->line[segment + 1],
                                                      x * cell, 0, z * cell, true);
                int64_t distance = length_mm(x * cell - on_line.x, 0, z * cell - on_line.z);
                int i = (z - piece.y) * piece.width + x - piece.x;
                if (distance < distances_mm[i]) {
                    distances_mm[i] = (int32_t)distance;
                    stamp->targets_mm[i] = on_line.y;
                    reached = true;
                }
            }
        }
    }
    return reached;
}

static void weigh(stamp *stamp, const int32_t *distances_mm, int32_t whole_mm, int32_t none_mm) {
    for (int i = 0; i < stamp->piece.width * stamp->piece.height; i++) {
        int64_t inside = (int64_t)(none_mm - distances_mm[i]) * ONE / (none_mm - whole_mm);
        stamp->weights[i] = smooth_step((int32_t)CLAMP(inside, 0, ONE));
    }
}

bool road_apply(const land *land, const road *road) {
    const land_grid *grid = &land->grid;
    course course;
    rect area = lay_course(grid, road, &course);
    int32_t level_mm = level_within_mm(grid, road);
    int32_t half_cell_mm = grid->cell_mm / 2;
    bool whole = true;
    stamp stamp;
    int32_t distances_mm[CHUNK_NODES];
    for (stamp.piece = (rect){0}; area_next_piece(area, CHUNK_SIDE, &stamp.piece);) {
        if (!measure(grid, &course, &stamp, distances_mm)) {
            continue;
        }
        weigh(&stamp, distances_mm, level_mm, reach_mm(grid, road));
        whole &= stamp_level(land, &stamp);
        stamp_blend(land, &stamp, ITEM_ANCHORS, ONE);
        weigh(&stamp, distances_mm, level_mm, level_mm + grid->cell_mm);
        stamp_blend(land, &stamp, ITEM_PLANTS, -FULL);
        if (road->layer) {
            weigh(&stamp, distances_mm, road->half_width_mm - half_cell_mm,
                  road->half_width_mm + half_cell_mm);
            stamp_paint(land, &stamp, road->layer);
        }
    }
    return whole;
}
