// Parallax wherever pages texture the ground. One read a step serves any number of layers.
#include "render/parts/parallax_pass.wgsl"

BOUND var page_reliefs: texture_2d<f32>;

const IS_FOR_CLIFFS = false;
const SHADOW_STEPS = 6;

struct relief_ray {
    texels: f32,
    depth_m: f32,
    level: i32,
    bottom: vec2f, // where it is at height 0, and its change up to height 1
    span: vec2f,

    // The same in the atlas, for the page that it was last in, and the heights at which it is there.
    uv_bottom: vec2f,
    uv_span: vec2f,
    lowest: f32,
    highest: f32,
}

fn has_relief(level: i32) -> bool {
    return ldexp(pyramids[PYRAMID_PAGES].texel_m.x, level) <= COARSEST_RELIEF_TEXEL_M;
}

fn ray_at_point(point: surface_point, page_level: f32) -> relief_ray {
    let hit = page_find(point.position.xz, i32(page_level));
    let root = textureSampleLevel(page_reliefs, clamp_sampler, atlas_uv(PYRAMID_PAGES, hit.texel), 0).a;
    var ray: relief_ray;
    ray.depth_m = select(0, root * root * palette.deepest_relief_m, has_relief(hit.level));
    ray.level = hit.level;
    return ray;
}

fn ray_aimed(start: relief_ray, bottom: vec3f, span: vec3f) -> relief_ray {
    let texels = abs(span.xz) * ldexp(pyramids[PYRAMID_PAGES].texel_m.zw, vec2i(-start.level - 1));
    return relief_ray(max(texels.x, texels.y), start.depth_m, start.level, bottom.xz, span.xz, vec2f(), vec2f(), 1, 0);
}

// A ray may use half of a page's border, so that it seldom needs the next page at once.
fn enter_page(ray: ptr<function, relief_ray>, ray_height: f32) {
    let hit = page_find((*ray).bottom + (*ray).span * ray_height, (*ray).level);
    let span = (*ray).span * ldexp(pyramids[PYRAMID_PAGES].texel_m.zw, vec2i(-hit.level));
    (*ray).uv_span = atlas_uv(PYRAMID_PAGES, span);
    (*ray).uv_bottom = atlas_uv(PYRAMID_PAGES, hit.texel - span * ray_height);

    let from_centre = hit.texel - (floor(hit.texel / SLOT_SIDE) + 0.5) * SLOT_SIDE;
    let ahead = from_centre * sign(span);
    let per_texel = 1 / max(abs(span), vec2f(1e-6));
    let rise = ((SLOT_SIDE - SLOT_BORDER) / 2 - ahead) * per_texel;
    let fall = ((SLOT_SIDE - SLOT_BORDER) / 2 + ahead) * per_texel;
    (*ray).highest = ray_height + min(rise.x, rise.y);
    (*ray).lowest = ray_height - min(fall.x, fall.y);
}

fn probe(ray: ptr<function, relief_ray>, ray_height: f32) -> relief_probe {
    if (ray_height <= (*ray).lowest || ray_height > (*ray).highest) {
        enter_page(ray, ray_height);
    }
    let under = textureSampleLevel(page_reliefs, clamp_sampler, (*ray).uv_bottom + (*ray).uv_span * ray_height, 0);
    return relief_probe(under.x, under.y, under.z, ray_height - (*ray).lowest);
}

fn ray_march(ray: ptr<function, relief_ray>) -> f32 {
    return march_as_set(ray, frame.settings);
}
