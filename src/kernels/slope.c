#include "kernels/slope.h"

#include "kernels/kernel.h"

KERNEL(slope) {
    int stride = p->height_stride;
    GLOBAL const float *centre = BUFFER(const float, 0) + (y + 1) * stride + x + 1;
    vf east = (load_f32(centre + 1) - load_f32(centre - 1)) / (2.0f * p->cell_x_m);
    vf south = (load_f32(centre + stride) - load_f32(centre - stride)) / (2.0f * p->cell_z_m);
    store_f32(BUFFER(float, 1) + y * p->slope_stride + x, sqrt_f(east * east + south * south));
}
