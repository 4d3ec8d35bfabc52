// Follows swagger.yml of Poly-Haven/Public-API. A cached set is a folder of maps and RECORD_NAME,
// which is written with them and lists their checksums.
#include "materials/polyhaven.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/staging.h"
#include "materials/download.h"

#include <jansson.h>
#include <md5.h>
#include <stdlib.h>
#include <string.h>

#define SERVICE_URL "https://api.polyhaven.com"
#define RECORD_NAME "asset.json"

enum { RECORD_VERSION = 1, TEXTURE_TYPE = 1, MAX_ID_LENGTH = 100 };
enum { MAX_JSON_BYTES = 4 << 20, MAX_MAP_BYTES = 256 << 20 };

// For each map, the service's names for it in order of preference. They are also our files' suffixes.
// Heights are worth their 16 bits.
static const struct wanted_map {
    const char *names[3];
    const char *formats[3];
} wanted_maps[] = {
    {{"Diffuse"}, {"jpg", "png"}},
    {{"Displacement"}, {"png", "jpg"}},
    {{"nor_gl", "nor_dx"}, {"jpg", "png"}},
    {{"arm", "Rough"}, {"jpg", "png"}},
};
static const char *const resolutions[] = {"2k", "1k", "4k", NULL};

#define MD5_FUNCTIONS(X) X(MD5Data)

typedef struct fetch {
    job *job;
    const char *id;
    path subject; // for messages
    const char *service;
    struct {
        MD5_FUNCTIONS(LIBRARY_POINTER)
    } md5;
} fetch;

static bool has_checksum(const fetch *fetch, bytes contents, const char *md5) {
    char actual[MD5_DIGEST_STRING_LENGTH];
    return md5 && strcasecmp(fetch->md5.MD5Data(contents.data, contents.size, actual), md5) == 0;
}

static json_t *ask(const fetch *fetch, const char *endpoint) {
    path url = path_format("%s/%s/%s", fetch->service, endpoint, fetch->id);
    bytes body = {0};
    if (!download(fetch->job, fetch->subject.text, url.text, MAX_JSON_BYTES, &body)) {
        return NULL;
    }
    json_t *answer = json_loadb((const char *)body.data, body.size, 0, NULL);
    memory_free(body.data);
    if (!answer) {
        job_fail(fetch->job, KNOLL_ERROR_INPUT, "%s: %s does not answer in JSON; check the connection",
                 fetch->subject.text, url.text);
    }
    return answer;
}

// The best file on offer for a map, and what to call it; NULL if there is none.
static json_t *choose_file(const fetch *fetch, json_t *files, const struct wanted_map *map, path *name) {
    for (const char *const *key = map->names; *key; key++) {
        for (const char *const *resolution = resolutions; *resolution; resolution++) {
            for (const char *const *format = map->formats; *format; format++) {
                json_t *file =
                    json_object_get(json_object_get(json_object_get(files, *key), *resolution), *format);
                if (file) {
                    *name = path_format("%s_%s.%s", fetch->id, *key, *format);
                    return file;
                }
            }
        }
    }
    return NULL;
}

static bool fetch_file(const fetch *fetch, json_t *file, const char *name, staging *out, json_t *checksums) {
    const char *url = NULL;
    const char *md5 = NULL;
    json_int_t size = 0;
    if (json_unpack(file, "{s:s, s:s, s:I}", "url", &url, "md5", &md5, "size", &size) != 0 || size <= 0 ||
        size > MAX_MAP_BYTES) {
        return job_fail(fetch->job, KNOLL_ERROR_INPUT,
                        "%s: the service lists no usable address, checksum and size for %s; try again later",
                        fetch->subject.text, name);
    }
    bytes body = {0};
    if (!download(fetch->job, fetch->subject.text, url, (size_t)size, &body)) {
        return false;
    }
    SCOPED uint8_t *owned = body.data;
    if (body.size != (size_t)size || !has_checksum(fetch, body, md5)) {
        return job_fail(fetch->job, KNOLL_ERROR_INPUT, "%s: %s does not match its checksum; try again later",
                        fetch->subject.text, url);
    }
    json_object_set_new(checksums, name, json_string(md5));
    return staging_write(out, name, body.data, body.size);
}

static bool fetch_maps(const fetch *fetch, staging *out, json_t *checksums) {
    json_auto_t *files = ask(fetch, "files");
    for (int i = 0; i < COUNT_OF(wanted_maps) && job_ok(fetch->job); i++) {
        path name;
        json_t *file = choose_file(fetch, files, &wanted_maps[i], &name);
        if (file) {
            fetch_file(fetch, file, name.text, out, checksums);
        } else if (i == 0) {
            job_fail(fetch->job, KNOLL_ERROR_INPUT,
                     "%s: has no Diffuse map; download the colours you want and give their folder",
                     fetch->subject.text);
        }
    }
    return job_ok(fetch->job);
}

// Returns the record.
static json_t *fetch_set(const fetch *fetch, const char *folder) {
    job *job = fetch->job;
    json_auto_t *info = ask(fetch, "info");
    if (!info) {
        return NULL;
    }
    if (json_integer_value(json_object_get(info, "type")) != TEXTURE_TYPE) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: is not a texture; choose one from polyhaven.com/textures",
                 fetch->subject.text);
        return NULL;
    }
    job_note(job, KNOLL_NOTE_INFO, "%s: downloading into %s", fetch->subject.text, folder);
    json_auto_t *record = json_pack("{s:i, s:O?, s:{}}", "version", RECORD_VERSION, "dimensions",
                                    json_object_get(info, "dimensions"), "md5");
    ON_EXIT(staging_close) staging out = {0};
    if (!staging_open(job, &out, folder) || !fetch_maps(fetch, &out, json_object_get(record, "md5"))) {
        return NULL;
    }
    path staged = staging_path(&out, RECORD_NAME);
    if (json_dump_file(record, staged.text, JSON_INDENT(2)) != 0) {
        file_fail(job, KNOLL_ERROR_OUTPUT, staged.text);
    }
    return staging_commit(&out) ? json_incref(record) : NULL;
}

// The record, if every file that it lists is there and unchanged.
static json_t *cached_set(const fetch *fetch, const char *folder) {
    json_auto_t *record = json_load_file(path_format("%s/" RECORD_NAME, folder).text, 0, NULL);
    json_t *checksums = json_object_get(record, "md5");
    bool whole = json_integer_value(json_object_get(record, "version")) == RECORD_VERSION &&
                 json_object_size(checksums) > 0;
    const char *name = NULL;
    json_t *md5 = NULL;
    json_object_foreach(checksums, name, md5) {
        path file = path_format("%s/%s", folder, name);
        bytes contents = {0};
        whole = whole && path_exists(file.text) &&
                file_read(fetch->job, file.text, MAX_MAP_BYTES, &contents) &&
                has_checksum(fetch, contents, json_string_value(md5));
        memory_free(contents.data);
    }
    return whole ? json_incref(record) : NULL;
}

static bool cache_folder(const fetch *fetch, path *folder) {
    path cache = path_of_user(USER_CACHE);
    if (!cache.text[0]) {
        return job_fail(fetch->job, KNOLL_ERROR_OUTPUT, "%s: there is nowhere to keep it; set XDG_CACHE_HOME",
                        fetch->subject.text);
    }
    *folder = path_format("%s/polyhaven/%s", cache.text, fetch->id);
    return true;
}

// An id goes into addresses and file names as it is.
static bool is_plain_id(const char *id) {
    size_t length = strspn(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return length > 0 && length <= MAX_ID_LENGTH && id[length] == '\0';
}

bool polyhaven_fetch(job *job, const char *id, polyhaven_asset *asset) {
    const char *service = getenv("KNOLL_POLYHAVEN_URL");
    fetch fetch = {job, id, path_format("polyhaven:%s", id), service && service[0] ? service : SERVICE_URL};
    if (!is_plain_id(id)) {
        return job_fail(
            job, KNOLL_ERROR_INPUT,
            "%s: is not an id; give the last part of the asset's address, such as rocky_terrain_02",
            fetch.subject.text);
    }
    if (!library_load(job, MD_SONAME, "checking downloads", MD5_FUNCTIONS(LIBRARY_NAME), &fetch.md5) ||
        !cache_folder(&fetch, &asset->folder)) {
        return false;
    }
    json_auto_t *record = cached_set(&fetch, asset->folder.text);
    if (!record && !(job_ok(job) && (record = fetch_set(&fetch, asset->folder.text)))) {
        return false;
    }
    json_t *sides_mm = json_object_get(record, "dimensions");
    double longer_mm =
        MAX(json_number_value(json_array_get(sides_mm, 0)), json_number_value(json_array_get(sides_mm, 1)));
    asset->size_m = longer_mm >= 10 && longer_mm <= 1e6 ? (float)(longer_mm / 1000) : 0;
    job_note(job, KNOLL_NOTE_INFO, "%s: CC0, from Poly Haven (polyhaven.com/a/%s)", fetch.subject.text, id);
    return true;
}
