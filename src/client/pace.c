#include "client/pace.h"

#include "client/host.h"

#define MOVING_MS 2.0
#define STILL_MS 8.0
#define FROZEN_MS 100.0
#define MORE_FOR_EDITS_MS 16.0

static double deadline_ms;
static world_point last_eye;
static float last_yaw_deg;

void pace_begin_frame(const scene *scene) {
    bool is_moving = glms_vec3_norm(point_minus(scene->eye, last_eye)) > 0 || scene->yaw_deg != last_yaw_deg;
    last_eye = scene->eye;
    last_yaw_deg = scene->yaw_deg;
    double allowance_ms = is_moving ? MOVING_MS : scene->is_frozen ? FROZEN_MS : STILL_MS;
    deadline_ms = scene->is_software ? INFINITY : host_now_ms() + allowance_ms;
}

bool pace_has_time(bool shows_edit) {
    return host_now_ms() < deadline_ms + (shows_edit ? MORE_FOR_EDITS_MS : 0);
}
