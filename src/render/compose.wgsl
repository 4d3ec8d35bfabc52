// A page is the layers' blend, seen from above.
#include "render/compose.h"
#include "render/parts/cover.wgsl"
#include "render/parts/heights.wgsl"

BOUND var<storage> page_jobs: array<page_job>;
BOUND var page_maps: texture_storage_2d_array<rgba8unorm, write>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let job = page_jobs[id.z];
    let spacing = job.texels.zw;
    let place = job.texels.xy + vec2f(id.xy) * spacing;
    let ground = ground_find(place, job.ground_level);
    let normal = ground_normal(ground);
    let rise = -normal.xz / max(normal.y, 0.05) * spacing;
    let point = surface_point(vec3f(place.x, ground_height(ground), place.y), normal,
                              vec3f(spacing.x, rise.x, 0), vec3f(0, rise.y, spacing.y), spacing.x);

    let blend = layers_at(point, job.cover_level);
    let bump = (blend.bump * ground_frame(normal)).xy;
    let texel = job.corner + vec2i(id.xy);
    textureStore(page_maps, texel, 0, vec4f(srgb_from_linear(blend.colour.rgb), blend.colour.a));
    textureStore(page_maps, texel, 1, vec4f(0.5 + 0.5 * bump, blend.finish));
}
