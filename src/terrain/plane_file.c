// The file is a row of narrow blocks for each band of the plane, so a tile is one run of the disk and
// its apron costs little. It is read and written, not mapped: the system's cache then takes whatever
// memory is spare without counting as ours, and a failing disk is an error and not a signal.
#include "terrain/plane_file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { BLOCK_COLUMNS = 64, BLOCK_ROWS = 256, TRANSFER_BYTES = 64 << 10, LOCKS = 61 };

struct plane_file {
    job *job;
    int descriptor;
    int blocks_across;
    size_t element_size;
    pthread_mutex_t locks[LOCKS]; // by block, for writers that share its rows
};

// Rows of one block, which are consecutive in the file, and the part of them that is wanted.
typedef struct piece {
    size_t block;
    off_t offset;
    int rows;
    size_t row_bytes, skipped_bytes, wanted_bytes;
    uint8_t *values;
    size_t stride_bytes;
} piece;

// /tmp is often kept in memory.
static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static bool fail(job *job, const char *doing, int error) {
    return job_fail(job, KNOLL_ERROR_OUTPUT,
                    "%s: could not %s what does not fit in memory: %s; set TMPDIR to a folder with room, or "
                    "raise --memory",
                    temporary_folder(), doing, strerror(error));
}

static bool fail_to_claim(job *job, uint64_t size, int error) {
    char doing[64];
    snprintf(doing, sizeof doing, "claim %.0f MiB for", (double)size / (1 << 20));
    return fail(job, doing, error);
}

static int open_unnamed(void) {
    char name[4100];
    snprintf(name, sizeof name, "%s/knoll-XXXXXX", temporary_folder());
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(name);
    }
    return descriptor;
}

bool plane_file_check_room(job *job, uint64_t size) {
    struct statvfs disk;
    if (statvfs(temporary_folder(), &disk) != 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= size) {
        return true; // a folder that cannot be used is reported by the first file
    }
    return fail_to_claim(job, size, ENOSPC);
}

plane_file *plane_file_create(job *job, int width, int height, size_t element_size) {
    plane_file *file = ALLOC(job, plane_file, 1);
    if (!file) {
        return NULL;
    }
    *file = (plane_file){job, open_unnamed(), DIVIDE_UP(width, BLOCK_COLUMNS), element_size};
    off_t size = (off_t)ROUND_UP(width, BLOCK_COLUMNS) * ROUND_UP(height, BLOCK_ROWS) * (off_t)element_size;
    int error = file->descriptor < 0 ? errno : posix_fallocate(file->descriptor, 0, size);
    for (int i = 0; i < LOCKS; i++) {
        pthread_mutex_init(&file->locks[i], NULL);
    }
    if (error != 0) {
        fail_to_claim(job, (uint64_t)size, error);
        plane_file_free(file);
        return NULL;
    }
    return file;
}

void plane_file_free(plane_file *file) {
    if (file && file->descriptor >= 0) {
        close(file->descriptor);
    }
    memory_free(file);
}

static bool transfer(const plane_file *file, const piece *piece, uint8_t *rows, bool writing) {
    size_t size = piece->rows * piece->row_bytes;
    for (size_t done = 0; done < size;) {
        off_t offset = piece->offset + (off_t)done;
        ssize_t moved = writing ? pwrite(file->descriptor, rows + done, size - done, offset)
                                : pread(file->descriptor, rows + done, size - done, offset);
        if (moved == 0 || (moved < 0 && errno != EINTR)) {
            return fail(file->job, writing ? "write" : "read back", moved == 0 ? EIO : errno);
        }
        done += (size_t)MAX(moved, 0);
    }
    return true;
}

static void read_piece(plane_file *file, const piece *piece) {
    uint8_t rows[TRANSFER_BYTES];
    if (!transfer(file, piece, rows, false)) {
        memset(rows, 0, sizeof rows);
    }
    for (int row = 0; row < piece->rows; row++) {
        memcpy(piece->values + row * piece->stride_bytes,
               rows + row * piece->row_bytes + piece->skipped_bytes, piece->wanted_bytes);
    }
}

static void write_piece(plane_file *file, const piece *piece) {
    uint8_t rows[TRANSFER_BYTES];
    pthread_mutex_t *lock = &file->locks[piece->block % LOCKS];
    pthread_mutex_lock(lock);
    if (piece->wanted_bytes == piece->row_bytes || transfer(file, piece, rows, false)) {
        for (int row = 0; row < piece->rows; row++) {
            memcpy(rows + row * piece->row_bytes + piece->skipped_bytes,
                   piece->values + row * piece->stride_bytes, piece->wanted_bytes);
        }
        transfer(file, piece, rows, true);
    }
    pthread_mutex_unlock(lock);
}

static void each_piece(plane_file *file, rect area, uint8_t *values, size_t stride_bytes,
                       void (*move)(plane_file *, const piece *)) {
    size_t size = file->element_size;
    piece piece = {.row_bytes = BLOCK_COLUMNS * size, .stride_bytes = stride_bytes};
    int most_rows = (int)(TRANSFER_BYTES / piece.row_bytes);
    for (int y = area.y; y < area.y + area.height; y += piece.rows) {
        piece.rows = MIN(MIN(area.y + area.height - y, BLOCK_ROWS - y % BLOCK_ROWS), most_rows);
        for (int x = area.x, columns; x < area.x + area.width; x += columns) {
            columns = MIN(area.x + area.width - x, BLOCK_COLUMNS - x % BLOCK_COLUMNS);
            piece.block = (size_t)(y / BLOCK_ROWS) * file->blocks_across + x / BLOCK_COLUMNS;
            piece.offset = (off_t)((piece.block * BLOCK_ROWS + y % BLOCK_ROWS) * piece.row_bytes);
            piece.skipped_bytes = x % BLOCK_COLUMNS * size;
            piece.wanted_bytes = columns * size;
            piece.values = values + (y - area.y) * stride_bytes + (x - area.x) * size;
            move(file, &piece);
        }
    }
}

void plane_file_read(plane_file *file, rect area, uint8_t *values, size_t stride_bytes) {
    each_piece(file, area, values, stride_bytes, read_piece);
}

void plane_file_write(plane_file *file, rect area, const uint8_t *values, size_t stride_bytes) {
    each_piece(file, area, (uint8_t *)values, stride_bytes, write_piece);
}
