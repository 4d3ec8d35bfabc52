#include "render/views.h"

#define FIELD_OF_VIEW_DEG 55.0f // from the bottom of the picture to its top

// The sun of a May day in the northern mid-latitudes.
#define LATITUDE_DEG 42.0f
#define DECLINATION_DEG 14.0f

static const float cascade_radii_m[CASCADE_COUNT] = {10, 42, 180, 760};

camera_axes camera_axes_of(const scene *scene) {
    float yaw = glm_rad(scene->yaw_deg);
    float pitch = glm_rad(scene->pitch_deg);
    float reach_up = tanf(glm_rad(FIELD_OF_VIEW_DEG) / 2);
    camera_axes axes = {
        .right = {{cosf(yaw), 0, sinf(yaw)}},
        .forward = {{sinf(yaw) * cosf(pitch), sinf(pitch), -cosf(yaw) * cosf(pitch)}},
        .reach = {{reach_up * scene->width / scene->height, reach_up}},
    };
    axes.up = glms_vec3_cross(axes.right, axes.forward);
    return axes;
}

vec3s camera_ray(const scene *scene, float across, float down) {
    camera_axes axes = camera_axes_of(scene);
    vec3s ray = glms_vec3_muladds(axes.right, (2 * across - 1) * axes.reach.x, axes.forward);
    return glms_vec3_muladds(axes.up, (1 - 2 * down) * axes.reach.y, ray);
}

float camera_pixel_angle(const scene *scene) {
    return 2 * camera_axes_of(scene).reach.y / scene->height;
}

// From the rows of its matrix, which give clip space's x, y, z and w.
static view_uniforms view_of(vec4s x, vec4s y, vec4s z, vec4s w) {
    view_uniforms view = {
        .clip_from_world = glms_mat4_transpose((mat4s){.col = {x, y, z, w}}),
        .planes = {glms_vec4_add(w, x), glms_vec4_sub(w, x), glms_vec4_add(w, y), glms_vec4_sub(w, y), z,
                   glms_vec4_sub(w, z)},
    };
    for (int i = 0; i < COUNT_OF(view.planes); i++) {
        // The camera's far plane is at infinity, and has no normal.
        view.planes[i] =
            glms_vec4_divs(view.planes[i], MAX(glms_vec3_norm(glms_vec3(view.planes[i])), 1e-9f));
    }
    return view;
}

view_uniforms camera_view(const scene *scene, vec2s jitter) {
    camera_axes axes = camera_axes_of(scene);
    vec3s x = glms_vec3_muladds(axes.forward, -2 * jitter.x / scene->width,
                                glms_vec3_divs(axes.right, axes.reach.x));
    vec3s y =
        glms_vec3_muladds(axes.forward, 2 * jitter.y / scene->height, glms_vec3_divs(axes.up, axes.reach.y));
    return view_of(glms_vec4(x, 0), glms_vec4(y, 0), (vec4s){{0, 0, 0, NEAR_M}}, glms_vec4(axes.forward, 0));
}

vec3s sun_direction(float hour) {
    float turn = (hour - 12) * GLM_PIf / 12;
    float latitude = glm_rad(LATITUDE_DEG);
    float to_pole = sinf(glm_rad(DECLINATION_DEG));
    float off_pole = cosf(glm_rad(DECLINATION_DEG));
    return (vec3s){{-off_pole * sinf(turn), sinf(latitude) * to_pole + cosf(latitude) * off_pole * cosf(turn),
                    sinf(latitude) * off_pole * cosf(turn) - cosf(latitude) * to_pole}};
}

// A row that measures along `axis` from `centre`, in units of `reach_m`. The centre is snapped to
// whole texels in world space, so that shadows do not crawl as the eye moves.
static vec4s cascade_row(vec3s axis, world_point eye, vec3s centre, float reach_m, double texel_m) {
    double eye_m = axis.x * eye.x + axis.y * eye.y + axis.z * eye.z;
    double centre_m = round((eye_m + glms_vec3_dot(axis, centre)) / texel_m) * texel_m;
    return glms_vec4_divs(glms_vec4(axis, eye_m - centre_m), reach_m);
}

view_uniforms cascade_view(const scene *scene, int cascade, int side_texels) {
    vec3s sun = sun_direction(scene->settings.hour);
    vec3s right = glms_vec3_normalize(glms_vec3_cross((vec3s){{0, 1, 0}}, sun));
    float radius_m = cascade_radii_m[cascade];
    float texel_m = 2 * radius_m / side_texels;
    vec3s centre = glms_vec3_scale(camera_axes_of(scene).forward, 0.6f * radius_m);

    // Casters further off than this are mountains, which the horizon maps hold.
    float reach_m = 2 * radius_m + 120;
    vec4s depth = cascade_row(sun, scene->eye, centre, 2 * reach_m, texel_m);
    depth.w += 0.5f;
    view_uniforms view =
        view_of(cascade_row(right, scene->eye, centre, radius_m, texel_m),
                cascade_row(glms_vec3_cross(sun, right), scene->eye, centre, radius_m, texel_m), depth,
                (vec4s){{0, 0, 0, 1}});
    view.texel_m = texel_m;
    return view;
}

bool view_sees(const view_uniforms *view, const scene *scene, map_area area, float lowest_m,
               float highest_m) {
    vec3s box[2] = {point_minus((world_point){area.west_m, lowest_m, area.north_m}, scene->eye),
                    point_minus((world_point){area.east_m, highest_m, area.south_m}, scene->eye)};
    return glms_aabb_frustum(box, (vec4s *)view->planes);
}
