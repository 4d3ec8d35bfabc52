#include "kernels/transfer.h"

#include "kernels/kernel.h"
#include "kernels/srgb.h"

KERNEL(transfer) {
    GLOBAL float *values = BUFFER(float, 0) + x;
    vf value = saturate_f(load_f32(values));
    store_f32(values, p->to_linear ? srgb_to_linear(value) : linear_to_srgb(value));
}
