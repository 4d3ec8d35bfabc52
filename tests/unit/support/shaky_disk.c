#include "shaky_disk.h"

#include "test.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 512, MAX_FILE_BYTES = 256 << 20, MAX_SHARED_PAGES = 64 };
enum { DATABASE, WRITE_AHEAD_LOG, ROLLBACK_JOURNAL, FILES };

typedef struct image {
    uint8_t *bytes; // zero beyond `size`
    size_t size;
} image;

typedef struct disk_file {
    bool exists;
    image cached, durable;
    size_t unsynced_start, unsynced_end;
} disk_file;

static struct {
    disk_file files[FILES];
    void *shared_pages[MAX_SHARED_PAGES];
    int operations_left;
    bool has_failed, is_full, is_lying;
} disk;

typedef struct open_file {
    sqlite3_file base;
    disk_file *file;
} open_file;

static disk_file *file_named(const char *name) {
    return &disk.files[path_has_extension(name, "-wal")       ? WRITE_AHEAD_LOG
                       : path_has_extension(name, "-journal") ? ROLLBACK_JOURNAL
                                                              : DATABASE];
}

static bool operation_fails(void) {
    disk.has_failed |= disk.operations_left == 0;
    disk.operations_left -= disk.operations_left > 0;
    return disk.has_failed;
}

static void resize(image *image, size_t size) {
    assert_true(size <= MAX_FILE_BYTES);
    if (size < image->size) {
        memset(image->bytes + size, 0, image->size - size);
    }
    image->size = size;
}

static void erase(disk_file *file) {
    resize(&file->cached, 0);
    resize(&file->durable, 0);
    *file = (disk_file){.cached = file->cached, .durable = file->durable, .unsynced_start = SIZE_MAX};
}

static void make_durable(disk_file *file) {
    if (file->unsynced_start < file->unsynced_end) {
        memcpy(file->durable.bytes + file->unsynced_start, file->cached.bytes + file->unsynced_start,
               file->unsynced_end - file->unsynced_start);
    }
    resize(&file->durable, file->cached.size);
    file->unsynced_start = SIZE_MAX;
    file->unsynced_end = 0;
}

static void note_unsynced(disk_file *file, size_t start, size_t end) {
    file->unsynced_start = MIN(file->unsynced_start, start);
    file->unsynced_end = MAX(file->unsynced_end, end);
}

static int read_file(sqlite3_file *handle, void *data, int size, sqlite3_int64 at) {
    const image *cached = &((open_file *)handle)->file->cached;
    memcpy(data, cached->bytes + at, size);
    return (size_t)at + size <= cached->size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *handle, const void *data, int size, sqlite3_int64 at) {
    disk_file *file = ((open_file *)handle)->file;
    size_t end = (size_t)at + size;
    if (operation_fails()) {
        return SQLITE_IOERR_WRITE;
    }
    if (disk.is_full && end > file->cached.size) {
        return SQLITE_FULL;
    }
    resize(&file->cached, MAX(file->cached.size, end));
    memcpy(file->cached.bytes + at, data, size);
    note_unsynced(file, at, end);
    return SQLITE_OK;
}

static int truncate_file(sqlite3_file *handle, sqlite3_int64 size) {
    disk_file *file = ((open_file *)handle)->file;
    if (operation_fails()) {
        return SQLITE_IOERR_TRUNCATE;
    }
    note_unsynced(file, size, file->cached.size);
    resize(&file->cached, size);
    return SQLITE_OK;
}

static int sync_file(sqlite3_file *handle, int) {
    if (operation_fails()) {
        return SQLITE_IOERR_FSYNC;
    }
    if (!disk.is_lying) {
        make_durable(((open_file *)handle)->file);
    }
    return SQLITE_OK;
}

static int size_of_file(sqlite3_file *handle, sqlite3_int64 *size) {
    *size = (sqlite3_int64)((open_file *)handle)->file->cached.size;
    return SQLITE_OK;
}

static int succeed(sqlite3_file *) {
    return SQLITE_OK;
}

static int lock_file(sqlite3_file *, int) {
    return SQLITE_OK;
}

static int check_lock(sqlite3_file *, int *is_reserved) {
    *is_reserved = 0;
    return SQLITE_OK;
}

static int control_file(sqlite3_file *, int, void *) {
    return SQLITE_NOTFOUND;
}

static int sector_size(sqlite3_file *) {
    return SECTOR_BYTES;
}

// As SQLite's own Unix layer claims.
static int characteristics(sqlite3_file *) {
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int map_shared(sqlite3_file *, int page, int size, int extends, void volatile **mapped) {
    assert_true(page < MAX_SHARED_PAGES);
    if (!disk.shared_pages[page] && extends) {
        disk.shared_pages[page] = calloc(1, size);
    }
    *mapped = disk.shared_pages[page];
    return SQLITE_OK;
}

static int lock_shared(sqlite3_file *, int, int, int) {
    return SQLITE_OK;
}

static void barrier(sqlite3_file *) {
}

static int unmap_shared(sqlite3_file *, int) {
    for (int page = 0; page < MAX_SHARED_PAGES; page++) {
        free(disk.shared_pages[page]);
        disk.shared_pages[page] = NULL;
    }
    return SQLITE_OK;
}

static int open_named(sqlite3_vfs *, const char *name, sqlite3_file *handle, int flags, int *out_flags) {
    static const sqlite3_io_methods methods = {
        2,           succeed,   read_file,   write_file,   truncate_file, sync_file,       size_of_file,
        lock_file,   lock_file, check_lock,  control_file, sector_size,   characteristics, map_shared,
        lock_shared, barrier,   unmap_shared};
    assert_non_null(name); // no temporary files
    *(open_file *)handle = (open_file){{&methods}, file_named(name)};
    file_named(name)->exists = true;
    if (out_flags) {
        *out_flags = flags;
    }
    return SQLITE_OK;
}

static int delete_named(sqlite3_vfs *, const char *name, int) {
    if (operation_fails()) {
        return SQLITE_IOERR_DELETE;
    }
    erase(file_named(name));
    return SQLITE_OK;
}

static int access_named(sqlite3_vfs *, const char *name, int, int *result) {
    *result = file_named(name)->exists;
    return SQLITE_OK;
}

void shaky_disk_reset(void) {
    static sqlite3_vfs vfs;
    if (!vfs.zName) {
        vfs = *sqlite3_vfs_find(NULL);
        vfs.zName = SHAKY_DISK;
        vfs.szOsFile = sizeof(open_file);
        vfs.xOpen = open_named;
        vfs.xDelete = delete_named;
        vfs.xAccess = access_named;
        sqlite3_vfs_register(&vfs, false);
    }
    for (disk_file *file = disk.files; file < disk.files + FILES; file++) {
        if (!file->cached.bytes) { // untouched pages cost nothing
            file->cached.bytes = calloc(1, MAX_FILE_BYTES);
            file->durable.bytes = calloc(1, MAX_FILE_BYTES);
        }
        erase(file);
    }
    disk.is_full = disk.is_lying = false;
    shaky_disk_fail_after(-1);
}

void shaky_disk_fail_after(int operations) {
    disk.operations_left = operations;
    disk.has_failed = false;
}

bool shaky_disk_has_failed(void) {
    return disk.has_failed;
}

void shaky_disk_set_full(bool is_full) {
    disk.is_full = is_full;
}

void shaky_disk_set_lying(bool is_lying) {
    disk.is_lying = is_lying;
}

void shaky_disk_cut_power(uint64_t *random) {
    uint32_t kept_in_four = test_random(random) % 4;
    for (disk_file *file = disk.files; file < disk.files + FILES; file++) {
        size_t longer = MAX(file->cached.size, file->durable.size);
        size_t size = test_random(random) % 2 ? file->cached.size : file->durable.size;
        for (size_t at = 0; at < longer; at += SECTOR_BYTES) {
            if (test_random(random) % 4 >= kept_in_four) {
                memcpy(file->cached.bytes + at, file->durable.bytes + at, SECTOR_BYTES);
            }
        }
        file->cached.size = longer;
        resize(&file->cached, size);
        note_unsynced(file, 0, longer);
        make_durable(file);
    }
}
