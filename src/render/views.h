// The camera's view and the sun's. Every position is relative to the eye.
#pragma once

#include "render/scene.h"
#include "render/uniforms.h"

#define NEAR_M 0.05f

typedef struct camera_axes {
    vec3s right, up, forward; // unit vectors
    vec2s reach;              // how far the picture's edges lie to the right and up, one metre deep
} camera_axes;

camera_axes camera_axes_of(const scene *scene);

// Through a point of the picture, from (0, 0) at its top left to (1, 1). It is one metre deep.
vec3s camera_ray(const scene *scene, float across, float down);

// The angle that a pixel spans, in the middle of the picture.
float camera_pixel_angle(const scene *scene);

// `jitter` is where each pixel is sampled, in pixels from its centre.
view_uniforms camera_view(const scene *scene, vec2s jitter);

vec3s sun_direction(float hour);
view_uniforms cascade_view(const scene *scene, int cascade, int side_texels);

// False only if the box is surely out of the view.
bool view_sees(const view_uniforms *view, const scene *scene, map_area area, float lowest_m, float highest_m);
