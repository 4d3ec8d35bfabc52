// The render passes that geometry is drawn in, and their targets.
#pragma once

#include "render/pass.h"

int cascade_side(const scene *scene);

// Each binds the view's uniforms as `view`. End them with gpu_pass_end.
void geometry_begin_depth(int view);
void geometry_begin_surfaces(void);
