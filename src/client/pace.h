// Spreads work that can wait over frames, by the clock.
#pragma once

#include "render/scene.h"

// Starts the frame's allowance. A moving view can spare little, and a still one has nothing better to
// do. With the clock frozen nobody is watching, and a software adapter is best served by few frames.
void pace_begin_frame(const scene *scene);

// Whether this frame can afford to start another piece of work. What shows an edit may take longer.
bool pace_has_time(bool shows_edit);
