#include "editor/sketch.h"

#include "client/heights.h"
#include "editor/json.h"

// Places are whole numbers, in this many parts of the picture.
enum { PICTURE_PARTS = 10000, RING_SIDES = 72 };

// Further outside the picture than this, a place is of no use.
#define FURTHEST_PICTURES 100.0f

bool picture_place(const scene *scene, world_point point, vec2s *place) {
    camera_axes axes = camera_axes_of(scene);
    vec3s offset = point_minus(point, scene->eye);
    float depth_m = glms_vec3_dot(offset, axes.forward);
    *place = (vec2s){{0.5f + 0.5f * glms_vec3_dot(offset, axes.right) / (axes.reach.x * depth_m),
                      0.5f - 0.5f * glms_vec3_dot(offset, axes.up) / (axes.reach.y * depth_m)}};
    return depth_m > NEAR_M && glms_vec2_norm(*place) < FURTHEST_PICTURES;
}

static void begin_shape(const sketch *sketch, const char *style, const world_point *points, int count) {
    printer *out = sketch->out;
    json_next(out);
    print(out, "{\"style\":\"%s\",\"hue\":%d", style, sketch->hue_deg);
    json_array_field(out, "points");
    for (int i = 0; i < count; i++) {
        vec2s place;
        json_next(out);
        if (picture_place(sketch->scene, points[i], &place)) {
            print(out, "[%d,%d]", (int)(place.x * PICTURE_PARTS), (int)(place.y * PICTURE_PARTS));
        } else {
            print(out, "null");
        }
    }
    print(out, "]");
}

void sketch_line(const sketch *sketch, const char *style, const world_point *points, int count) {
    begin_shape(sketch, style, points, count);
    print(sketch->out, "}");
}

void sketch_mark(const sketch *sketch, const char *style, world_point point, double size_m,
                 const char *label) {
    camera_axes axes = camera_axes_of(sketch->scene);
    float depth_m = glms_vec3_dot(point_minus(point, sketch->scene->eye), axes.forward);
    begin_shape(sketch, style, &point, 1);
    json_number_field(sketch->out, "size",
                      round(PICTURE_PARTS * size_m / (2 * axes.reach.y * MAX(depth_m, NEAR_M))));
    json_text_field(sketch->out, "label", label);
    print(sketch->out, "}");
}

static void lay_ring(world_point centre, double radius_m, world_point points[RING_SIDES + 1]) {
    for (int i = 0; i <= RING_SIDES; i++) {
        double angle = 2 * M_PI * i / RING_SIDES;
        points[i] =
            (world_point){centre.x + radius_m * cos(angle), centre.y, centre.z + radius_m * sin(angle)};
    }
}

void sketch_ring(const sketch *sketch, const char *style, world_point centre, double radius_m) {
    world_point points[RING_SIDES + 1];
    lay_ring(centre, radius_m, points);
    for (int i = 0; i <= RING_SIDES; i++) {
        points[i].y = ground_height_m(sketch->scene->world, points[i].x, points[i].z);
    }
    sketch_line(sketch, style, points, COUNT_OF(points));
}

void sketch_level_ring(const sketch *sketch, const char *style, world_point centre, double radius_m) {
    world_point points[RING_SIDES + 1];
    lay_ring(centre, radius_m, points);
    sketch_line(sketch, style, points, COUNT_OF(points));
}
