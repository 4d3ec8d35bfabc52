// A page is the layers' blend, seen from above.
#include "render/parts/cover.wgsl"
#include "render/parts/page_job.wgsl"

BOUND var page_maps: texture_storage_2d_array<rgba8unorm, write>;

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let job = page_jobs[id.z];
    let point = job_point(job, vec2f(id.xy));
    let blend = layers_at(point, job.cover_level);
    let bump = (blend.bump * ground_frame(point.normal)).xy;
    let texel = job.corner + vec2i(id.xy);
    textureStore(page_maps, texel, 0, vec4f(srgb_from_linear(blend.colour.rgb), blend.colour.a));
    textureStore(page_maps, texel, 1, vec4f(0.5 + 0.5 * bump, blend.finish));
}
