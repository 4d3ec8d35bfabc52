// Where the texels of a pyramid's level lie on a site.
#pragma once

#include "bake/site.h"
#include "formats/manifest.h"

// `texels` is the size of level 0, which covers the world exactly.
static inline mask_grid level_grid(const site *site, grid_size texels, int level) {
    double spacing_x_m = site->extent_x_m / texels.width * (1 << level);
    double spacing_z_m = site->extent_z_m / texels.height * (1 << level);
    return (mask_grid){.origin_x_m = site->window.x * site->ground.cell_x_m + spacing_x_m / 2,
                       .origin_z_m = site->window.y * site->ground.cell_z_m + spacing_z_m / 2,
                       .spacing_x_m = spacing_x_m,
                       .spacing_z_m = spacing_z_m};
}
