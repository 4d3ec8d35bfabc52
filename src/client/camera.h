// The camera: flying, orbiting or walking. Its controls are in docs/viewer.md.
#pragma once

#include "client/part.h"

// The values of the setting `mode`.
typedef enum camera_mode { MODE_FLY, MODE_ORBIT, MODE_WALK } camera_mode;

// Puts it exactly there. A camera that is never placed finds a good view by itself.
void camera_place(scene *scene, world_point eye, float yaw_deg, float pitch_deg);
