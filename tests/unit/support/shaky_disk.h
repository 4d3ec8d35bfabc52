// A disk in memory for SQLite that can fill up, die in the middle of a write, and lose power.
// There is one, for one connection at a time.
#pragma once

#include "base/basics.h"

#define SHAKY_DISK "shaky"

// Empty and healthy. It is registered as the VFS SHAKY_DISK.
void shaky_disk_reset(void);

// After this many more writes and syncs, all of them fail. -1 mends the disk.
void shaky_disk_fail_after(int operations);
bool shaky_disk_has_failed(void);

// While it is full, no file can grow.
void shaky_disk_set_full(bool is_full);

// A disk that only pretends to sync, to show that the tests would notice.
void shaky_disk_set_lying(bool is_lying);

// Each sector that was written since its file's last sync keeps either its old or its new bytes.
void shaky_disk_cut_power(uint64_t *random);
