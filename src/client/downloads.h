// The world folder's files, fetched and inflated in the background and kept for a while.
// Nothing waits: a call gives no data until it has come, so ask again in a later frame.
// Data stays valid until the next frame or rejection. Whatever fails is fetched again.
#pragma once

#include "client/host.h"

void downloads_begin_frame(void);

bytes download_file(const char *path);

// An entry of a shard (see formats/tiles.h), inflated to exactly `size` bytes.
const uint8_t *download_entry(const char *path, int entry, size_t size);

// Fetches a file anew that was found to be damaged, after a pause that grows each time.
void download_reject(const char *path);

// Fetches a file anew that has changed, at once.
void download_renew(const char *path);

// Whether anything is on its way.
bool downloads_are_active(void);

// How many fetches have failed so far.
int downloads_failures(void);

// `data` is NULL after a failure.
EXPORT(delivered) void download_delivered(int ticket, const uint8_t *data, size_t size);
