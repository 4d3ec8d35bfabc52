// Parallax on ground too steep for pages. Each step blends the layers anew, so there are few.
#include "render/parts/parallax_pass.wgsl"

const IS_FOR_CLIFFS = true;
const SHADOW_STEPS = 3;
const STEPS = 10.0;

struct relief_ray {
    texels: f32,
    depth_m: f32,
    point: surface_point, // at height 0
    span: vec3f,
    weights: layer_weights,
    scale: relief_scale,
}

fn ray_at_point(point: surface_point, page_level: f32) -> relief_ray {
    let weights = weights_at(point, cover_level_of(i32(page_level)));
    let scale = relief_scale_of(weights);
    return relief_ray(0, scale.depth_m, point, vec3f(), weights, scale);
}

// The relief is blurred to suit the steps, which would otherwise cut it into slices.
fn ray_aimed(start: relief_ray, bottom: vec3f, span: vec3f) -> relief_ray {
    var ray = start;
    let texel_m = max(start.point.footprint_m, 0.5 * length(span) / STEPS);
    let steps = ground_frame(start.point.normal) * texel_m;
    ray.point = surface_point(bottom, start.point.normal, steps[0], steps[1], start.point.footprint_m);
    ray.span = span;
    ray.texels = length(span) / texel_m;
    return ray;
}

fn probe(ray: ptr<function, relief_ray>, ray_height: f32) -> relief_probe {
    var point = (*ray).point;
    point.position += (*ray).span * ray_height;
    return relief_probe(centred(layers_blended(point, (*ray).weights).colour.a, (*ray).scale), 1, 1, 0);
}

fn ray_march(ray: ptr<function, relief_ray>) -> f32 {
    return march(ray, STEPS, 2);
}
