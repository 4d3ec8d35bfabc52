#include "editor/hand.h"

#include "base/text.h"
#include "client/heights.h"
#include "editor/edited_ground.h"
#include "editor/exports.h"
#include "editor/json.h"
#include "formats/plant_library.h"

#include <string.h>

// A right button that moves no further than this, in pictures, has clicked.
#define CLICK_SLACK 0.006f
// A brush starts with this radius for each metre to the ground in the middle of the view.
#define FIRST_RADIUS_PER_M 0.06f

extern const client_part part_camera;

#define TOOL_NAME(name, brush) #name,
#define TOOL_BRUSH(name, brush) brush,
const char *const tool_names[TOOL_COUNT + 1] = {TOOLS(TOOL_NAME) NULL};
static const brush_kind brush_kinds[TOOL_COUNT] = {TOOLS(TOOL_BRUSH)};

static const char *const command_names[] = {"undo",   "redo", "apply",  "finish",
                                            "remove", "lock", "unlock", NULL};

static brush brushes[BRUSH_KINDS] = {
    [SCULPTING_BRUSH] = {.strength = 0.5f, .falloff = 0.9f},
    [PAINTING_BRUSH] = {.strength = 0.9f, .falloff = 0.4f},
    [PLANTING_BRUSH] = {.strength = 0.7f, .falloff = 0.5f},
    [BORING_BRUSH] = {.radius_m = 3, .strength = 0.5f},
};

static hand held = {.brush = brushes, .options = {.road_width_m = 5, .road_shoulder_m = 6, .scale = 1}};

static struct {
    bool is_looking, has_looked; // with another button than the main one
    vec2s look_start;
    world_point picked_from;
    bool knows_layers;
} grip;

const hand *hand_now(void) {
    return &held;
}

static const tool *tool_held(void) {
    static const tool no_tool;
    switch (held.tool) {
    case TOOL_look:
        return &no_tool;
    case TOOL_road:
        return &road_tool;
    case TOOL_prop:
        return &prop_tool;
    default:
        return brush_kinds[held.tool] == BORING_BRUSH ? &bore_tool : &brush_tool;
    }
}

#define USE(action, ...) \
    (tool_held()->action ? tool_held()->action(&held __VA_OPT__(, ) __VA_ARGS__) : (void)0)

void hand_pick(hand *hand) {
    const scene *scene = hand->scene;
    hand->ray = glms_vec3_normalize(camera_ray(scene, hand->pointer.x, hand->pointer.y));
    hand->has_hit = hand->has_pointer && ground_hit(scene->world, scene->eye, hand->ray, &hand->hit);
    hand->hit.x = CLAMP(hand->hit.x, 0, manifest_extent_x_m(scene->world));
    hand->hit.z = CLAMP(hand->hit.z, 0, manifest_extent_z_m(scene->world));
    grip.picked_from = scene->eye;
}

float hand_distance_to(const hand *hand, world_point point) {
    vec2s place;
    float aspect = (float)hand->scene->width / (float)hand->scene->height;
    return picture_place(hand->scene, point, &place)
               ? hypotf((place.x - hand->pointer.x) * aspect, place.y - hand->pointer.y)
               : INFINITY;
}

int paint_number_of(const hand *hand, float layer) {
    return layer < 0 ? 0 : layer_number(room_layers(), hand->scene->world->layers[(int)layer].name);
}

// ---- Options

typedef struct option {
    const char *name;
    float *value;
    float least, most;
} option;

enum { MOST_OPTIONS = 16 };

// Their ranges depend on the world and on the tool. The list ends with a NULL name.
static void list_options(option options[MOST_OPTIONS]) {
    float cell_m = (float)room_land()->grid.cell_mm / 1000;
    float last_layer = (float)held.scene->world->rules.layer_count - 1;
    float highest_m = (float)MAX_HEIGHT_MM / 1000;
    bool bores = brush_kinds[held.tool] == BORING_BRUSH;
    tool_options *own = &held.options;
    const option all[MOST_OPTIONS] = {
        {"radius", &held.brush->radius_m, (bores ? 1.5f : 0.5f) * cell_m,
         (bores ? MAX_CAVE_RADIUS_CELLS : MAX_LIVE_BRUSH_RADIUS_CELLS) * cell_m},
        {"strength", &held.brush->strength, 0.01f, 1},
        {"falloff", &held.brush->falloff, 0, 1},
        {"height", &own->height_m, -highest_m, highest_m},
        {"fixesHeight", &own->fixes_height, 0, 1},
        {"isPicking", &own->is_picking, 0, 1},
        {"layer", &own->layer, -1, last_layer},
        {"roadLayer", &own->road_layer, -1, last_layer},
        {"roadWidth", &own->road_width_m, cell_m, MAX_ROAD_REACH_CELLS / 2.0f * cell_m},
        {"roadShoulder", &own->road_shoulder_m, cell_m, MAX_ROAD_REACH_CELLS / 2.0f * cell_m},
        {"model", &own->model, 0, MAX_PLANT_MODELS - 1},
        {"yaw", &own->yaw_deg, 0, 360},
        {"scale", &own->scale, 0.1f, 10},
    };
    memcpy(options, all, sizeof all);
}

// With a NULL name it only holds each option to its range.
void editor_set_option(const char *name, float value) {
    option options[MOST_OPTIONS] = {0};
    if (room_land() && isfinite(value)) {
        list_options(options);
    }
    for (const option *option = options; option->name; option++) {
        float wanted = name && strcmp(name, option->name) == 0 ? value : *option->value;
        *option->value = CLAMP(wanted, option->least, option->most);
    }
}

static void let_go(void) {
    if (held.is_down) {
        USE(release);
    }
    held.is_down = false;
}

void editor_choose_tool(const char *name) {
    int chosen = text_find(name, tool_names);
    if (chosen < 0 || (chosen != TOOL_look && !room_may_edit())) {
        return;
    }
    let_go();
    USE(command, COMMAND_FINISH);
    held.tool = (tool_id)chosen;
    held.brush = &brushes[brush_kinds[chosen]];
    held.options.is_picking = false;
    if (held.brush->radius_m == 0 && held.scene) {
        const scene *scene = held.scene;
        world_point middle;
        bool sees_ground = ground_hit(scene->world, scene->eye, camera_ray(scene, 0.5f, 0.5f), &middle);
        float distance_m = sees_ground ? glms_vec3_norm(point_minus(middle, scene->eye)) : scene->clearance_m;
        held.brush->radius_m = ceilf(FIRST_RADIUS_PER_M * distance_m + 1);
    }
    editor_set_option(NULL, 0);
}

void editor_command(const char *name) {
    int chosen = text_find(name, command_names);
    if (chosen < 0 || !room_may_edit()) {
        return;
    }
    let_go();
    replica_begin_stroke(room_replica());
    if (chosen == COMMAND_UNDO || chosen == COMMAND_REDO) {
        room_edit(&(edit){chosen == COMMAND_UNDO ? EDIT_UNDO : EDIT_REDO});
    } else {
        USE(command, (command)chosen);
    }
}

// ---- Input

// The main button belongs to the tool, so the right one takes over its work on the camera.
static bool steer_camera(scene *scene, input_event event) {
    if (event.kind == INPUT_PRESS) {
        grip.is_looking = true;
        grip.has_looked = event.code != BUTTON_RIGHT;
        grip.look_start = held.pointer;
    }
    grip.has_looked |= glms_vec2_distance(held.pointer, grip.look_start) > CLICK_SLACK;
    if (event.kind == INPUT_RELEASE) {
        grip.is_looking = false;
        if (!grip.has_looked && room_may_edit()) {
            replica_begin_stroke(room_replica());
            USE(right_click);
        }
    }
    event.code = event.code == BUTTON_RIGHT ? BUTTON_LEFT : event.code;
    return part_camera.input(scene, &event);
}

static bool input(scene *scene, const input_event *event) {
    grip.has_looked |= event->kind == INPUT_ZOOM; // a pinch is no click
    if (event->kind != INPUT_PRESS && event->kind != INPUT_MOVE && event->kind != INPUT_RELEASE) {
        return false;
    }
    held.pointer = (vec2s){{event->across, event->down}};
    held.has_pointer = event->across >= 0 && event->across <= 1 && event->down >= 0 && event->down <= 1;
    if (held.tool == TOOL_look && !grip.is_looking) {
        return false;
    }
    hand_pick(&held);
    if (grip.is_looking || (event->kind == INPUT_PRESS && event->code != BUTTON_LEFT)) {
        return steer_camera(scene, *event);
    }
    if (event->kind == INPUT_PRESS && room_may_edit()) {
        replica_begin_stroke(room_replica());
        held.is_down = true;
        USE(press);
    } else if (event->kind == INPUT_RELEASE) {
        let_go();
    } else if (held.is_down) {
        USE(drag);
    }
    return event->kind == INPUT_PRESS;
}

// Paths and roads are mostly paved, so that is the layer to begin with.
static void start(scene *scene) {
    held.scene = scene;
    const manifest *world = scene->world;
    for (int layer = world->rules.layer_count - 1; !grip.knows_layers && layer >= 0; layer--) {
        held.options.layer = held.options.road_layer = (float)layer;
        grip.knows_layers = world->layers[layer].role == ROLE_PAVING || layer == 0;
    }
    editor_set_option(NULL, 0);
}

static int update(scene *scene, float elapsed_s) {
    if (held.tool != TOOL_look && !room_may_edit()) {
        editor_choose_tool("look");
    }
    if (held.tool == TOOL_look) {
        return 0;
    }
    // A brush that is held still stays where it is, and does not creep up the ground that it raises.
    bool has_moved = glms_vec3_norm2(point_minus(grip.picked_from, scene->eye)) > 0;
    if (!held.is_down || has_moved) {
        hand_pick(&held);
    }
    if (held.is_down && has_moved) {
        USE(drag);
    }
    if (held.is_down) {
        USE(hold, elapsed_s);
    }
    if (held.has_hit) {
        edited_ground_prepare(held.hit, held.brush->radius_m);
    }
    USE(hover);
    return held.is_down ? ACTIVITY_WORKING : 0;
}

const client_part part_hand = {.start = start, .input = input, .update = update};

// ---- For the script

void hand_sketch(const sketch *sketch) {
    USE(sketch, sketch);
}

void hand_report(printer *out) {
    json_text_field(out, "tool", tool_names[held.tool]);
    option options[MOST_OPTIONS] = {0};
    if (room_land()) {
        list_options(options);
    }
    print(out, ",\"options\":{");
    for (const option *option = options; option->name; option++) {
        json_next(out);
        print(out, "\"%s\":{", option->name);
        json_number_field(out, "value", *option->value);
        json_number_field(out, "least", option->least);
        json_number_field(out, "most", option->most);
        print(out, "}");
    }
    print(out, "}");
    USE(report, out);
}
