// The twin of src/render/parts/material.wgsl and cover.wgsl: change them together.
#include "kernels/compose.h"

#include "kernels/ground_frame.h"
#include "kernels/kernel.h"
#include "kernels/noise.h"
#include "kernels/rgba.h"
#include "kernels/srgb.h"
#include "kernels/weight_blocks.h"

enum { RED, GREEN, BLUE, HEIGHT, NORMAL_X, NORMAL_Y, ROUGHNESS, OCCLUSION, CHANNELS };
enum { FROM_EAST, FROM_ABOVE, FROM_SOUTH, PROJECTIONS };

// A weighted sum of samples of materials. The normal runs from -1 to 1.
typedef struct blend {
    vf channels[CHANNELS];
    vf total;
} blend;

LANE_FUNCTION void blend_add(blend *sum, const vf *channels, vf share) {
    for (int channel = 0; channel < CHANNELS; channel++) {
        sum->channels[channel] += channels[channel] * share;
    }
    sum->total += share;
}

LANE_FUNCTION void blend_finish(const blend *sum, vf *channels) {
    vf scale = 1.0f / max_f(sum->total, 1e-35f);
    for (int channel = 0; channel < CHANNELS; channel++) {
        channels[channel] = sum->channels[channel] * scale;
    }
}

// What stands higher wins more of the ground, and what has no weight wins none.
LANE_FUNCTION vf blend_share(vf weight, vf height_over_mean, float sharpness) {
    vf power = (log2_f(max_f(weight, 1e-6f)) + 6.0f * height_over_mean) * sharpness;
    return choose_f(weight > 0.0f, exp2_f(max_f(power, -100.0f)), 0.0f);
}

typedef struct material {
    compose_layer layer;
    GLOBAL const uint32_t *texels;
} material;

LANE_FUNCTION void sample_material(const material *material, vf u, vf v, vf *channels) {
    int side = material->layer.side;
    vf x = (u - floor_f(u)) * (float)side - 0.5f;
    vf y = (v - floor_f(v)) * (float)side - 0.5f;
    vi left = to_int(floor_f(x));
    vi top = to_int(floor_f(y));
    bilinear at = {(left & (side - 1)) * 2,
                   ((left + 1) & (side - 1)) * 2,
                   (top & (side - 1)) * (side * 2),
                   ((top + 1) & (side - 1)) * (side * 2),
                   x - floor_f(x),
                   y - floor_f(y)};
    rgba_filter_pairs(material->texels, &at, channels);
    for (int channel = RED; channel <= BLUE; channel++) {
        channels[channel] *= channels[channel];
    }
    channels[NORMAL_X] = channels[NORMAL_X] * 2.0f - 1.0f;
    channels[NORMAL_Y] = channels[NORMAL_Y] * 2.0f - 1.0f;
}

// Hides repeats (after Mikkelsen 2022). Each corner of a lattice of triangles shifts the picture at
// random, and on level ground also turns it; on walls, strata stay level.
LANE_FUNCTION void sample_shuffled(const material *material, vf u, vf v, bool may_turn, vf *channels) {
    vf skewed = u - 0.5f * v;
    vf inside_x = skewed - floor_f(skewed);
    vf inside_y = v - floor_f(v);
    vi far = choose_i(inside_x + inside_y > 1.0f, 1, 0);
    blend sum = {{0}, 0};
#pragma nounroll
    for (int copy = 0; copy < 3; copy++) {
        vi corner_x = copy == 0 ? far : (vi)(copy & 1);
        vi corner_y = copy == 0 ? far : (vi)(copy >> 1);
        vf x = inside_x - to_float(corner_x);
        vf y = inside_y - to_float(corner_y);
        vf weight = max_f(0.9f - max_f(abs_f(x + y), max_f(abs_f(x), abs_f(y))), 0.0f);
        if (!any_lane(weight > 0.0f)) {
            continue;
        }
        vu hash = hash_cell(to_int(floor_f(skewed)) + corner_x, to_int(floor_f(v)) + corner_y, 0);
        vu turn = hash & (may_turn ? 0x30000u : 0u);
        vf sign = choose_f((turn & 0x20000u) != 0, -1.0f, 1.0f);
        vf sine = choose_f((turn & 0x10000u) != 0, sign, 0.0f);
        vf cosine = sign - sine;

        vf sample[CHANNELS];
        x += 0.5f * y;
        sample_material(material, cosine * x + sine * y + rgba_channel(hash, 0) * (1.0f / 256),
                        cosine * y - sine * x + rgba_channel(hash, 1) * (1.0f / 256), sample);
        vf right = sample[NORMAL_X];
        sample[NORMAL_X] = cosine * right + sine * sample[NORMAL_Y];
        sample[NORMAL_Y] = cosine * sample[NORMAL_Y] - sine * right;
        blend_add(&sum, sample, weight * weight * weight * exp2_f(9.0f * (sample[HEIGHT] - 0.5f)));
    }
    blend_finish(&sum, channels);
}

// A texture's plane: where a point lies in it, in metres, and its right and up along the ground's own axes.
typedef struct projection {
    vf share, u_m, v_m;
    vf right_x, right_y, up_x, up_y;
} projection;

LANE_FUNCTION void project(const compose_params *p, vector3 place, vector3 normal, projection *views) {
    vf sizes[PROJECTIONS] = {abs_f(normal.x), abs_f(normal.y), abs_f(normal.z)};
    vf largest = max_f(max_f(sizes[0], sizes[1]), sizes[2]);
    vector3 east = normalise((vector3){normal.y, -normal.x, 0.0f});
    vector3 north = {-normal.z * east.y, normal.z * east.x, normal.x * east.y - normal.y * east.x};
    views[FROM_EAST] = (projection){0.0f, place.z, -place.y, east.z, north.z, east.y, north.y};
    views[FROM_ABOVE] = (projection){0.0f, place.x, place.z, east.x, north.x, -east.z, -north.z};
    views[FROM_SOUTH] = (projection){0.0f, place.x, -place.y, east.x, north.x, east.y, north.y};
    for (int view = 0; view < PROJECTIONS; view++) {
        views[view].share = max_f(pow_f(sizes[view] / largest, p->triplanar_sharpness) - 0.1f, 0.0f);
    }
}

LANE_FUNCTION void sample_triplanar(const material *material, const projection *views, vmask wanted,
                                    vf *channels) {
    blend sum = {{0}, 0};
#pragma nounroll
    for (const projection *view = views; view < views + PROJECTIONS; view++) {
        if (!any_lane(wanted & (view->share > 0.0f))) {
            continue;
        }
        vf u = view->u_m * material->layer.repeats_per_m;
        vf v = view->v_m * material->layer.repeats_per_m;
        vf sample[CHANNELS];
        if (material->layer.is_regular) {
            sample_material(material, u, v, sample);
        } else {
            sample_shuffled(material, u, v, view == views + FROM_ABOVE, sample);
        }
        vf right = sample[NORMAL_X];
        sample[NORMAL_X] = right * view->right_x + sample[NORMAL_Y] * view->up_x;
        sample[NORMAL_Y] = right * view->right_y + sample[NORMAL_Y] * view->up_y;
        blend_add(&sum, sample, view->share);
    }
    blend_finish(&sum, channels);
}

// The offsets of the two weight texels around each texel, and how far it is from one to the other.
LANE_FUNCTION vf find_pair(const compose_axis *axis, vi texel, int stride, vi *first, vi *second) {
    vf place = to_float(axis->first + texel) * axis->weight_scale + axis->weight_offset;
    vi index = to_int(floor_f(place)) - axis->window_first;
    *first = clamp_i(index, 0, axis->window_size - 1) * stride;
    *second = clamp_i(index + 1, 0, axis->window_size - 1) * stride;
    return place - floor_f(place);
}

// They need not total one, as the blend scales them.
LANE_FUNCTION void sample_weights(const compose_params *p, GLOBAL const uint32_t *maps, int x, int y,
                                  vf *weights) {
    bilinear at;
    at.across = find_pair(&p->x, x + lane_index(), 1, &at.left, &at.right);
    at.down = find_pair(&p->z, y, p->x.window_size, &at.top, &at.bottom);
    for (int map = 0; map < WEIGHT_MAPS(p->layer_count); map++) {
        rgba_filter(maps + map * p->x.window_size * p->z.window_size, &at, weights + map * LAYERS_A_MAP);
    }
    for (int layer = LAYERS_A_MAP - 1; p->layer_count <= LAYERS_A_MAP && layer > 0; layer--) {
        weights[layer] -= weights[layer - 1];
    }
}

KERNEL(compose) {
    vf weights[MAX_LAYERS];
    sample_weights(p, BUFFER(const uint32_t, 3), x, y, weights);
    projection views[PROJECTIONS];
    if (p->shows_grain) {
        GLOBAL const float *masks = BUFFER(const float, 2) + y * p->mask_stride + x;
        vector3 place = {(to_float(p->x.first + x + lane_index()) + 0.5f) * p->x.spacing_m,
                         load_f32(masks + MASK_HEIGHT * p->mask_plane),
                         ((float)(p->z.first + y) + 0.5f) * p->z.spacing_m};
        project(p, place, ground_normal(masks, p->mask_plane), views);
    }

    // A sharp blend hides slight layers, so they need not be read.
    vf slightest = min_f(0.002f * p->blend_sharpness * p->blend_sharpness, 0.04f);
    blend sum = {{0}, 0};
#pragma nounroll
    for (int index = 0; index < p->layer_count; index++) {
        vf weight = choose_f(weights[index] > slightest, weights[index], 0.0f);
        if (!any_lane(weight > 0.0f)) {
            continue;
        }
        compose_layer layer = BUFFER(const compose_layer, 0)[index];
        vf sample[CHANNELS] = {
            layer.mean_albedo[0], layer.mean_albedo[1], layer.mean_albedo[2], layer.mean_height, 0.0f, 0.0f,
            layer.mean_roughness, layer.mean_occlusion};
        if (layer.side > 1) {
            material material = {layer, BUFFER(const uint32_t, 1) + layer.first};
            sample_triplanar(&material, views, weight > 0.0f, sample);
        }
        for (int channel = RED; channel <= BLUE; channel++) {
            sample[channel] *= layer.tint[channel];
        }
        blend_add(&sum, sample, blend_share(weight, sample[HEIGHT] - layer.mean_height, p->blend_sharpness));
    }

    vf result[CHANNELS];
    blend_finish(&sum, result);
    for (int channel = RED; channel <= BLUE; channel++) {
        result[channel] = linear_to_srgb(result[channel]);
    }
    result[NORMAL_X] = 0.5f + 0.5f * result[NORMAL_X];
    result[NORMAL_Y] = 0.5f + 0.5f * result[NORMAL_Y];
    GLOBAL uint32_t *page = BUFFER(uint32_t, 4) + p->page_first + y * p->page_stride + x;
    store_u32(page, rgba_pack(result + RED));
    store_u32(page + p->page_plane, rgba_pack(result + NORMAL_X));
}
