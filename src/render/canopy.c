#include "render/canopy.h"

#include "render/pass.h"

static gpu_resource map;

void canopy_replace(const uint8_t *texels, rect area) {
    gpu_texture_write(map, 0, 0, area, texels);
}

void canopy_show(const uint8_t *texels, grid_size size) {
    map = gpu_texture_create((gpu_texture_desc){"canopy_map", "rgba8unorm-srgb", size.width, size.height});
    canopy_replace(texels, (rect){0, 0, size.width, size.height});
}

static void create(const scene *scene UNUSED) {
    canopy_show((uint8_t[4]){0}, (grid_size){1, 1});
}

const render_pass pass_canopy = {.create = create};
