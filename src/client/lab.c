// The parallax lab's camera, which circles what it looks at, and its material.
#include "client/materials.h"
#include "render/palette.h"
#include "render/views.h"

#define DEGREES_A_PICTURE 180.0f
#define ZOOM_A_NOTCH 0.88f

static struct {
    bool is_dragging, is_panning, has_moved;
    float across, down;
} pointer;

static void start(scene *scene UNUSED) {
    materials_start();
}

static float distance_to_plane_m(const scene *scene) {
    return CLAMP(scene->eye.y / MAX(-camera_axes_of(scene).forward.y, 0.01f), 0.3, 200);
}

static void circle(scene *scene, float yaw_deg, float pitch_deg, float zoom) {
    float distance_m = distance_to_plane_m(scene);
    world_point target = point_plus(scene->eye, glms_vec3_scale(camera_axes_of(scene).forward, distance_m));
    target.y = 0;
    scene->yaw_deg += yaw_deg;
    scene->pitch_deg = CLAMP(scene->pitch_deg + pitch_deg, -89, -2);
    scene->eye = point_plus(
        target, glms_vec3_scale(camera_axes_of(scene).forward, -CLAMP(distance_m * zoom, 0.3f, 200)));
    pointer.has_moved = true;
}

static void pan(scene *scene, float across, float down) {
    vec3s right = glms_vec3_scale(camera_axes_of(scene).right, distance_to_plane_m(scene));
    scene->eye.x -= 2 * across * right.x - 2 * down * right.z;
    scene->eye.z -= 2 * across * right.z + 2 * down * right.x;
    pointer.has_moved = true;
}

static bool input(scene *scene, const input_event *event) {
    float across = event->across - pointer.across;
    float down = event->down - pointer.down;
    if (event->kind == INPUT_KEY_DOWN || event->kind == INPUT_KEY_UP) {
        return false;
    }
    if (event->kind == INPUT_ZOOM) {
        circle(scene, 0, 0, powf(ZOOM_A_NOTCH, event->code / 100.0f));
    } else if (event->kind != INPUT_MOVE) {
        pointer.is_dragging = event->kind == INPUT_PRESS;
        pointer.is_panning = event->code != BUTTON_LEFT;
    } else if (pointer.is_dragging && pointer.is_panning) {
        pan(scene, across, down);
    } else if (pointer.is_dragging) {
        circle(scene, across * DEGREES_A_PICTURE, -0.5f * down * DEGREES_A_PICTURE, 1);
    }
    pointer.across = event->across;
    pointer.down = event->down;
    return true;
}

// Paving shows parallax best, and after that whatever is deepest.
static int most_telling_layer(const manifest *world) {
    int deepest = 0;
    for (int i = 0; i < world->rules.layer_count; i++) {
        if (world->layers[i].role == ROLE_PAVING) {
            return i;
        }
        deepest = world->layers[i].relief_m > world->layers[deepest].relief_m ? i : deepest;
    }
    return deepest;
}

// A negative layer leaves the choice to the lab. A repeat or a depth of zero asks for the layer's own.
static int update(scene *scene, float elapsed_s UNUSED) {
    settings *settings = &scene->settings;
    settings->layer = settings->layer < 0 ? most_telling_layer(scene->world)
                                          : MIN(floorf(settings->layer), scene->world->rules.layer_count - 1);
    const manifest_layer *layer = &scene->world->layers[(int)settings->layer];
    settings->repeat = settings->repeat ?: layer->size_m;
    settings->depth = settings->depth ?: layer->relief_m;

    int loading = materials_load(scene->world, palette_step_count());
    int activity = (loading ? loading | ACTIVITY_BLOCKED : 0) | (pointer.has_moved ? ACTIVITY_MOVED : 0);
    pointer.has_moved = false;
    return activity;
}

const client_part part_lab = {.start = start, .input = input, .update = update};
