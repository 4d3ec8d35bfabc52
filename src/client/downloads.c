#include "client/downloads.h"

#include "formats/tiles.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_DOWNLOADS = 1024,
    MAX_PATH = 128,
    KEPT_BYTES = 96 << 20,
    MAX_FETCHING = 8,
    MAX_INFLATING = 32,
    WHOLE_FILE = -1,
};

typedef struct download {
    char path[MAX_PATH]; // empty if this record is free
    int entry;
    bytes contents;
    bool is_active;
    bool is_outdated; // the file changed while it was on its way
    int attempts;     // that have failed
    uint32_t frame;   // when it was last asked for
} download;

static download downloads[MAX_DOWNLOADS];
static uint32_t frame;
static size_t kept_bytes;
static int fetching, inflating, failures;

static void drop_contents(download *record) {
    kept_bytes -= record->contents.size;
    client_release(record->contents.data);
    record->contents = (bytes){0};
}

// Frees the record that has gone unused for longest. NULL if all are in use.
static download *forget_oldest(void) {
    download *oldest = NULL;
    for (download *record = downloads; record < downloads + MAX_DOWNLOADS; record++) {
        bool is_idle = record->path[0] && !record->is_active && record->frame + 1 < frame;
        oldest = is_idle && (!oldest || record->frame < oldest->frame) ? record : oldest;
    }
    if (oldest) {
        drop_contents(oldest);
        *oldest = (download){0};
    }
    return oldest;
}

void downloads_begin_frame(void) {
    frame++;
    while (kept_bytes > KEPT_BYTES && forget_oldest()) {
    }
}

// Finds or adds a record.
static download *record_of(const char *path, int entry) {
    download *vacant = NULL;
    for (download *record = downloads; record < downloads + MAX_DOWNLOADS; record++) {
        if (record->entry == entry && strcmp(record->path, path) == 0) {
            record->frame = frame;
            return record;
        }
        vacant = record->path[0] ? vacant : record;
    }
    vacant = vacant ? vacant : forget_oldest();
    if (vacant) {
        *vacant = (download){.entry = entry, .frame = frame};
        snprintf(vacant->path, sizeof vacant->path, "%s", path);
    }
    return vacant;
}

bytes download_file(const char *path) {
    download *file = record_of(path, WHOLE_FILE);
    if (file && !file->contents.data && !file->is_active && fetching < MAX_FETCHING) {
        file->is_active = true;
        fetching++;
        host_download(file - downloads, path, file->attempts);
    }
    return file ? file->contents : (bytes){0};
}

const uint8_t *download_entry(const char *path, int entry, size_t size) {
    download *record = record_of(path, entry);
    if (!record || record->contents.data || record->is_active) {
        return record ? record->contents.data : NULL;
    }
    bytes shard = download_file(path);
    bytes stream;
    if (shard.data && !shard_entry(shard, entry, &stream)) {
        download_reject(path);
    } else if (shard.data && inflating < MAX_INFLATING) {
        record->is_active = true;
        inflating++;
        host_inflate(record - downloads, stream.data, stream.size, size);
    }
    return NULL;
}

void download_reject(const char *path) {
    for (download *record = downloads; record < downloads + MAX_DOWNLOADS; record++) {
        if (record->contents.data && strcmp(record->path, path) == 0) {
            drop_contents(record);
            record->attempts++;
        }
    }
    // Only something on its way brings another frame, in which to ask again.
    download_file(path);
}

void download_renew(const char *path) {
    download *file = record_of(path, WHOLE_FILE);
    if (file) {
        drop_contents(file);
        file->attempts = 0;
        file->is_outdated = file->is_active;
    }
}

bool downloads_are_active(void) {
    return fetching + inflating > 0;
}

int downloads_failures(void) {
    return failures;
}

void download_delivered(int ticket, const uint8_t *data, size_t size) {
    download *record = &downloads[ticket];
    bool is_file = record->entry == WHOLE_FILE;
    record->is_active = false;
    fetching -= is_file;
    inflating -= !is_file;
    if (record->is_outdated) {
        record->is_outdated = false;
    } else if (data) {
        record->contents = (bytes){memcpy(client_allocate(size), data, size), size};
        kept_bytes += size;
    } else if (is_file) {
        record->attempts++;
        failures++;
    } else {
        download_reject(record->path);
    }
}
