#include "kernels/run/cpu.h"

instruction_set cpu_best_instruction_set(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("x86-64-v4")) {
        return ISA_AVX512;
    }
    if (__builtin_cpu_supports("x86-64-v3")) {
        return ISA_AVX2;
    }
#endif
    return ISA_BASELINE;
}

void cpu_launch(instruction_set isa, const kernel_launch *launch) {
    kernel_buffers buffers;
    for (int i = 0; i < KERNEL_BUFFERS; i++) {
        buffers.at[i] = launch->buffers[i].host;
    }
    int width = ROUND_UP(launch->width, KERNEL_ROW_MULTIPLE);
    launch->kernel->on_cpu[isa](launch->params, &buffers, width, launch->height);
}
