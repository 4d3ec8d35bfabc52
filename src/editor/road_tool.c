// Roads. A click on the ground begins one or lengthens the chosen one, a click on its line adds a point
// there, and any road's points can be dragged. Each change rebuilds the road as one stroke.
#include "editor/hand.h"
#include "editor/json.h"

#include <string.h>

// In heights of the picture.
#define GRAB_DISTANCE 0.018f
#define DRAG_SLACK 0.004f

static struct {
    uint64_t id; // 0 for none
    int point;
    // The shape while it differs from the world's: with only one point, or during a drag.
    bool is_draft;
    road draft;
    vec2s pressed_at;
} chosen;

typedef struct handle {
    uint64_t id; // 0 for none
    int point;
} handle;

// NULL if there is none, as after an undo.
static const road *road_of(uint64_t id) {
    const road *road = id == chosen.id && chosen.is_draft ? &chosen.draft
                       : id                               ? land_item(room_land(), object_key(ITEM_ROAD, id))
                                                          : NULL;
    return road && road->point_count > 0 ? road : NULL;
}

static handle handle_under(const hand *hand) {
    handle nearest = {0};
    float least = GRAB_DISTANCE;
    for (EACH_SLOT(slot, room_roads())) {
        const road *road = road_of(key_id(slot->key));
        for (int i = 0; road && i < road->point_count; i++) {
            float distance = hand_distance_to(hand, point_in_m(road->points[i]));
            if (distance < least) {
                least = distance;
                nearest = (handle){key_id(slot->key), i};
            }
        }
    }
    return nearest;
}

static float distance_in_plan_m(world_point point, point_mm other) {
    vec3s apart = point_minus(point, point_in_m(other));
    return hypotf(apart.x, apart.z);
}

// Where the ground under the pointer belongs among a road's points: in the span whose bed it is on, or
// else past the nearer end.
static int place_for_point(const hand *hand, const road *road) {
    point_mm line[MAX_ROAD_LINE_POINTS];
    int count = road_centre_line(road, line);
    for (int i = 1; i + 1 < count; i++) {
        float step_m = distance_in_plan_m(point_in_m(line[i - 1]), line[i]);
        if (distance_in_plan_m(hand->hit, line[i]) < hypotf((float)road->half_width_mm / 1000, step_m / 2)) {
            return i / ROAD_STEPS + 1;
        }
    }
    float to_last_m = distance_in_plan_m(hand->hit, road->points[road->point_count - 1]);
    return distance_in_plan_m(hand->hit, road->points[0]) < to_last_m ? 0 : road->point_count;
}

// The chosen road, or a new one, with a point where the pointer is. Returns that point, or -1.
static int with_new_point(const hand *hand, road *longer) {
    const road *now = road_of(chosen.id);
    *longer = now ? *now : (road){0};
    if (!hand->has_hit || longer->point_count == MAX_ROAD_POINTS) {
        return -1;
    }
    int point = now ? place_for_point(hand, now) : 0;
    memmove(longer->points + point + 1, longer->points + point,
            (longer->point_count++ - point) * sizeof(point_mm));
    longer->points[point] = point_in_mm(hand->hit);
    return point;
}

static void choose(hand *hand, handle handle) {
    chosen.is_draft = false;
    chosen.id = handle.id;
    chosen.point = handle.point;
    const road *road = road_of(handle.id);
    tool_options *options = &hand->options;
    options->road_width_m = (float)road->half_width_mm / 500;
    options->road_shoulder_m = (float)road->shoulder_mm / 1000;
    options->height_m = (float)road->points[handle.point].y / 1000;
    options->road_layer = -1;
    for (int layer = 0; layer < hand->scene->world->rules.layer_count; layer++) {
        options->road_layer =
            paint_number_of(hand, (float)layer) == road->layer ? (float)layer : options->road_layer;
    }
}

static void take_options(const hand *hand, road *road) {
    road->half_width_mm = millimetres_of(hand->options.road_width_m / 2);
    road->shoulder_mm = millimetres_of(hand->options.road_shoulder_m);
    road->layer = paint_number_of(hand, hand->options.road_layer);
}

static void build_draft(hand *hand) {
    if (chosen.is_draft && chosen.draft.point_count != 1) {
        take_options(hand, &chosen.draft);
        chosen.is_draft = false;
        room_edit(&(edit){EDIT_ROAD, chosen.id, .road = chosen.draft});
    }
}

// False if no road is chosen.
static bool begin_draft(void) {
    const road *now = road_of(chosen.id);
    if (now) {
        chosen.draft = *now;
        chosen.point = MIN(chosen.point, now->point_count - 1);
    }
    return chosen.is_draft = now != NULL;
}

static void press(hand *hand) {
    chosen.pressed_at = hand->pointer;
    handle under = handle_under(hand);
    // A new road may end on another's point.
    if (under.id && !chosen.is_draft) {
        choose(hand, under);
        return;
    }
    road longer;
    int point = with_new_point(hand, &longer);
    if (point < 0) {
        hand->is_down = false;
        if (hand->has_hit) {
            room_tell("a road has at most 32 points; finish this one and begin another");
        }
        return;
    }
    chosen.id = longer.point_count == 1 ? room_new_id() : chosen.id;
    chosen.is_draft = true;
    chosen.draft = longer;
    chosen.point = point;
    hand->options.height_m = (float)hand->hit.y;
}

static void drag(hand *hand) {
    bool is_meant = chosen.is_draft || glms_vec2_distance(hand->pointer, chosen.pressed_at) > DRAG_SLACK;
    if (hand->has_hit && is_meant && begin_draft()) {
        chosen.draft.points[chosen.point] = point_in_mm(hand->hit);
        hand->options.height_m = (float)hand->hit.y;
    }
}

static void obey(hand *hand, command command) {
    if (command == COMMAND_APPLY && begin_draft()) {
        chosen.draft.points[chosen.point].y = millimetres_of(hand->options.height_m);
        build_draft(hand);
    } else if (command == COMMAND_FINISH || command == COMMAND_REMOVE) {
        chosen.is_draft = false;
        if (command == COMMAND_REMOVE && road_of(chosen.id)) {
            room_edit(&(edit){EDIT_ROAD, chosen.id});
        }
        chosen.id = 0;
    }
}

static void right_click(hand *hand) {
    handle under = handle_under(hand);
    if (!under.id) {
        obey(hand, COMMAND_FINISH);
        return;
    }
    choose(hand, under);
    begin_draft();
    road *road = &chosen.draft;
    if (road->point_count == 2) {
        obey(hand, COMMAND_REMOVE);
        return;
    }
    memmove(road->points + under.point, road->points + under.point + 1,
            (--road->point_count - under.point) * sizeof(point_mm));
    chosen.point = MAX(under.point - 1, 0);
    hand->options.height_m = (float)road->points[chosen.point].y / 1000;
    build_draft(hand);
}

// A line along the road, this far to its right.
static void draw_course(const sketch *sketch, const char *style, const road *road, float aside_m) {
    static point_mm line[MAX_ROAD_LINE_POINTS];
    static world_point points[MAX_ROAD_LINE_POINTS];
    int count = road_centre_line(road, line);
    for (int i = 0; i < count; i++) {
        vec3s along = point_minus(point_in_m(line[MIN(i + 1, count - 1)]), point_in_m(line[MAX(i - 1, 0)]));
        points[i] =
            point_plus(point_in_m(line[i]), glms_vec3_scale_as((vec3s){{-along.z, 0, along.x}}, aside_m));
    }
    sketch_line(sketch, style, points, count);
}

static void draw_road(const hand *hand, const sketch *sketch, uint64_t id, handle under) {
    const road *road = road_of(id);
    if (road && id == chosen.id) {
        draw_course(sketch, "bold", road, hand->options.road_width_m / 2);
        draw_course(sketch, "bold", road, -hand->options.road_width_m / 2);
    } else if (road) {
        draw_course(sketch, "faint", road, 0);
    }
    for (int i = 0; road && i < road->point_count; i++) {
        bool is_lit = (id == chosen.id && i == chosen.point) || (id == under.id && i == under.point);
        sketch_mark(sketch, is_lit ? "litHandle" : "handle", point_in_m(road->points[i]), 0, "");
    }
}

// Far roads would only be clutter, and there may be thousands.
static bool is_near(const hand *hand, const road *road) {
    enum { NEAR_WIDTHS = 600 };
    for (int i = 0; road && i < road->point_count; i++) {
        float reach_m = NEAR_WIDTHS * (float)road->half_width_mm / 500;
        if (distance_in_plan_m(hand->scene->eye, road->points[i]) < reach_m) {
            return true;
        }
    }
    return false;
}

static void draw(const hand *hand, const sketch *sketch) {
    handle under = handle_under(hand);
    for (EACH_SLOT(slot, room_roads())) {
        uint64_t id = key_id(slot->key);
        if (id != chosen.id && (id == under.id || is_near(hand, road_of(id)))) {
            draw_road(hand, sketch, id, under);
        }
    }
    draw_road(hand, sketch, chosen.id, under);
    road longer;
    if (!hand->is_down && !under.id && with_new_point(hand, &longer) >= 0) {
        draw_course(sketch, "dashed", &longer, 0);
        sketch_ring(sketch, "faint", hand->hit, hand->options.road_width_m / 2);
    }
}

static void report(const hand *hand UNUSED, printer *out) {
    json_bool_field(out, "hasChoice", road_of(chosen.id) != NULL);
}

const tool road_tool = {.press = press,
                        .drag = drag,
                        .release = build_draft,
                        .right_click = right_click,
                        .command = obey,
                        .sketch = draw,
                        .report = report};
