#include "client/pace.h"

#include "client/host.h"
#include "client/part.h"

#define MOVING_MS 2.0
#define STILL_MS 8.0
#define FROZEN_MS 100.0
#define MORE_FOR_EDITS_MS 16.0

static double deadline_ms;
static world_point last_eye;
static float last_yaw_deg;

// A moving view can spare little, and a still one has nothing better to do. With the clock frozen nobody
// is watching, and a software adapter is best served by few frames.
static int update(scene *scene, float elapsed_s UNUSED) {
    bool is_moving = glms_vec3_norm(point_minus(scene->eye, last_eye)) > 0 || scene->yaw_deg != last_yaw_deg;
    last_eye = scene->eye;
    last_yaw_deg = scene->yaw_deg;
    double allowance_ms = is_moving ? MOVING_MS : scene->is_frozen ? FROZEN_MS : STILL_MS;
    deadline_ms = scene->is_software ? INFINITY : host_now_ms() + allowance_ms;
    return 0;
}

const client_part part_pace = {.update = update};

bool pace_has_time(bool shows_edit) {
    return host_now_ms() < deadline_ms + (shows_edit ? MORE_FOR_EDITS_MS : 0);
}
