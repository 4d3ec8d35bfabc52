// The pages that a dispatch fills, one for each step along its Z.
#pragma once
#include "render/compose.h"
#include "render/parts/heights.wgsl"
#include "render/parts/surface.wgsl"

BOUND var<storage> page_jobs: array<page_job>;

// The ground under a texel of the page's slot.
fn job_point(job: page_job, texel: vec2f) -> surface_point {
    let spacing = job.texels.zw;
    let place = job.texels.xy + texel * spacing;
    let ground = ground_find(place, job.ground_level);
    let normal = ground_normal(ground);
    let rise = -normal.xz / max(normal.y, 0.05) * spacing;
    return surface_point(vec3f(place.x, ground_height(ground), place.y), normal, vec3f(spacing.x, rise.x, 0),
                         vec3f(0, rise.y, spacing.y), spacing.x);
}
