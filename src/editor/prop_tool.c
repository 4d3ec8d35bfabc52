// Props. A click on the ground places the model in hand, and a click on a prop chooses it. Then it can be
// dragged, and the options turn and scale it.
#include "client/heights.h"
#include "editor/hand.h"
#include "editor/json.h"
#include "editor/props.h"

#include <string.h>

#define DRAG_SLACK 0.004f // in pictures
// Further than this from the heightfield, a prop is in a cave or on added rock, and keeps its own height.
#define GROUNDED_WITHIN_M 0.25

static struct {
    uint64_t id; // 0 for none
    bool is_grabbed, is_dragged;
    vec2s pressed_at, to_foot; // in the picture
} chosen;

static plant_instance preview; // its scale is 0 while there is none

// NULL if there is none, as after an undo.
static const prop *prop_of(uint64_t id) {
    const prop *prop = id ? land_item(room_land(), object_key(ITEM_PROP, id)) : NULL;
    return prop && prop->model[0] ? prop : NULL;
}

static uint64_t prop_under(const hand *hand) {
    float reach_m = hand->has_hit ? glms_vec3_norm(point_minus(hand->hit, hand->scene->eye)) : INFINITY;
    return hand->has_pointer ? prop_hit(hand->scene->eye, hand->ray, reach_m) : 0;
}

static int model_in_hand(const hand *hand) {
    const plant_library *library = vegetation_library();
    return library && hand->options.model < (float)library->header->model_count ? (int)hand->options.model
                                                                                : -1;
}

static prop_pose with_options(const hand *hand, prop_pose pose) {
    pose.yaw_millideg = (int32_t)lroundf(hand->options.yaw_deg * 1000);
    pose.scale = (int32_t)lroundf(hand->options.scale * FULL);
    return pose;
}

static prop_pose at_pointer(const hand *hand, prop_pose pose) {
    world_point at = hand->hit;
    pose.grounded = fabs(at.y - ground_height_m(hand->scene->world, at.x, at.z)) < GROUNDED_WITHIN_M;
    pose.at = point_in_mm((world_point){at.x, pose.grounded ? 0 : at.y, at.z});
    return pose;
}

static void show_preview(const plant_instance *wanted) {
    if (memcmp(wanted, &preview, sizeof preview) != 0) { // NOLINT(bugprone-suspicious-memory-comparison)
        preview = *wanted;
        vegetation_place(GROUP_PREVIEW, &preview, preview.scale > 0);
    }
}

static void hover(hand *hand) {
    plant_instance wanted = {0};
    if (hand->has_hit && !hand->is_down && !prop_of(chosen.id) && !prop_under(hand)) {
        prop_pose pose = with_options(hand, at_pointer(hand, (prop_pose){0}));
        prop_instance(model_in_hand(hand), &pose, &wanted);
    }
    show_preview(&wanted);
}

static void place(const hand *hand) {
    edit edit = {EDIT_PLACE, room_new_id(),
                 .prop.pose = with_options(hand, at_pointer(hand, (prop_pose){0}))};
    memcpy(edit.prop.model, vegetation_library()->models[model_in_hand(hand)].name, sizeof edit.prop.model);
    room_edit(&edit);
}

static void press(hand *hand) {
    bool had_choice = prop_of(chosen.id) != NULL;
    chosen.id = prop_under(hand);
    const prop *prop = prop_of(chosen.id);
    chosen.is_grabbed = prop != NULL;
    if (prop) {
        hand->options.yaw_deg = fmodf((float)prop->pose.yaw_millideg / 1000 + 360, 360);
        hand->options.scale = (float)prop->pose.scale / FULL;
        const float *foot_m = prop_shown(chosen.id)->position_m;
        vec2s foot;
        picture_place(hand->scene, (world_point){foot_m[0], foot_m[1], foot_m[2]}, &foot);
        chosen.to_foot = glms_vec2_sub(foot, hand->pointer);
        chosen.pressed_at = hand->pointer;
        chosen.is_dragged = false;
    } else if (!had_choice && hand->has_hit && model_in_hand(hand) >= 0) {
        place(hand);
    }
}

// The foot follows the pointer over the ground, wherever the prop was grabbed.
static void hold(hand *hand, float elapsed_s UNUSED) {
    const prop *prop = prop_of(chosen.id);
    chosen.is_dragged |= glms_vec2_distance(hand->pointer, chosen.pressed_at) > DRAG_SLACK;
    if (!prop || !chosen.is_grabbed || !chosen.is_dragged) {
        return;
    }
    struct hand foot = *hand;
    foot.pointer = glms_vec2_add(hand->pointer, chosen.to_foot);
    hand_pick(&foot);
    prop_pose pose = at_pointer(&foot, prop->pose);
    if (foot.has_hit && memcmp(&pose.at, &prop->pose.at, sizeof pose.at) != 0) {
        chosen.is_grabbed = room_edit(&(edit){EDIT_MOVE, chosen.id, .prop.pose = pose});
    }
}

static void release(hand *hand) {
    hold(hand, 0);
}

static void obey(hand *hand, command command) {
    const prop *prop = prop_of(chosen.id);
    if (command == COMMAND_FINISH) {
        chosen.id = 0;
        show_preview(&(plant_instance){0});
    } else if (prop && command == COMMAND_APPLY) {
        room_edit(&(edit){EDIT_MOVE, chosen.id, .prop.pose = with_options(hand, prop->pose)});
    } else if (prop) {
        edit_kind kind = command == COMMAND_REMOVE ? EDIT_REMOVE
                         : command == COMMAND_LOCK ? EDIT_LOCK
                                                   : EDIT_UNLOCK;
        room_edit(&(edit){kind, chosen.id});
    }
}

static void right_click(hand *hand) {
    uint64_t id = prop_under(hand);
    if (id) {
        room_edit(&(edit){EDIT_REMOVE, id});
    } else {
        chosen.id = 0;
    }
}

static void draw_box(const sketch *sketch, const char *style, uint64_t id) {
    const plant_instance *instance = prop_shown(id);
    const prop *prop = prop_of(id);
    if (!instance || !prop) {
        return;
    }
    world_point corners[8];
    prop_corners(instance, corners);
    for (int corner = 0; corner < COUNT_OF(corners); corner++) {
        for (int bit = 1; bit < COUNT_OF(corners); bit *= 2) {
            if (!(corner & bit)) {
                sketch_line(sketch, style, (world_point[]){corners[corner], corners[corner | bit]}, 2);
            }
        }
    }
    if (prop->locker) {
        world_point top = {(corners[2].x + corners[7].x) / 2, corners[2].y,
                           (corners[2].z + corners[7].z) / 2};
        sketch_mark(sketch, "tag", top, 0, "Locked");
    }
}

static void draw(const hand *hand, const sketch *sketch) {
    uint64_t under = hand->is_down ? 0 : prop_under(hand);
    draw_box(sketch, "bold", chosen.id);
    draw_box(sketch, "faint", under != chosen.id ? under : 0);
    if (preview.scale > 0 && model_in_hand(hand) >= 0) {
        const plant_model *model = &vegetation_library()->models[model_in_hand(hand)];
        sketch_ring(sketch, "dashed", hand->hit, MAX(model->size_m[0], model->size_m[2]) * preview.scale / 2);
    }
}

static void report(const hand *hand UNUSED, printer *out) {
    const prop *prop = prop_of(chosen.id);
    json_bool_field(out, "hasChoice", prop != NULL);
    json_bool_field(out, "isLocked", prop && prop->locker);
}

const tool prop_tool = {.hover = hover,
                        .press = press,
                        .hold = hold,
                        .release = release,
                        .right_click = right_click,
                        .command = obey,
                        .sketch = draw,
                        .report = report};
