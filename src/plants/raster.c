#include "plants/raster.h"

#include "base/memory.h"
#include "kernels/maths.h"

#include <math.h>

// Smaller mips have too few texels to keep a shape's coverage.
enum { COARSEST_LEVEL = 5 };

bool raster_allocate(job *job, raster *raster) {
    raster->pixels = ALLOC(job, raster_pixel, (size_t)raster->side * (size_t)raster->side);
    raster->projected = ALLOC(job, float3, raster->mesh->vertex_count);
    return job_ok(job);
}

void raster_free(raster *raster) {
    memory_free(raster->pixels);
    memory_free(raster->projected);
}

impostor_view raster_view_from(float turns_around, float turns_up) {
    float3 level = {LANE(sin_turns_f(turns_around), 0), 0.0f, LANE(cos_turns_f(turns_around), 0)};
    float sine = LANE(sin_turns_f(turns_up), 0);
    float cosine = LANE(cos_turns_f(turns_up), 0);
    impostor_view view = {.right = {level[Z], 0.0f, -level[X]}};
    store3(view.towards_eye, level * cosine + UP * sine);
    store3(view.up, UP * cosine - level * sine);
    return view;
}

static float cross2(float2 a, float2 b) {
    return a[X] * b[Y] - a[Y] * b[X];
}

static void draw_triangle(const raster *raster, int first) {
    const uint32_t *corners = raster->mesh->indices + first;
    float3 origin = raster->projected[corners[0]];
    float3 second = raster->projected[corners[1]];
    float3 third = raster->projected[corners[2]];
    float3 low = min3(origin, min3(second, third));
    float3 high = max3(origin, max3(second, third));
    int left = (int)ceilf(fmaxf(low[X], 0.0f));
    int top = (int)ceilf(fmaxf(low[Y], 0.0f));
    int right = (int)floorf(fminf(high[X], (float)raster->side - 1.0f));
    int bottom = (int)floorf(fminf(high[Y], (float)raster->side - 1.0f));
    second -= origin;
    third -= origin;
    float area = cross2((float2){second[X], second[Y]}, (float2){third[X], third[Y]});
    if (left > right || top > bottom || fabsf(area) < 1e-9f) {
        return;
    }

    const mesh_vertex *vertex = &raster->mesh->vertices[corners[0]];
    const plant_look *look = &raster->looks[vertex->material];
    float2 second_uv = raster->mesh->vertices[corners[1]].uv - vertex->uv;
    float2 third_uv = raster->mesh->vertices[corners[2]].uv - vertex->uv;
    float texels = fabsf(cross2(second_uv, third_uv) / area) * PLANT_TEXTURE_SIDE * PLANT_TEXTURE_SIDE;
    int level = MIN(ilogbf(fmaxf(texels, 1.0f)) / 2, COARSEST_LEVEL);
    const uint8_t *picture = texture_at(&look->picture->texture, level, 0);
    int least_alpha = (int)ceilf(look->material.alpha_cutoff * 255.0f);

    // In four lanes: GCC fills a float2's spare ones with whatever lies near, and denormals there are slow.
    float4 per_column = (float4){third[Y], -second[Y]} / area;
    float4 per_row = (float4){-third[X], second[X]} / area;
    float4 uvs[3] = {
        {vertex->uv[X], vertex->uv[Y]}, {second_uv[X], second_uv[Y]}, {third_uv[X], third_uv[Y]}};
    for (int y = top; y <= bottom; y++) {
        float4 row_shares = per_row * ((float)y - origin[Y]);
        for (int x = left; x <= right; x++) {
            float4 shares = row_shares + per_column * ((float)x - origin[X]);
            if ((shares[X] < 0.0f) | (shares[Y] < 0.0f) | (shares[X] + shares[Y] > 1.0f)) {
                continue;
            }
            raster_pixel *pixel = &raster->pixels[y * raster->side + x];
            float nearness_m = origin[Z] + second[Z] * shares[X] + third[Z] * shares[Y];
            float4 uv = uvs[0] + uvs[1] * shares[X] + uvs[2] * shares[Y];
            if (nearness_m > pixel->nearness_m &&
                plant_layer_texel(picture, PLANT_TEXTURE_SIDE >> level, (float2){uv[X], uv[Y]})[3] >=
                    least_alpha) {
                *pixel = (raster_pixel){first, level, nearness_m, {shares[X], shares[Y]}};
            }
        }
    }
}

int raster_draw(const raster *raster, const impostor_view *view) {
    const mesh *mesh = raster->mesh;
    int pixel_count = raster->side * raster->side;
    for (int i = 0; i < pixel_count; i++) {
        raster->pixels[i] = (raster_pixel){.triangle = -1, .nearness_m = -INFINITY};
    }
    // Pixel centres lie on whole numbers.
    float middle = 0.5f * (float)(raster->side - 1);
    float per_metre = 0.5f * (float)raster->side / raster->bounds.radius_m;
    for (int i = 0; i < mesh->vertex_count; i++) {
        float3 at = mesh->vertices[i].position_m - raster->bounds.centre_m;
        raster->projected[i] =
            (float3){middle + dot3(at, load3(view->right)) * per_metre,
                     middle - dot3(at, load3(view->up)) * per_metre, dot3(at, load3(view->towards_eye))};
    }
    for (int first = 0; first < mesh->index_count; first += 3) {
        draw_triangle(raster, first);
    }
    int covered = 0;
    for (int i = 0; i < pixel_count; i++) {
        covered += raster->pixels[i].triangle >= 0;
    }
    return covered;
}

raster_surface raster_surface_at(const raster *raster, const raster_pixel *pixel) {
    float3 shares = {1.0f - pixel->shares[X] - pixel->shares[Y], pixel->shares[X], pixel->shares[Y]};
    mesh_vertex mixed = {0};
    for (int corner = 0; corner < 3; corner++) {
        const mesh_vertex *vertex = &raster->mesh->vertices[raster->mesh->indices[pixel->triangle + corner]];
        mixed.normal += vertex->normal * shares[corner];
        mixed.colour += vertex->colour * shares[corner];
        mixed.uv += vertex->uv * shares[corner];
        mixed.height += vertex->height * shares[corner];
        mixed.material = vertex->material;
    }
    const plant_look *look = &raster->looks[mixed.material];
    const uint8_t *texel = plant_layer_texel(texture_at(&look->picture->texture, pixel->level, 0),
                                             PLANT_TEXTURE_SIDE >> pixel->level, mixed.uv);
    return (raster_surface){look_albedo(look, texel, mixed.colour, mixed.height), unit3(mixed.normal),
                            look->material.subsurface_strength};
}
