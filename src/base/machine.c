#include "base/machine.h"

#ifdef __wasm__

// The client has one thread, and takes its time from the page.

int machine_cores(void) {
    return 1;
}

uint64_t machine_memory_bytes(void) {
    return UINT32_MAX;
}

double machine_seconds(void) {
    return 0.0;
}

void machine_yield(void) {
}

#else

#include "base/basics.h"
#include "base/cgroup.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

int machine_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

uint64_t machine_memory_bytes(void) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t allowed = cgroup_memory_bytes("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN(installed, allowed);
}

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void machine_yield(void) {
    sched_yield();
}

#endif
