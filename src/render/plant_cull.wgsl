// Sorts the pooled plants into bins for every view. `cull` runs twice: it counts each bin, `arrange`
// gives each its part of drawn_plants, and then it fills them. Being one program, both runs agree.
#include "render/parts/plant.wgsl"
#include "render/parts/plant_reach.wgsl"

// plant_instance in plants/scatter.h.
struct pooled_plant {
    position: vec3f,
    scale: f32,
    rotation: array<u32, 2>,
    model_and_shelter: u32, // two halves
    random: u32,
}

struct tally {
    site_groups: array<atomic<u32>, 3>, // plant_site.wgsl's dispatch; zeros until the bins are arranged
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
const FINE_SHADOWS_M = 24.0; // casters further from the eye get less
const FIRST_BAND_M = 160.0; // of impostors; each further one starts at the root of 2 times the last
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

fn add_to_bin(view: u32, bin: u32, plant: drawn_plant, dithers: vec2f) {
    let place = atomicAdd(&plant_tally.bins[view * plants.bin_count + bin], 1);
    if (atomicLoad(&plant_tally.site_groups[1]) != 0 && place < MAX_DRAWN_PLANTS) {
        var faded = plant;
        faded.model_and_fade |= pack4x8unorm(vec4f(0, dithers, 0));
        drawn_plants[place] = faded;
    }
}

fn add_to_view(view: u32, plant: drawn_plant, chosen: choice) {
    add_to_bin(view, chosen.bins.x, plant, vec2f(0, chosen.split));
    if (chosen.split < 1) {
        add_to_bin(view, chosen.bins.y, plant, vec2f(chosen.split, 1));
    }
}

// A bit for each view that needs the plant. A caster out of sight counts if its shadow may not be.
fn views_needing(sphere: vec4f, is_cover: bool) -> u32 {
    let bounds = sphere + vec4f(0, 0, 0, WIND_MARGIN_M);
    var views = u32(meets_view(CAMERA, bounds, vec3f(0))) << CAMERA;
    let cascade_end = select(CAMERA, u32(length(sphere.xyz) < COVER_SHADOWS_M.y), is_cover);
    if (plants.first_view < cascade_end && meets_view(CAMERA, bounds, -frame.sun * 40 * sphere.w)) {
        for (var view = u32(!is_cover); view < cascade_end; view++) {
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
    let number = plant.model_and_shelter & 0xffff;
    let random = unpack4x8unorm(plant.random);
    let scale = plant.scale * growth_at(foot, page.reach, random.x);
    if (index >= page.plant_count || number >= plants.model_count || !(scale > 0)) {
        return;
    }
    let model = &plant_models[number];
    let centre = foot + scale * rotated(rotation_unpack(plant.rotation), (*model).centre_m);
    let views = views_needing(vec4f(centre, scale * (*model).radius_m), (*model).is_cover != 0);
    if (views == 0) {
        return;
    }

    var drawn = drawn_plant(foot, scale, plant.rotation, 0, 0, 0, plant.random, 0,
                            number | ((plant.model_and_shelter >> 16) << 24));
    let width_m = 2 * scale * (*model).radius_m * frame.settings.plant_detail;
    if ((views >> CAMERA) != 0) {
        let pixels = width_m * mix(0.92, 1.08, random.y) / (max(length(centre), 0.1) * frame.pixel_angle);
        var chosen = detail_for(number, pixels);
        // Drawn from the front, a forest's pixels are mostly hidden before they are painted.
        let band = u32(clamp(2 * log2(length(centre) / FIRST_BAND_M), 0, IMPOSTOR_BINS - 1));
        chosen.bins = select(chosen.bins, vec2u(band), chosen.bins < vec2u(IMPOSTOR_BINS));
        add_to_view(CAMERA, drawn, chosen);
    }
    if ((*model).is_cover != 0) {
        drawn.scale *= 1 - smoothstep(COVER_SHADOWS_M.x, COVER_SHADOWS_M.y, length(centre));
    }
    let shadow_m = SHADOW_DETAIL * width_m * clamp(FINE_SHADOWS_M / length(foot), 0.4, 1);
    for (var cascades = views & ~(1u << CAMERA); cascades != 0; cascades &= cascades - 1) {
        let view = firstTrailingBit(cascades);
        add_to_view(view, drawn, detail_for(number, shadow_m / plants.views[view].texel_m));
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
    atomicMax(&plant_tally.site_groups[0], (min(first + count, MAX_DRAWN_PLANTS) + SITE_GROUP_SIZE - 1) / SITE_GROUP_SIZE);
    atomicStore(&plant_tally.site_groups[1], 1);
    atomicStore(&plant_tally.site_groups[2], 1);
    let kept = min(count, MAX_DRAWN_PLANTS - first);
    if (id.x % plants.bin_count < IMPOSTOR_BINS) {
        // Instances as small as a quad are slow on many adapters, so this draw is plain vertices.
        plant_draws[id.x] = indexed_draw(IMPOSTOR_VERTICES * kept, 1, IMPOSTOR_VERTICES * first, 0, 0);
    } else {
        plant_draws[id.x].first_instance = first;
        plant_draws[id.x].instance_count = kept;
    }
}
