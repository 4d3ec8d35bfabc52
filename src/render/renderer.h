// Draws a scene to the screen.
#pragma once

#include "render/scene.h"

// For each new world or device. Nothing can be drawn until its pipelines are ready.
void renderer_create(const scene *scene);

// Whether a scene that has not changed would still gain from another frame.
bool renderer_is_refining(const scene *scene);

// Whether the picture changes with the clock alone.
bool renderer_is_animated(const scene *scene);

// `has_changed`: anything but the clock differs from the last frame.
void renderer_draw(const scene *scene, bool has_changed);
