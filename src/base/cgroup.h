// The memory limit that a container or a service manager has put on this process.
#pragma once

#include <stdint.h>

// The least limit of the groups in `membership` (/proc/self/cgroup) and of those above them, under
// `mount` (/sys/fs/cgroup), in either version of the interface. UINT64_MAX if there is none.
uint64_t cgroup_memory_bytes(const char *membership, const char *mount);
