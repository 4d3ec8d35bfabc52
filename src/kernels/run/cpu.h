// The CPU side of compute.h.
#pragma once

#include "kernels/run/compute.h"

instruction_set cpu_best_instruction_set(void);

void cpu_launch(instruction_set isa, const kernel_launch *launch);
