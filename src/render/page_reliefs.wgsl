// A page's relief, at half its resolution: centred heights, their bounds, and the root of their depth.
#include "render/parts/bounds.wgsl"
#include "render/parts/page_job.wgsl"
#include "render/parts/parallax.wgsl"

BOUND var page_maps: texture_2d_array<f32>;
BOUND var page_reliefs: texture_storage_2d<rgba8unorm, write>;

const_assert 2 * BOUNDS_SIDE == SLOT_SIDE;

fn relief_source(square: vec3u, texel: vec2i) -> vec2f {
    let job = page_jobs[square.z];
    let between = vec2f(2 * texel) + 0.5;
    let scale = relief_scale_of(weights_at(job_point(job, between), job.cover_level));
    let uv = atlas_uv(PYRAMID_PAGES, vec2f(job.corner) + between + 0.5);
    let height = textureSampleLevel(page_maps, clamp_sampler, uv, 0, 0).a;
    return vec2f(centred(height, scale), sqrt(scale.depth_m / palette.deepest_relief_m));
}

fn relief_store(square: vec3u, texel: vec2i, value: vec4f) {
    textureStore(page_reliefs, page_jobs[square.z].corner / 2 + texel, value);
}
