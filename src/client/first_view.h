// The view that a world opens with.
#pragma once

#include "render/scene.h"

typedef struct viewpoint {
    world_point eye;
    float yaw_deg, pitch_deg;
} viewpoint;

// The world's coarsest heights must be at hand.
viewpoint first_view(const scene *scene);
