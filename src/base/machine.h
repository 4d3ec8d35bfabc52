// What the process can see of the machine under it.
#pragma once

#include <stdint.h>

enum { MAX_THREADS = 256 };

int machine_cores(void);
uint64_t machine_memory_bytes(void);

// A steady clock with an arbitrary origin.
double machine_seconds(void);

void machine_yield(void);
