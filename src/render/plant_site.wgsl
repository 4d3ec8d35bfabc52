// Tells each drawn plant what its site is like: the wind there, and for grass the ground.
#include "render/parts/ground_surface.wgsl"
#include "render/parts/plant.wgsl"
#include "render/parts/plant_reach.wgsl"

BOUND var<storage, read_write> drawn_plants: array<drawn_plant>;

// The colour of the ground around a plant, as shading will give it.
fn ground_albedo(foot: vec3f, normal: vec3f) -> vec3f {
    let point = surface_point(foot, normal, vec3f(1, 0, 0), vec3f(0, 0, 1), 1);
    let level = i32(max(pyramid_level(PYRAMID_PAGES, point.footprint_m), 0));
    return page_material(point, page_find(foot.xz, level)).colour.rgb * relief_at(point, vec3f(0, 1, 0)).tint * colour_gain(foot.xz, cover_level_of(level));
}

// Grass on stone or earth is straw, never grey or red; and even on dark ground it catches the light.
fn as_grass(albedo: vec3f) -> vec3f {
    let green = clamp(albedo.g, 0.075, 0.26);
    return green * min(albedo / max(albedo.g, 1e-4), vec3f(0.95, 1, 0.3));
}

@compute @workgroup_size(SITE_GROUP_SIZE)
fn describe_site(@builtin(global_invocation_id) id: vec3u) {
    var plant = drawn_plants[id.x];
    let felt = breeze_at(plant.foot);
    plant.sway_m = pack2x16float(felt.sway_m);
    plant.walker = pack2x16float(felt.walker - plant.foot.xz);
    plant.gust = felt.gust;

    var normal = UP;
    if (plant_models[model_of(plant)].ground_share > 0) {
        normal = smooth_normal(plant.foot);
        let albedo = ground_albedo(plant.foot, normal);
        // Props are drawn even where nothing is scattered.
        let distant = smoothstep(6, DWINDLING_START * max(plants.reach_m[REACH_OF_COVER], 50), length(plant.foot));
        plant.ground = pack4x8unorm(vec4f(sqrt(mix(as_grass(albedo), albedo, distant * distant)), distant));
    }
    // Neighbours differ a little, and so do whole stands.
    let stand = noise_at(frame.eye_wrapped.xz + plant.foot.xz, 1024, 8).zw;
    plant.slope_and_tint = pack4x8snorm(vec4f(normal.xz, 0.6 * unpack4x8snorm(plant.slope_and_tint).zw + stand));
    drawn_plants[id.x] = plant;
}
