#include "plants/portraits.h"

enum { VIEW_SIDE = PLANT_TEXTURE_SIDE / IMPOSTOR_VIEWS };

static void copy_view(const raster *raster, int column, int row, texture layers[2]) {
    for (int i = 0; i < VIEW_SIDE * VIEW_SIDE; i++) {
        if (raster->pixels[i].triangle < 0) {
            continue;
        }
        raster_surface surface = raster_surface_at(raster, &raster->pixels[i]);
        int at =
            4 * ((row * VIEW_SIDE + i / VIEW_SIDE) * PLANT_TEXTURE_SIDE + column * VIEW_SIDE + i % VIEW_SIDE);
        colour_to_bytes(surface.albedo, layers[0].data + at);
        layers[0].data[at + 3] = UINT8_MAX;
        for (int axis = 0; axis < 3; axis++) {
            layers[1].data[at + axis] = (uint8_t)(surface.normal[axis] * 127.0f + 128.0f);
        }
        // Not 0, which marks what was not drawn.
        layers[1].data[at + 3] = (uint8_t)(surface.subsurface_strength * 254.0f + 1.0f);
    }
}

// Each texel that was not drawn takes on its drawn neighbours, so that mips average only what is seen.
static bool finish_normals(job *job, texture *normals) {
    if (!texture_fill_mips(job, normals, 0.0f)) {
        return false;
    }
    plant_layer_bleed(normals, 4);
    normals->content = KNOLL_CONTENT_DATA;
    return texture_fill_mips(job, normals, 0.0f);
}

bool impostor_draw(job *job, const mesh *mesh, const plant_look *looks, mesh_bounds bounds,
                   texture layers[2]) {
    ON_EXIT(raster_free) raster raster = {mesh, looks, bounds, VIEW_SIDE};
    if (!raster_allocate(job, &raster) || !plant_layer_create(job, &layers[0]) ||
        !plant_layer_create(job, &layers[1])) {
        return false;
    }
    for (int row = 0; row < IMPOSTOR_VIEWS; row++) {
        for (int column = 0; column < IMPOSTOR_VIEWS; column++) {
            impostor_view view = impostor_view_at(column, row);
            raster_draw(&raster, &view);
            copy_view(&raster, column, row, layers);
        }
    }
    return plant_layer_finish(job, &layers[0], 0.5f) && finish_normals(job, &layers[1]);
}

bool crown_measure(job *job, const mesh *mesh, const plant_look *looks, crown_view *crown) {
    ON_EXIT(raster_free) raster raster = {mesh, looks, mesh_bounds_of(mesh), VIEW_SIDE};
    if (!raster_allocate(job, &raster)) {
        return false;
    }
    impostor_view view = raster_view_from(0.0f, 0.25f);
    float covered = (float)raster_draw(&raster, &view);
    float pixel_m = 2.0f * raster.bounds.radius_m / VIEW_SIDE;
    *crown = (crown_view){.area_m2 = covered * pixel_m * pixel_m};
    for (int i = 0; i < VIEW_SIDE * VIEW_SIDE; i++) {
        if (raster.pixels[i].triangle >= 0) {
            crown->albedo += raster_surface_at(&raster, &raster.pixels[i]).albedo / covered;
        }
    }
    crown->albedo = saturate3(crown->albedo);
    return true;
}

static float3 lit(raster_surface surface) {
    const float3 skylight = {0.5f, 0.6f, 0.72f};
    const float3 sunlight = {1.9f, 1.75f, 1.45f};
    const float3 towards_sun = {-0.48f, 0.67f, 0.57f};
    float wrap = surface.subsurface_strength;
    float sun = saturate((dot3(surface.normal, towards_sun) + wrap) / (1.0f + wrap));
    return surface.albedo * (sunlight * sun + skylight * (0.65f + 0.3f * surface.normal[Y]));
}

// Four samples a pixel.
bool portrait_draw(job *job, const mesh *mesh, const plant_look *looks, image *row, int place) {
    ON_EXIT(raster_free) raster raster = {mesh, looks, mesh_bounds_of(mesh), 2 * PORTRAIT_SIDE};
    if (!raster_allocate(job, &raster)) {
        return false;
    }
    impostor_view view = raster_view_from(0.05f, 0.03f);
    raster_draw(&raster, &view);
    for (int y = 0; y < PORTRAIT_SIDE; y++) {
        uint8_t *rgba = (uint8_t *)image_row(row, y) + 4 * PORTRAIT_SIDE * place;
        for (int x = 0; x < PORTRAIT_SIDE; x++, rgba += 4) {
            float3 sum = {};
            int covered = 0;
            for (int sample = 0; sample < 4; sample++) {
                const raster_pixel *pixel =
                    &raster.pixels[(2 * y + sample / 2) * raster.side + 2 * x + sample % 2];
                if (pixel->triangle >= 0) {
                    sum += lit(raster_surface_at(&raster, pixel));
                    covered++;
                }
            }
            if (covered > 0) {
                colour_to_bytes(sum / (float)covered, rgba);
                rgba[3] = (uint8_t)(covered * UINT8_MAX / 4);
            }
        }
    }
    return true;
}
