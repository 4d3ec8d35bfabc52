// Sorts the pooled plants into bins for every view. `cull` runs twice: it counts each bin, `arrange`
// gives each its part of drawn_plants, and then it fills them. Being one program, both runs agree.
#include "render/parts/ground_surface.wgsl"
#include "render/parts/plant.wgsl"
#include "render/parts/plant_reach.wgsl"

// plant_instance in plants/scatter.h.
struct pooled_plant {
    position: vec3f,
    scale: f32,
    rotation: array<u32, 2>,
    model: u32,
    random: u32,
}

struct tally {
    is_arranged: atomic<u32>,
    total: atomic<u32>,
    bins: array<atomic<u32>>, // a count, and once arranged the next place to fill
}

struct indexed_draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

BOUND var<storage> pooled_plants: array<pooled_plant>;
BOUND var<storage> listed_pages: array<listed_page>;
BOUND var<storage, read_write> plant_tally: tally;
BOUND var<storage, read_write> plant_draws: array<indexed_draw>;
BOUND var<storage, read_write> drawn_plants: array<drawn_plant>;

const CAMERA = u32(CASCADE_COUNT);
const WIND_MARGIN_M = 0.6;
const CROSS_FADE = 0.14; // a level fades out over this share of its least size
const SHADOW_DETAIL = 0.3; // a shadow's texel counts as this much of a pixel
const COVER_SHADOWS_M = vec2f(7, 13); // where those of grass start to shrink, and where they end

// The bins that a plant goes into. The dithers under `split` show the first, and the rest the second.
struct choice {
    bins: vec2u,
    split: f32,
}

fn detail_for(model: u32, pixels: f32) -> choice {
    let details = &plant_models[model].details;
    var level = 0;
    while (pixels < (*details)[level].x) {
        level++;
    }
    let least = (*details)[level].x;
    let split = select(1, saturate((pixels - least) / (CROSS_FADE * least)), least > 0);
    return choice(vec2u(u32((*details)[level].y), u32((*details)[min(level + 1, DETAIL_LIMIT)].y)), split);
}

// Whether a sphere touches a view anywhere on its way along `path`.
fn meets_view(view: u32, sphere: vec4f, path: vec3f) -> bool {
    for (var index = 0; index < 6; index++) {
        let plane = plants.views[view].planes[index];
        if (dot(plane.xyz, sphere.xyz) + max(dot(plane.xyz, path), 0) + plane.w < -sphere.w) {
            return false;
        }
    }
    return true;
}

// The colour of the ground around a plant, as shading will give it.
fn ground_albedo(point: surface_point) -> vec3f {
    let level = i32(max(pyramid_level(PYRAMID_PAGES, point.footprint_m), 0));
    let material = page_material(point, page_find(point.position.xz, level));
    return material.colour.rgb * relief_at(point, vec3f(0, 1, 0)).tint;
}

fn described(plant: pooled_plant, foot: vec3f, scale: f32, is_seen: bool) -> drawn_plant {
    let felt = breeze_at(foot);
    var drawn = drawn_plant(foot, scale, plant.rotation, pack2x16float(felt.sway_m),
                            pack2x16float(felt.walker - foot.xz), 0, 0, felt.gust, plant.model);
    if (!is_seen) {
        return drawn;
    }
    // Neighbours differ a little, and so do whole stands.
    let tint = 0.6 * unpack4x8snorm(plant.random).zw + noise_at(frame.eye_wrapped.xz + foot.xz, 1024, 8).zw;
    var normal = UP;
    if (plant_models[plant.model].ground_share > 0) {
        normal = smooth_normal(foot);
        let albedo = ground_albedo(surface_point(foot, normal, vec3f(1, 0, 0), vec3f(0, 0, 1), 1));
        drawn.ground = pack4x8unorm(vec4f(sqrt(albedo), smoothstep(6, 110, length(foot))));
    }
    drawn.slope_and_tint = pack4x8snorm(vec4f(normal.xz, tint));
    return drawn;
}

fn add_to_bin(view: u32, bin: u32, plant: drawn_plant, dithers: vec2f, is_filling: bool) {
    let place = atomicAdd(&plant_tally.bins[view * plants.bin_count + bin], 1);
    if (is_filling && place < MAX_DRAWN_PLANTS) {
        var faded = plant;
        faded.model_and_fade |= pack4x8unorm(vec4f(0, dithers, 0));
        drawn_plants[place] = faded;
    }
}

// A bit for each view that needs the plant. A caster out of sight counts if its shadow may not be.
fn views_needing(sphere: vec4f, is_cover: bool) -> u32 {
    let bounds = sphere + vec4f(0, 0, 0, WIND_MARGIN_M);
    var views = u32(meets_view(CAMERA, bounds, vec3f(0))) << CAMERA;
    let cascade_end = select(CAMERA, u32(length(sphere.xyz) < COVER_SHADOWS_M.y), is_cover);
    if (plants.first_view < cascade_end && meets_view(CAMERA, bounds, -frame.sun * 40 * sphere.w)) {
        for (var view = 0u; view < cascade_end; view++) {
            views |= u32(sphere.w > 1.5 * plants.views[view].texel_m && meets_view(view, bounds, vec3f(0))) << view;
        }
    }
    return views;
}

// Each plant shrinks away at a distance of its own, so that no edge shows.
fn growth_at(foot: vec3f, reach: u32, random: f32) -> f32 {
    if (reach == REACH_OF_PROPS) {
        return 1;
    }
    let dwindled = (share_of_reach(foot.xz, reach) - DWINDLING_START) / (1 - DWINDLING_START);
    return saturate((mix(0.4, 1, random) - dwindled) / 0.4);
}

@compute @workgroup_size(POOL_PAGE_PLANTS)
fn cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let page = listed_pages[group.x];
    let plant = pooled_plants[page.first_plant + index];
    let foot = plant.position - frame.eye - plants.eye_remainder;
    let random = unpack4x8unorm(plant.random);
    let scale = plant.scale * growth_at(foot, page.reach, random.x);
    if (index >= page.plant_count || plant.model >= plants.model_count || !(scale > 0)) {
        return;
    }
    let model = &plant_models[plant.model];
    let centre = foot + scale * rotated(rotation_unpack(plant.rotation), (*model).centre_m);
    let views = views_needing(vec4f(centre, scale * (*model).radius_m), (*model).is_cover != 0);
    if (views == 0) {
        return;
    }

    let is_filling = atomicLoad(&plant_tally.is_arranged) != 0;
    let is_seen = (views >> CAMERA) != 0;
    var drawn: drawn_plant;
    if (is_filling) {
        drawn = described(plant, foot, scale, is_seen);
    }
    let width_m = 2 * scale * (*model).radius_m * frame.settings.plant_detail;
    if (is_seen) {
        let pixels = width_m * mix(0.92, 1.08, random.y) / (max(length(centre), 0.1) * frame.pixel_angle);
        let chosen = detail_for(plant.model, pixels);
        add_to_bin(CAMERA, chosen.bins.x, drawn, vec2f(0, chosen.split), is_filling);
        if (chosen.split < 1) {
            add_to_bin(CAMERA, chosen.bins.y, drawn, vec2f(chosen.split, 1), is_filling);
        }
    }
    if ((*model).is_cover != 0) {
        drawn.scale *= 1 - smoothstep(COVER_SHADOWS_M.x, COVER_SHADOWS_M.y, length(centre));
    }
    // A shadow's detail does not depend on the eye, so it never changes within a cascade.
    for (var view = 0u; view < CAMERA; view++) {
        if (((views >> view) & 1) != 0) {
            let chosen = detail_for(plant.model, SHADOW_DETAIL * width_m / plants.views[view].texel_m);
            add_to_bin(view, chosen.bins.x, drawn, vec2f(0, 1), is_filling);
        }
    }
}

@compute @workgroup_size(BIN_GROUP_SIZE)
fn arrange(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= arrayLength(&plant_draws)) {
        return;
    }
    let count = atomicLoad(&plant_tally.bins[id.x]);
    let first = min(atomicAdd(&plant_tally.total, count), MAX_DRAWN_PLANTS);
    atomicStore(&plant_tally.bins[id.x], first);
    atomicStore(&plant_tally.is_arranged, 1);
    plant_draws[id.x].first_instance = first;
    plant_draws[id.x].instance_count = min(count, MAX_DRAWN_PLANTS - first);
}
