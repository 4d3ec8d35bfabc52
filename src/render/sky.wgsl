// Sunlight scattered once in a round atmosphere, with an even glow standing in for the rest.
#include "render/parts/air.wgsl"

BOUND var sky_map: texture_storage_2d<rgba16float, write>;
BOUND var<storage, read_write> daylight: daylight_uniforms;

const PLANET_RADIUS_M = 6.36e6;
const AIR_DEPTH_M = 6e4;
const OBSERVER = vec3f(0, PLANET_RADIUS_M + 600, 0);
const OZONE_ABSORPTION = vec3f(1.9e-6, 2.3e-6, 0.1e-6); // over the width of a screen's primaries
const NIGHT_SKY = vec3f(0.5e-4, 0.9e-4, 2e-4);

// Of air, haze and ozone.
fn densities_at(position: vec3f) -> vec3f {
    let height_m = max(length(position) - PLANET_RADIUS_M, 0);
    return vec3f(exp(-height_m / vec2f(AIR_HEIGHT_M, HAZE_HEIGHT_M)), saturate(1 - abs(height_m - 25e3) / 15e3));
}

fn extinction_of(densities: vec3f) -> vec3f {
    return AIR_SCATTERING * densities.x + 1.1 * haze_scattering() * densities.y + OZONE_ABSORPTION * densities.z;
}

fn distance_to_space(position: vec3f, direction: vec3f) -> f32 {
    let along_m = dot(position, direction);
    let radius_m = length(position);
    let outer_m = PLANET_RADIUS_M + AIR_DEPTH_M;
    return sqrt(max(along_m * along_m + (outer_m - radius_m) * (outer_m + radius_m), 0)) - along_m;
}

// In both marches the steps grow as a square, since the air is thickest at the start.
fn sunlight_at(position: vec3f, sun: vec3f) -> vec3f {
    let length_m = distance_to_space(position, sun);
    var amounts = vec3f(0);
    for (var along = 0.5 / 12; along < 1; along += 1.0 / 12) {
        amounts += densities_at(position + sun * length_m * along * along) * (2 * along * length_m / 12);
    }
    let dip = -sqrt(saturate(2 * (length(position) / PLANET_RADIUS_M - 1)));
    return exp(-extinction_of(amounts)) * smoothstep(-0.01, 0.01, dot(normalize(position), sun) - dip);
}

fn sky_light(direction: vec3f) -> vec3f {
    let cosine = dot(direction, frame.sun);
    let air_phase = 3 * (1 + cosine * cosine) / (16 * PI);
    let haze_phase = mix(forward_scattering(cosine, 0.3), forward_scattering(cosine, 0.8), 0.4);
    // Light that has scattered before is blue, and comes mostly from the air high overhead.
    let glow = sunlight_at(OBSERVER + UP * 14e3, frame.sun) * vec3f(0.016, 0.03, 0.058) *
               sqrt(saturate(frame.sun.y * 1.5 + 0.12));
    let length_m = distance_to_space(OBSERVER, direction);
    var light = vec3f(0);
    var clear = vec3f(1);
    for (var along = 0.5 / 24; along < 1; along += 1.0 / 24) {
        let position = OBSERVER + direction * length_m * along * along;
        let densities = densities_at(position);
        let sun = sunlight_at(position, frame.sun);
        let scattered = AIR_SCATTERING * densities.x * (sun * air_phase + glow) +
                        haze_scattering() * densities.y * (sun * haze_phase + glow);
        let extinction = extinction_of(densities) + 1e-12;
        let kept = exp(-extinction * (2 * along * length_m / 24));
        light += clear * scattered * (1 - kept) / extinction;
        clear *= kept;
    }
    return 1.2 * PI * light + NIGHT_SKY;
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn paint_sky(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(sky_map));
    textureStore(sky_map, id.xy, vec4f(sky_light(sky_direction(uv)), 1));
}

const DIRECTIONS = 64;
var<workgroup> gathered: array<mat3x3f, DIRECTIONS>;

// Sums the sky over an even spiral of directions.
@compute @workgroup_size(DIRECTIONS)
fn gather_daylight(@builtin(local_invocation_index) index: u32) {
    let rise = (f32(index) + 0.5) / DIRECTIONS;
    let level = vec2f(cos(f32(index) * 2.39996), sin(f32(index) * 2.39996)) * sqrt(1 - rise * rise);
    let light = sky_light(vec3f(level.x, rise, level.y)) * (2.0 / DIRECTIONS);
    let sunward = dot(level, normalize(frame.sun.xz));
    gathered[index] = mat3x3f(light * rise, light * saturate(sunward), light * saturate(-sunward));
    workgroupBarrier();
    if (index > 0) {
        return;
    }
    var sky: mat3x3f;
    for (var other = 0; other < DIRECTIONS; other++) {
        sky += gathered[other];
    }
    // Clouds whiten the sky's light and add to it.
    let sun = sunlight_at(OBSERVER, frame.sun);
    let from_clouds = sun * saturate(frame.sun.y + 0.1) * 0.12 * frame.settings.clouds;
    // The eye adapts, though not fully: dusk still looks darker than noon.
    let brightness = luminance(sun) * (0.25 + 0.75 * saturate(frame.sun.y)) + 1.5 * luminance(sky[0]);
    daylight = daylight_uniforms(sun, 1.5 * pow(brightness + 0.002, -0.8), sky[0] + from_clouds,
                                 sky[1] + from_clouds / 2, sky[2] + from_clouds / 2);
}
