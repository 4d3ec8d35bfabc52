// Hummocks and changes of colour over tens and hundreds of metres, which keep ground from looking
// even. They change the light, never the shape.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/parts/surface.wgsl"

struct relief {
    tint: vec3f,
    bump: vec3f,
}

// `character` is the cover's: the shares of rock, of plants and of smooth ground.
fn relief_at(point: surface_point, character: vec3f) -> relief {
    let wrapped = frame.eye_wrapped + point.position;
    let place = wrapped.xz + wrapped.y * vec2f(1, -1); // so that it does not streak down cliffs
    let span_m = sqrt(point.footprint_m * max(length(point.per_x), length(point.per_y)));
    let broad = noise_at(place, 4096, span_m);
    let middle = noise_at(place + 40 * broad.zw, 512, span_m);
    let fine = noise_at(place + 5 * middle.wz, 64, span_m);

    // Plants run from lush to dry, and rock from grey to rusty.
    let rough = (1 - 0.85 * character.z) * frame.settings.relief;
    let lightness = (0.3 * broad.w + 0.3 * middle.w + 0.22 * fine.w) * rough;
    let warmth = (0.55 * broad.z + 0.5 * middle.z + 0.35 * fine.z) * frame.settings.relief;
    let hue = character.y * vec3f(0.7, 0.2, 0.35) + character.x * vec3f(0.25, 0.1, -0.1);
    let slope = (0.06 * broad.xy + 0.16 * middle.xy + 0.1 * fine.xy) * (1 + 1.5 * character.x) * frame.settings.relief;
    return relief(exp2(lightness + warmth * hue), vec3f(-slope.x, 0, -slope.y));
}
