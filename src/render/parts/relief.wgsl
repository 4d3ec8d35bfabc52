// Hummocks and changes of colour over tens and hundreds of metres, which keep ground from looking
// even. They change the light, never the shape.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/parts/planes.wgsl"
#include "render/parts/surface.wgsl"

struct relief {
    tint: vec3f,
    bump: vec3f,
}

// With the tint in stops.
fn relief_on_plane(point: surface_point, axes: projection, character: vec3f) -> relief {
    let place = (frame.eye_wrapped + point.position) * axes;
    let span_m = sqrt(point.footprint_m * max(length(point.per_x), length(point.per_y)));
    let broad = noise_at(place, 4096, span_m);
    let middle = noise_at(place + 40 * broad.zw, 512, span_m);
    let fine = noise_at(place + 5 * middle.wz, 64, span_m);

    // Rock folds along the noise's zero lines, into facets with dark clefts between them.
    let folds = noise_at(place + 14 * middle.zw + 2 * fine.zw, 1024, max(span_m, 9));
    let cleft = (1 - smoothstep(0, 0.07 + 0.004 * span_m, abs(folds.z))) / (1 + 0.05 * span_m);
    let facets = folds.xy * clamp(folds.z * 25, -1, 1) * 1.1 + 0.3 * middle.xy + 0.15 * fine.xy;

    // Plants run from lush to dry, and rock from grey to rusty.
    let mottle = (0.3 * broad.w + 0.3 * middle.w + 0.22 * fine.w) * (1 - 0.85 * character.z);
    let lightness = mottle + character.x * (0.5 * folds.w - 0.5 * cleft);
    let warmth = 0.55 * broad.z + 0.5 * middle.z + 0.35 * fine.z;
    let hue = character.y * vec3f(0.7, 0.2, 0.35) + character.x * vec3f(0.25, 0.1, -0.1);
    let slope = 0.06 * broad.xy + 0.16 * middle.xy + 0.1 * fine.xy + character.x * facets;
    return relief(lightness + warmth * hue, axes * -slope);
}

// `character` is the cover's: the shares of rock, of plants and of smooth ground.
fn relief_at(point: surface_point, character: vec3f) -> relief {
    // Noise bears stretching, so the plane from above keeps all but the steepest ground.
    let shares = plane_shares(point.normal * vec3f(1, 1.5, 1), 10) * frame.settings.relief;
    var sum: relief;
    for (var axes = bits_where(vec4f(shares, 0) > vec4f(0)); axes != 0; axes &= axes - 1) {
        let axis = firstTrailingBit(axes);
        let part = relief_on_plane(point, projection_along(axis), character);
        sum = relief(sum.tint + part.tint * shares[axis], sum.bump + part.bump * shares[axis]);
    }
    return relief(exp2(sum.tint), sum.bump);
}
