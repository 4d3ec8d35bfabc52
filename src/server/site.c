#include "server/site.h"

#include "bake/specimen.h"
#include "formats/world_folder.h"
#include "server/web_assets.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORLD_PREFIX "world/"

static response not_found(void) {
    return response_text(HTTP_STATUS_NOT_FOUND, "There is no such file.\n");
}

static void tag(response *response, const void *identity, size_t size) {
    digest sum = {0};
    digest_add(&sum, identity, size);
    snprintf(response->etag, sizeof response->etag, "\"%s\"", digest_format(sum).text);
}

static response client_file(const char *name, bool takes_gzip) {
    const web_asset *asset = web_asset_find(name);
    if (!asset) {
        asset = web_asset_find(path_format("%s.html", name[0] ? name : "index").text);
    }
    if (!asset) {
        return not_found();
    }
    response found = {
        .status = HTTP_STATUS_OK,
        .type = asset->mime_type,
        .gzipped = takes_gzip,
        .bytes = takes_gzip ? asset->gzip_data : asset->data,
        .size = takes_gzip ? asset->gzip_size : asset->size,
    };
    tag(&found, found.bytes, found.size);
    return found;
}

static bool is_baked(const char *name) {
    return strncmp(name, BAKES_FOLDER "/", strlen(BAKES_FOLDER "/")) == 0 && !strstr(name, "/.");
}

// NULL for a file that is not public.
static const char *public_type(const char *name) {
    if (strcmp(name, POINTER_FILE) == 0) {
        return "application/json";
    }
    if (strcmp(name, PREVIEW_FILE) == 0) {
        return "image/png";
    }
    return is_baked(name) ? "application/octet-stream" : NULL;
}

// A world may come from anyone, so a link in it must not lead to the edits or out of the folder.
static int open_without_links(const char *name) {
    path resolved;
    bool is_direct = realpath(name, resolved.text) && strcmp(resolved.text, name) == 0;
    return is_direct ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

// The lab's specimens are worlds inside the world.
static const char *name_in_own_world(const char *name) {
    size_t prefix = strlen(SPECIMENS_FOLDER "/");
    const char *slash = strncmp(name, SPECIMENS_FOLDER "/", prefix) == 0 ? strchr(name + prefix, '/') : NULL;
    return slash ? slash + 1 : name;
}

static response world_file(const knoll_server *server, const char *name) {
    const char *type = public_type(name_in_own_world(name));
    int file = type ? open_without_links(path_format("%s/%s", server->world.text, name).text) : -1;
    if (file < 0) {
        return not_found();
    }
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        return not_found();
    }
    response found = {.status = HTTP_STATUS_OK,
                      .type = type,
                      .immutable = is_baked(name_in_own_world(name)),
                      .from_file = true,
                      .file = file,
                      .size = (size_t)status.st_size};
    int64_t version[] = {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    tag(&found, version, sizeof version);
    return found;
}

response site_file(const knoll_server *server, const char *name, bool takes_gzip) {
    size_t prefix = strlen(WORLD_PREFIX);
    return strncmp(name, WORLD_PREFIX, prefix) == 0 ? world_file(server, name + prefix)
                                                    : client_file(name, takes_gzip);
}
