// How plants move. Everything here is in world space and is added after an instance's transform, so
// neither its rotation nor its scale can change the motion.
#pragma once
#include "render/parts/noise.wgsl"
#include "render/wind.h"

BOUND var<uniform> wind: wind_uniforms;

const SWAY_M = 0.2;
const SWAY_RADIANS_PER_S = 2.0;
const BAND_REPEAT_M = GUST_REPEAT_M / 8;
const GUST_PUSH_M = 0.42;
const GUST_SHEEN = 0.9; // how much a gust lightens a blade's tip
const FLUTTER_M = 0.06;
const TRODDEN_M = 0.9; // around a walker
const NO_WALKER = vec2f(1000);

// What one plant feels, worked out once at its foot.
struct breeze {
    sway_m: vec2f,
    gust: f32,     // 0 between the bands, and about 1 in a strong one
    walker: vec2f, // where the nearest one stands
}

// Noise smeared across the wind makes bands without turning the pattern, which would scramble it.
fn gust_at(foot: vec2f) -> f32 {
    let place = frame.eye_wrapped.xz + foot - wind.travel_m;
    let across = vec2f(-wind.towards.y, wind.towards.x);
    var sum = 0.18 * noise_at(place, GUST_REPEAT_M, 8).w; // lulls and squalls, which hide the repeats
    for (var tap = -3; tap <= 3; tap++) {
        sum += noise_at(place + across * 1.8 * f32(tap), BAND_REPEAT_M, 1).z / 7;
    }
    // The fifth power leaves only the crests.
    return 1.15 * pow(smoothstep(-0.55, 0.38, sum), 5) * frame.settings.gusts * min(frame.settings.wind, 1.5);
}

fn nearest_walker(foot: vec3f) -> vec2f {
    var nearest = NO_WALKER;
    for (var index = 0; index < wind.walker_count; index++) {
        let offset = wind.walkers[index].xyz - foot;
        if (abs(offset.y) < 1 && length(offset.xz) < length(nearest)) {
            nearest = offset.xz;
        }
    }
    return foot.xz + nearest;
}

fn breeze_at(foot: vec3f) -> breeze {
    let place = frame.eye_wrapped.xz + foot.xz;
    let noise = noise_at(place - wind.travel_m, BAND_REPEAT_M, 1).zw;
    let phase = SWAY_RADIANS_PER_S * frame.time_s + 2 * PI * (place.yx / 8 + noise);
    let swing = vec2f(sin(phase.x), cos(phase.y)) * saturate(0.5 + noise.y);
    return breeze(SWAY_M * frame.settings.wind * (swing + 0.3 * wind.towards), gust_at(foot.xz),
                  nearest_walker(foot));
}

// Each axis has its own pace and its own grain, so that neighbouring leaves seldom agree.
fn flutter_at(grain: vec3f) -> vec3f {
    let place = frame.eye_wrapped + grain;
    let cycles = 0.5 * place.yzx + 0.25 * place.zxy + frame.time_s * vec3f(0.83, 1.21, 0.67);
    return sin(2 * PI * fract(cycles));
}

// Where a vertex lies in its plant.
struct limb {
    grain: vec3f,  // the plant's foot plus its place in the model, neither turned nor scaled
    moves: i32,    // a MOVES_ constant
    strength: f32, // its material's, and less on a small model
    sway: f32,     // 0 at the ground and 1 at the model's top
    height: f32,   // the same within its own material's part
}

fn wind_offset(felt: breeze, part: limb, position: vec3f) -> vec3f {
    if (part.moves == MOVES_NOT) {
        return vec3f(0);
    }
    let flutter = FLUTTER_M * (frame.settings.wind + felt.gust) * flutter_at(part.grain);
    let push = GUST_PUSH_M * felt.gust * wind.towards;
    if (part.moves == MOVES_AS_LEAVES) {
        let drift = 0.4 * (felt.sway_m + push);
        return part.strength * part.height * (flutter + vec3f(drift.x, 0, drift.y));
    }

    var lean = felt.sway_m + 0.6 * flutter.xz + push * select(0.4, 1, part.moves == MOVES_AS_GRASS);
    let away = position.xz - felt.walker;
    let trodden = saturate(1 - length(away) / TRODDEN_M);
    lean = mix(lean, away / max(length(away), 0.05), trodden);
    // A stalk cannot lean further than it is long, and its tip sinks as it leans.
    lean *= inverseSqrt(1 + dot(lean, lean));
    return part.strength * part.sway * part.sway * vec3f(lean.x, -0.7 * dot(lean, lean), lean.y);
}
