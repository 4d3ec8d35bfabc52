#include "formats/georeference.h"

georeference georeference_regrid(const georeference *place, double x, double y, double scale_x,
                                 double scale_y) {
    georeference result = *place;
    // Samples lie at the centres of cells, half a cell in from the corner.
    double columns = x + 0.5 - 0.5 * scale_x;
    double rows = y + 0.5 - 0.5 * scale_y;
    for (int axis = 0; axis < 2; axis++) {
        result.corner[axis] += columns * place->column_step[axis] + rows * place->row_step[axis];
        result.column_step[axis] *= scale_x;
        result.row_step[axis] *= scale_y;
    }
    return result;
}

georeference georeference_local(int height, double cell_x_m, double cell_z_m) {
    return (georeference){.is_placed = true,
                          .corner = {0.0, height * cell_z_m},
                          .column_step = {cell_x_m, 0.0},
                          .row_step = {0.0, -cell_z_m}};
}
