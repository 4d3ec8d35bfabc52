#include "client/camera.h"

#include "client/bake_reader.h"
#include "client/caves.h"
#include "client/first_view.h"
#include "client/heights.h"
#include "render/views.h"

#include <string.h>

#define LEAST_ALTITUDE_M 0.3
#define WALK_M_PER_S 3.0f
#define HURRY_FACTOR 4.0f
#define TURN_DEG_PER_S 80.0f
#define DRAG_DEG 110.0f // for a drag the height of the picture
#define EASING_S 0.12f
#define FURTHEST_M 1e7

typedef enum control { FORWARD, BACK, RIGHT, LEFT, RISE, SINK, TURN_RIGHT, TURN_LEFT, HURRY } control;

static const struct {
    const char *key;
    control control;
} keys[] = {
    {"KeyW", FORWARD},        {"ArrowUp", FORWARD}, {"KeyS", BACK},
    {"ArrowDown", BACK},      {"KeyD", RIGHT},      {"KeyA", LEFT},
    {"KeyE", RISE},           {"KeyQ", SINK},       {"ArrowRight", TURN_RIGHT},
    {"ArrowLeft", TURN_LEFT}, {"ShiftLeft", HURRY}, {"ShiftRight", HURRY},
};

static struct {
    bool is_placed, has_moved;
    double sought_y_m; // the floor that a walker stands on is the one for this height
    uint32_t held;     // a bit for each control
    vec3s velocity;
    vec3s glide; // what is left of the wheel's moves
    bool is_dragging;
    pointer_button button;
    vec2s pointer;
    world_point pivot; // the ground that a drag holds, or circles
} camera;

static void turn(scene *scene, float right_deg, float up_deg) {
    float yaw_deg = fmodf(scene->yaw_deg + right_deg, 360);
    scene->yaw_deg = yaw_deg < 0 ? yaw_deg + 360 : yaw_deg;
    scene->pitch_deg = CLAMP(scene->pitch_deg + up_deg, -90, 90);
    camera.has_moved = true;
}

void camera_place(scene *scene, world_point eye, float yaw_deg, float pitch_deg) {
    scene->eye = (world_point){CLAMP(eye.x, -FURTHEST_M, FURTHEST_M), CLAMP(eye.y, -FURTHEST_M, FURTHEST_M),
                               CLAMP(eye.z, -FURTHEST_M, FURTHEST_M)};
    scene->yaw_deg = scene->pitch_deg = 0;
    turn(scene, yaw_deg, pitch_deg);
    camera.velocity = camera.glide = (vec3s){0};
    camera.sought_y_m = scene->eye.y;
    camera.is_placed = true;
}

static world_point walked_to(const scene *scene, double x_m, double z_m) {
    const cave_ground *caves = caves_ground();
    world_point feet = {scene->eye.x, camera.sought_y_m - EYE_HEIGHT_M, scene->eye.z};
    feet = caves ? cave_walk(caves, feet, x_m - feet.x, z_m - feet.z)
                 : (world_point){x_m, ground_height_m(scene->world, x_m, z_m), z_m};
    return (world_point){feet.x, feet.y + EYE_HEIGHT_M, feet.z};
}

static world_point flown_to(const scene *scene, world_point eye) {
    const cave_ground *caves = caves_ground();
    double ground_m = ground_height_m(scene->world, eye.x, eye.z);
    eye.y = MIN(eye.y, ground_m + 4 * world_extent_m(scene->world) + 100);
    return caves ? cave_fly(caves, scene->eye, eye, LEAST_ALTITUDE_M)
                 : (world_point){eye.x, MAX(eye.y, ground_m + LEAST_ALTITUDE_M), eye.z};
}

static void move_to(scene *scene, world_point eye) {
    map_area roam =
        area_grown((map_area){0, 0, manifest_extent_x_m(scene->world), manifest_extent_z_m(scene->world)},
                   scene->settings.mode == MODE_WALK ? 0 : 2 * world_extent_m(scene->world));
    eye.x = CLAMP(eye.x, roam.west_m, roam.east_m);
    eye.z = CLAMP(eye.z, roam.north_m, roam.south_m);
    scene->eye = scene->settings.mode == MODE_WALK ? walked_to(scene, eye.x, eye.z) : flown_to(scene, eye);
    camera.sought_y_m = scene->eye.y;
    camera.has_moved = true;
}

// Finer heights and edits may change the ground under a walker who stands still. One who was placed in a
// cave goes back down to it once it has arrived.
static void stand(scene *scene) {
    if (scene->eye.x < 0 || scene->eye.x > manifest_extent_x_m(scene->world) || scene->eye.z < 0 ||
        scene->eye.z > manifest_extent_z_m(scene->world)) {
        move_to(scene, scene->eye);
    }
    double eye_y_m = walked_to(scene, scene->eye.x, scene->eye.z).y;
    if (fabs(eye_y_m - scene->eye.y) > 1e-6) {
        scene->eye.y = eye_y_m;
        camera.has_moved = true;
    }
    camera.sought_y_m = MIN(camera.sought_y_m, eye_y_m);
}

// The ground at a point of the picture; failing that, a point about as far off as the ground is.
static world_point point_under(const scene *scene, float across, float down) {
    vec3s ray = camera_ray(scene, across, down);
    world_point hit;
    return ground_hit(scene->world, scene->eye, ray, &hit)
               ? hit
               : point_plus(scene->eye, glms_vec3_scale(ray, 4 * scene->clearance_m + 10));
}

static float distance_to(const scene *scene, world_point point) {
    return glms_vec3_norm(point_minus(point, scene->eye));
}

static void orbit(scene *scene, float right_deg, float up_deg) {
    float radius_m = distance_to(scene, camera.pivot);
    turn(scene, right_deg, up_deg);
    move_to(scene, point_plus(camera.pivot, glms_vec3_scale(camera_axes_of(scene).forward, -radius_m)));
}

// `by` is in heights of the picture.
static void drag(scene *scene, vec2s by) {
    if (camera.button != BUTTON_LEFT && scene->settings.mode != MODE_WALK) {
        camera_axes axes = camera_axes_of(scene);
        float height_m =
            2 * axes.reach.y * glms_vec3_dot(point_minus(camera.pivot, scene->eye), axes.forward);
        vec3s step =
            glms_vec3_muladds(axes.up, by.y * height_m, glms_vec3_scale(axes.right, -by.x * height_m));
        move_to(scene, point_plus(scene->eye, step));
    } else if (scene->settings.mode == MODE_ORBIT) {
        orbit(scene, by.x * DRAG_DEG, -by.y * DRAG_DEG);
    } else {
        turn(scene, by.x * DRAG_DEG, -by.y * DRAG_DEG);
    }
}

static void zoom(const scene *scene, const input_event *event) {
    float notches = event->code / 100.0f;
    vec3s towards = point_minus(point_under(scene, event->across, event->down), scene->eye);
    vec3s step = scene->settings.mode == MODE_WALK
                     ? glms_vec3_scale(glms_vec3_normalize(towards), 1.5f * notches)
                     : glms_vec3_scale(glms_vec3_sub(towards, camera.glide), 1 - powf(0.85f, notches));
    camera.glide = glms_vec3_add(camera.glide, step);
}

static bool press_key(const input_event *event) {
    for (int i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(keys[i].key, event->key) == 0) {
            uint32_t bit = 1U << keys[i].control;
            camera.held = event->kind == INPUT_KEY_DOWN ? camera.held | bit : camera.held & ~bit;
            return true;
        }
    }
    return false;
}

static bool input(scene *scene, const input_event *event) {
    vec2s pointer = {{event->across * scene->width / scene->height, event->down}};
    switch (event->kind) {
    case INPUT_PRESS:
        camera.is_dragging = true;
        camera.button = event->code;
        camera.pivot = camera.button == BUTTON_LEFT ? point_under(scene, 0.5f, 0.5f)
                                                    : point_under(scene, event->across, event->down);
        break;
    case INPUT_MOVE:
        if (camera.is_dragging) {
            drag(scene, glms_vec2_sub(pointer, camera.pointer));
        }
        break;
    case INPUT_RELEASE:
        camera.is_dragging = false;
        break;
    case INPUT_ZOOM:
        zoom(scene, event);
        return true;
    case INPUT_KEY_DOWN:
    case INPUT_KEY_UP:
        return press_key(event);
    }
    camera.pointer = pointer;
    return true;
}

static float axis(control positive, control negative) {
    return (float)(camera.held >> positive & 1) - (float)(camera.held >> negative & 1);
}

// In flight it grows with the clearance, so that the ground passes at the same pace from any height.
static vec3s wanted_velocity(const scene *scene) {
    camera_axes axes = camera_axes_of(scene);
    if (scene->settings.mode != MODE_FLY) {
        axes.forward = (vec3s){{axes.right.z, 0, -axes.right.x}};
    }
    vec3s way =
        glms_vec3_muladds(axes.right, axis(RIGHT, LEFT), glms_vec3_scale(axes.forward, axis(FORWARD, BACK)));
    way.y += axis(RISE, SINK);
    float speed = scene->settings.mode == MODE_WALK ? WALK_M_PER_S : 6 + 0.9f * scene->clearance_m;
    return glms_vec3_scale(glms_vec3_normalize(way), camera.held >> HURRY & 1 ? HURRY_FACTOR * speed : speed);
}

// Returns whether the camera is still under way.
static bool travel(scene *scene, float elapsed_s) {
    float turning = axis(TURN_RIGHT, TURN_LEFT);
    if (turning != 0) {
        turn(scene, turning * TURN_DEG_PER_S * elapsed_s, 0);
    }
    float eased = 1 - expf(-elapsed_s / EASING_S);
    vec3s wanted = wanted_velocity(scene);
    camera.velocity = glms_vec3_lerp(camera.velocity, wanted, eased);
    vec3s step = glms_vec3_muladds(camera.velocity, elapsed_s, glms_vec3_scale(camera.glide, eased));
    camera.glide = glms_vec3_scale(camera.glide, 1 - eased);

    float unnoticed_m = 0.002f * (scene->clearance_m + 1);
    bool is_under_way =
        glms_vec3_norm(wanted) > 0 ||
        glms_vec3_norm(camera.velocity) * EASING_S + glms_vec3_norm(camera.glide) > unnoticed_m;
    if (is_under_way || glms_vec3_norm(step) > unnoticed_m) {
        move_to(scene, point_plus(scene->eye, step));
    }
    if (!is_under_way) {
        camera.velocity = camera.glide = (vec3s){0};
    }
    return is_under_way || turning != 0;
}

static int update(scene *scene, float elapsed_s) {
    const height_tile *overview = bake_heights(tile_levels(scene->world, TILES_HEIGHTS) - 1, 0, 0, true);
    if (!overview) {
        return ACTIVITY_WAITING | ACTIVITY_BLOCKED;
    }
    if (!camera.is_placed) {
        viewpoint view = first_view(scene);
        camera_place(scene, view.eye, view.yaw_deg, view.pitch_deg);
    }
    int activity = travel(scene, elapsed_s) ? ACTIVITY_WORKING : 0;

    if (scene->settings.mode == MODE_WALK) {
        stand(scene);
    }
    float clearance_m = ground_clearance_m(scene->world, scene->eye);
    activity |=
        (camera.has_moved ? ACTIVITY_MOVED : 0) | (clearance_m != scene->clearance_m ? ACTIVITY_CHANGED : 0);
    scene->clearance_m = clearance_m;
    camera.has_moved = false;
    return activity;
}

const client_part part_camera = {.input = input, .update = update};
