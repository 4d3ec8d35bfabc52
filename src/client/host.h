// What passes between the client and the script that runs it, web/client.ts. Drawing apart.
#pragma once

#include "render/gpu.h"

#define EXPORT(name) __attribute__((export_name(#name)))

// Each of these two ends in one call of `delivered` with its ticket.
// `path` is inside the world folder. A later attempt waits longer, and passes by any cache.
IMPORT(host, download) void host_download(int ticket, const char *path, int attempt);
// Fails on a damaged zlib stream, or one that does not give exactly `inflated_size` bytes.
IMPORT(host, inflate) void host_inflate(int ticket, const uint8_t *stream, size_t size, size_t inflated_size);

IMPORT(host, now) double host_now_ms(void);

// A world has been opened, so its layers are known.
IMPORT(host, opened) void host_opened(void);

// Tells the user why the world, or part of it, cannot be shown.
IMPORT(host, failed) void host_failed(const char *message);

// Memory for what the script passes in. Running out of it ends the client.
EXPORT(allocate) void *client_allocate(size_t size);
EXPORT(release) void client_release(void *block);
