// Detail between the size of a material and that of a height cell, which neither of them holds:
// crags on rock, and hummocks and changes of colour elsewhere. It also keeps far ground from
// being flat colour. It changes the light, never the shape.
#pragma once
#include "render/parts/material.wgsl"

struct relief {
    tint: vec3f,
    bump: vec3f,
    openness: f32,
}

// The rock's own material, enlarged to a repeat of `size_m`. `warp` hides the repeats.
fn crags_at(point: surface_point, size_m: f32, warp: vec2f) -> relief {
    let about = &palette.layers[palette.rock_layer];
    let repeats = (frame.eye_wrapped + point.position) / size_m;
    let shares = triplanar_shares(point.normal);
    var sum: material_mix;
    for (var axis = 0; axis < 3; axis++) {
        if (shares[axis] > 0) {
            let axes = projection_along(axis);
            let texel = material_texel(palette.rock_layer, repeats * axes + warp, axes, 1 / size_m, point);
            sum = mix_add(sum, texel, shares[axis]);
        }
    }
    let brightness = luminance(sum.colour.rgb) / max(luminance((*about).mean_albedo), 1e-3);
    let rise = sum.colour.a - (*about).mean_height;
    return relief(vec3f(clamp(brightness, 0.3, 1.8)), sum.bump, saturate(1 + 1.5 * rise));
}

fn relief_add(base: relief, more: relief, tint_share: f32, bump_share: f32) -> relief {
    return relief(base.tint * mix(vec3f(1), more.tint, tint_share), base.bump + more.bump * bump_share,
                  base.openness * mix(1, more.openness, tint_share));
}

// `character` is the cover's: the shares of rock, of plants and of smooth ground.
fn relief_at(point: surface_point, character: vec3f) -> relief {
    let place = (frame.eye_wrapped + point.position).xz;
    let span_m = sqrt(point.footprint_m * max(length(point.per_x), length(point.per_y)));
    let broad = noise_at(place, 2048, span_m);
    let middle = noise_at(place + 40 * broad.zw, 256, span_m);
    let fine = noise_at(place + 4 * middle.wz, 32, span_m);

    // Plants run from lush to dry; bare ground only from dark to light.
    let rough = 1 - 0.85 * character.z;
    let lightness = (0.22 * broad.w + 0.3 * middle.w + 0.3 * fine.w) * rough;
    let dryness = (0.6 * broad.z + 0.55 * middle.z + 0.4 * fine.z) * character.y;
    let slope = (0.10 * broad.xy + 0.22 * middle.xy + 0.2 * fine.xy) * mix(0.5, 1, rough);
    var result = relief(exp2(lightness + dryness * vec3f(0.75, 0.25, 0.3)), vec3f(-slope.x, 0, -slope.y), 1);

    if (palette.rock_layer >= 0 && character.x > 0.02) {
        let share = smoothstep(0.02, 0.7, character.x);
        let warp = noise_at(place, 4096, 64).zw;
        // Close up, the large crags would be a blur, and the material itself takes over.
        let far = smoothstep(0.01, 0.25, point.footprint_m);
        let near = mix(0.4, 1, smoothstep(0.003, 0.03, point.footprint_m));
        if (far > 0) {
            result = relief_add(result, crags_at(point, 256, warp), 0.6 * share * far, 1.3 * share * far);
        }
        result = relief_add(result, crags_at(point, 32, 5 * warp), 0.6 * share * near, share * near);
    }
    let strength = frame.settings.relief;
    return relief_add(relief(vec3f(1), vec3f(0), 1), result, min(strength, 1), strength);
}
