// Temporal anti-aliasing (after Karis 2014): each frame samples another spot of its pixels, and
// is averaged with the picture so far, moved to where its contents now lie.
#include "render/parts/frame.wgsl"

BOUND var shaded: texture_2d<f32>;
BOUND var history: texture_2d<f32>;
BOUND var clamp_sampler: sampler;
BOUND var resolved: texture_storage_2d<rgba16float, write>;

fn history_at(point: vec2f) -> vec3f {
    return textureSampleLevel(history, clamp_sampler, point / vec2f(frame.size), 0).rgb;
}

// Catmull-Rom, less its four corner taps. Bilinear filtering would blur a little more every frame.
fn sharp_history_at(point: vec2f) -> vec3f {
    let centre = floor(point - 0.5) + 0.5;
    let t = point - centre;
    let before = -0.5 * t * (1 - t) * (1 - t);
    let after = -0.5 * t * t * (1 - t);
    let inner = 1 - before - after;
    let middle = centre + t * (0.5 + t * (2 - 1.5 * t)) / inner;
    let sum = vec4f(history_at(middle), 1) * inner.x * inner.y +
              vec4f(history_at(vec2f(centre.x - 1, middle.y)), 1) * before.x * inner.y +
              vec4f(history_at(vec2f(centre.x + 2, middle.y)), 1) * after.x * inner.y +
              vec4f(history_at(vec2f(middle.x, centre.y - 1)), 1) * inner.x * before.y +
              vec4f(history_at(vec2f(middle.x, centre.y + 2)), 1) * inner.x * after.y;
    return sum.rgb / sum.a;
}

fn blended(pixel: vec2i, current: vec3f) -> vec3f {
    var sum = vec3f(0);
    var squares = vec3f(0);
    var nearness = 0.0;
    for (var index = 0; index < 9; index++) {
        let neighbour = textureLoad(shaded, clamp(pixel + vec2i(index % 3, index / 3) - 1, vec2i(0), frame.size - 1), 0);
        sum += neighbour.rgb / 9;
        squares += neighbour.rgb * neighbour.rgb / 9;
        nearness = max(nearness, neighbour.a);
    }
    // An edge moves with the nearer of its two sides.
    let clip = frame.previous_clip_from_world * vec4f(ray_through(vec2f(pixel) + 0.5), nearness * nearness);
    let point = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * vec2f(frame.size);
    if (clip.w <= 0 || any(point < vec2f(0)) || any(point > vec2f(frame.size))) {
        return current;
    }
    // History unlike anything near the pixel now is of something that has since moved away.
    let spread = 1.25 * sqrt(max(squares - sum * sum, vec3f(0)));
    return mix(current, clamp(sharp_history_at(point), sum - spread, sum + spread), frame.history_share);
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if (any(pixel >= frame.size)) {
        return;
    }
    var colour = textureLoad(shaded, pixel, 0).rgb;
    if (frame.is_still != 0) {
        colour = mix(colour, textureLoad(history, pixel, 0).rgb, frame.history_share);
    } else if (frame.history_share > 0) {
        colour = blended(pixel, colour);
    }
    textureStore(resolved, pixel, vec4f(saturate(colour), 1));
}
