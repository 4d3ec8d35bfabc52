// The web client's files, built into the binary.
#pragma once

#include "base/basics.h"

typedef struct web_asset {
    const char *path; // below the site's root, such as "index.html" or "knoll.wasm"
    const char *mime_type;
    const uint8_t *data;
    size_t size;
    const uint8_t *gzip_data; // the same bytes, for Content-Encoding: gzip
    size_t gzip_size;
} web_asset;

// Every file, then an entry whose path is NULL. A page such as "lab.html" is also meant to be
// served as "/lab". The pages fetch the world from "world/", relative to themselves.
extern const web_asset web_assets[];

// NULL if there is no such file.
const web_asset *web_asset_find(const char *path);
