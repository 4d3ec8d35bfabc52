#include "client/main.h"

#include "client/bake_reader.h"
#include "client/camera.h"
#include "client/downloads.h"
#include "client/heights.h"
#include "client/settings.h"
#include "render/feedback.h"
#include "render/renderer.h"

#include <stdlib.h>

extern const client_part part_hand, part_room, part_camera, part_pace, part_visitors, part_caves, part_lab,
    part_stream, part_vegetation, part_room_wind, part_props;

// Tools go before the camera, which takes whatever input they leave. Streaming goes after it.
static const client_part *const world_parts[] = {
    &part_hand,     &part_room,  &part_room_wind, &part_camera,     &part_pace, &part_props,
    &part_visitors, &part_caves, &part_stream,    &part_vegetation, NULL};
static const client_part *const lab_parts[] = {&part_lab, NULL};
static const client_part *const *parts = world_parts;

// After a longer pause, motion carries on from where it was.
#define LONGEST_STEP_S 0.25

static struct {
    scene scene;
    bool is_started; // the renderer and the parts know this world and this device
    bool has_drawn;  // since then
    bool was_busy;
    int pending; // activity that no frame has shown yet
    double last_frame_s;
    double frozen_s; // NaN while the clock runs
} client;

__attribute__((constructor)) static void initialise(void) {
    client.scene = (scene){.settings = settings_defaults(), .width = 1, .height = 1};
    client.frozen_s = NAN;
    // Each growth of the memory stalls a frame, while pages that are never touched cost nothing.
    enum { FIRST_HEAP_BYTES = 160 << 20 };
    void *volatile heap = malloc(FIRST_HEAP_BYTES);
    free(heap);
}

void *client_allocate(size_t size) {
    void *block = malloc(MAX(size, 1));
    if (!block) {
        abort();
    }
    return block;
}

void client_release(void *block) {
    free(block);
}

void client_start(bool is_software) {
    client.scene.is_software = is_software;
    client.is_started = false;
}

void client_enter_lab(void) {
    client.scene.is_lab = true;
    parts = lab_parts;
}

static void start_world(void) {
    renderer_create(&client.scene);
    for (int i = 0; parts[i]; i++) {
        if (parts[i]->start) {
            parts[i]->start(&client.scene);
        }
    }
    client.is_started = true;
    client.has_drawn = false;
    client.pending = ACTIVITY_CHANGED;
}

static void restyle_world(void) {
    for (int i = 0; parts[i]; i++) {
        if (parts[i]->restyle) {
            parts[i]->restyle(&client.scene);
        }
    }
    client.pending |= ACTIVITY_CHANGED;
}

// A frame takes a software adapter seconds, so it shows only what the user did, and results.
static bool is_worth_drawing(int activity) {
    bool is_loading = downloads_are_active() || activity & ACTIVITY_WORKING;
    if (client.scene.is_software && client.has_drawn && !(client.pending & ACTIVITY_MOVED)) {
        bool is_refining = renderer_is_refining(&client.scene) && !(activity & ACTIVITY_WAITING);
        return !is_loading && (client.pending || is_refining);
    }
    return client.pending || renderer_is_refining(&client.scene) || renderer_is_animated(&client.scene);
}

static int update_parts(float elapsed_s) {
    int activity = 0;
    for (int i = 0; parts[i]; i++) {
        if ((activity | client.pending) & ACTIVITY_MOVED) {
            feedback_outdate();
        }
        activity |= parts[i]->update ? parts[i]->update(&client.scene, elapsed_s) : 0;
    }
    return activity;
}

int client_frame(double now_s) {
    scene *scene = &client.scene;
    downloads_begin_frame();
    const manifest *opened = bake_poll();
    if (opened) {
        scene->world = opened;
        scene->lowest_m = opened->lowest_m;
        scene->highest_m = opened->highest_m;
        client.is_started = false;
        host_opened();
    }
    if (!scene->world) {
        return 0;
    }
    if (!client.is_started) {
        start_world();
        return FRAME_AGAIN;
    }

    if (bake_take_restyle()) {
        restyle_world();
    }

    float elapsed_s = client.was_busy ? CLAMP(now_s - client.last_frame_s, 0, LONGEST_STEP_S) : 1 / 60.0;
    client.last_frame_s = now_s;
    scene->is_frozen = scene->is_software || scene->is_lab || !isnan(client.frozen_s);
    scene->time_s = !scene->is_frozen ? now_s : isnan(client.frozen_s) ? 0 : client.frozen_s;

    int activity = update_parts(elapsed_s) | (bake_is_current() ? 0 : ACTIVITY_WAITING);
    client.pending |= activity & (ACTIVITY_MOVED | ACTIVITY_CHANGED);
    bool draws = !(activity & ACTIVITY_BLOCKED) && is_worth_drawing(activity);
    if (draws) {
        renderer_draw(scene, client.pending);
        client.pending = 0;
        client.has_drawn = true;
    }

    bool is_settled = !activity && !client.pending && !renderer_is_refining(scene);
    client.was_busy = draws || activity & ACTIVITY_WORKING;
    return (client.was_busy ? FRAME_AGAIN : 0) | (is_settled ? FRAME_SETTLED : 0);
}

void client_redraw(void) {
    client.pending |= ACTIVITY_MOVED;
}

void client_resize(int width, int height) {
    client.scene.width = MAX(width, 1);
    client.scene.height = MAX(height, 1);
    client_redraw();
}

void client_freeze(double time_s) {
    client.frozen_s = time_s;
    client_redraw();
}

bool client_input(input_kind kind, int code, const char *key, float across, float down) {
    input_event event = {kind, code, key, across, down};
    for (int i = 0; client.is_started && parts[i]; i++) {
        if (parts[i]->input && parts[i]->input(&client.scene, &event)) {
            return true;
        }
    }
    return false;
}

void client_place(double x_m, double y_m, double z_m, float yaw_deg, float pitch_deg) {
    camera_place(&client.scene, (world_point){x_m, y_m, z_m}, yaw_deg, pitch_deg);
    client_redraw();
}

double client_placement(int index) {
    const scene *scene = &client.scene;
    return (double[]){scene->eye.x, scene->eye.y, scene->eye.z, scene->yaw_deg, scene->pitch_deg}[index];
}

double client_ground_height(double x_m, double z_m) {
    return client.scene.world ? ground_height_m(client.scene.world, x_m, z_m) : NAN;
}

float client_get(const char *name) {
    return setting_get(&client.scene.settings, name);
}

void client_set(const char *name, float value) {
    setting_set(&client.scene.settings, name, value);
    client_redraw();
}

const char *client_choice(const char *name, int value) {
    return setting_choice(client.scene.world, name, value);
}
