#include "editor/visitors.h"

#include "client/heights.h"
#include "editor/hand.h"
#include "editor/json.h"
#include "render/wind.h"
#include "terrain/plane.h"

enum {
    // Columns each way. The second reaches past the widest brush.
    EYE_REACH = MAX_WATCH_SIDE / 2,
    FOCUS_REACH = MAX_LIVE_BRUSH_RADIUS_CELLS / CHUNK_SIDE + 4,
    WATCH_SLACK = 2, // an area stays where it is until its middle has moved further
    MOST_SHOWN = 64,
};

#define PRESENCE_EVERY_S 0.05f
#define BODY_HEIGHT_M 1.7

static watch watched = {.wants_far = true};
static float unsaid_s;

static void keep_around(rect *area, const scene *scene, world_point point, int reach) {
    point.x = CLAMP(point.x, 0, manifest_extent_x_m(scene->world));
    point.z = CLAMP(point.z, 0, manifest_extent_z_m(scene->world));
    rect column = land_column_at(&room_land()->grid, point_in_mm(point));
    if (area_is_empty(*area) || !areas_meet(rect_grown(*area, WATCH_SLACK - reach), column)) {
        *area = rect_grown(column, reach);
    }
}

static presence presence_of(const scene *scene, const hand *hand) {
    bool shows_brush = hand->tool != TOOL_look && hand->has_hit;
    world_point eye = {CLAMP(scene->eye.x, -2e6, 2e6), scene->eye.y, CLAMP(scene->eye.z, -2e6, 2e6)};
    return (presence){.eye = point_in_mm(eye),
                      .yaw_millideg = (int32_t)(scene->yaw_deg * 1000),
                      .pitch_millideg = (int32_t)(scene->pitch_deg * 1000),
                      .brush = shows_brush ? point_in_mm(hand->hit) : (point_mm){0},
                      .brush_radius_mm = shows_brush ? millimetres_of(hand->brush->radius_m) : 0,
                      .tool = (int32_t)hand->tool};
}

static const visitor *next_shown(const visitor *after, int count) {
    return room_replica() && count < MOST_SHOWN ? replica_next_visitor(room_replica(), after) : NULL;
}

static void bend_grass(void) {
    world_point eyes[MOST_SHOWN];
    int count = 0;
    for (const visitor *visitor = NULL; (visitor = next_shown(visitor, count));) {
        eyes[count++] = point_in_m(visitor->presence.eye);
    }
    wind_set_walkers(eyes, count);
}

static int update(scene *scene, float elapsed_s) {
    replica *replica = room_replica();
    if (!replica) {
        return 0;
    }
    const hand *hand = hand_now();
    world_point focus = hand->hit;
    if ((hand->tool != TOOL_look && hand->has_hit) ||
        ground_hit(scene->world, scene->eye, camera_ray(scene, 0.5f, 0.5f), &focus)) {
        keep_around(&watched.columns[1], scene, focus, FOCUS_REACH);
    }
    keep_around(&watched.columns[0], scene, scene->eye, EYE_REACH);
    replica_watch(replica, watched);
    bend_grass();

    static presence said;
    presence now = presence_of(scene, hand);
    unsaid_s += elapsed_s;
    if (unsaid_s >= PRESENCE_EVERY_S) {
        unsaid_s = 0;
        said = now;
        replica_set_presence(replica, &now);
    }
    const replica_status *status = replica_status_of(replica);
    return (__builtin_memcmp(&said, &now, sizeof now) != 0 ? ACTIVITY_WORKING : 0) |
           (status->state == REPLICA_ONLINE && !status->is_synced ? ACTIVITY_WAITING : 0);
}

const client_part part_visitors = {.update = update};

// A person has one colour, in all their tabs and on every screen. It is not grass's, nor our own amber.
static int hue_of(const visitor *visitor) {
    enum { TEAL_DEG = 170, ON_TO_RED_DEG = 220 };
    return TEAL_DEG + (int)(visitor->person % ON_TO_RED_DEG);
}

static bool is_hidden(const scene *scene, world_point point) {
    vec3s way = point_minus(point, scene->eye);
    world_point hit;
    return glms_vec3_norm(way) > 0 && ground_hit(scene->world, scene->eye, way, &hit) &&
           glms_vec3_norm(point_minus(hit, scene->eye)) < glms_vec3_norm(way);
}

static void sketch_visitor(const sketch *sketch, const visitor *visitor) {
    const presence *presence = &visitor->presence;
    world_point eye = point_in_m(presence->eye);
    if (presence->brush_radius_mm > 0) {
        world_point brush = point_in_m(presence->brush);
        double radius_m = presence->brush_radius_mm * 1e-3;
        if (presence->tool == TOOL_dig || presence->tool == TOOL_fill) {
            sketch_mark(sketch, "ball", brush, radius_m, "");
        } else {
            sketch_ring(sketch, "bold", brush, radius_m);
        }
        sketch_line(sketch, "dashed", (world_point[]){eye, brush}, 2);
        sketch_mark(sketch, "tag", brush, 0, visitor->name);
    }
    // Two who stand in one place, as after following a link, would fill each other's view.
    if (glms_vec3_norm(point_minus(eye, sketch->scene->eye)) > BODY_HEIGHT_M) {
        sketch_mark(sketch, is_hidden(sketch->scene, eye) ? "hiddenAvatar" : "avatar", eye, BODY_HEIGHT_M,
                    visitor->name);
    }
}

void visitors_sketch(sketch *sketch) {
    const visitor *visitor = NULL;
    for (int count = 0; (visitor = next_shown(visitor, count)); count++) {
        const presence *presence = &visitor->presence;
        const land_grid *grid = &room_land()->grid;
        // Outside the watch, a presence is out of date.
        if (watch_meets(&watched, land_column_at(grid, presence->eye)) ||
            (presence->brush_radius_mm && watch_meets(&watched, land_column_at(grid, presence->brush)))) {
            sketch->hue_deg = hue_of(visitor);
            sketch_visitor(sketch, visitor);
        }
    }
}

void visitors_report(printer *out) {
    json_array_field(out, "visitors");
    const visitor *visitor = NULL;
    for (int count = 0; (visitor = next_shown(visitor, count)); count++) {
        const presence *presence = &visitor->presence;
        world_point eye = point_in_m(presence->eye);
        json_next(out);
        print(out, "{");
        json_text_field(out, "name", visitor->name);
        json_number_field(out, "hue", hue_of(visitor));
        json_text_field(out, "tool", presence->tool < TOOL_COUNT ? tool_names[presence->tool] : "");
        json_array_field(out, "camera");
        print(out, "%.2f,%.2f,%.2f,%.1f,%.1f]}", eye.x, eye.y, eye.z, presence->yaw_millideg * 1e-3,
              presence->pitch_millideg * 1e-3);
    }
    print(out, "]");
}
