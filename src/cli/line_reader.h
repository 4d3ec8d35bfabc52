// Lines from a file or a pipe, with a way to know whether the next one is there yet, which stdio lacks.
// It takes LF, CRLF or CR, and passes over a byte order mark.
#pragma once

#include "base/job.h"

typedef struct line_reader {
    job *job;
    const char *name;
    int file;
    uint64_t line_number; // of the last line given
    bool is_at_end, follows_return;
    size_t start, end;
    char buffer[1 << 16];
} line_reader;

// NULL if no whole line comes within the time, or at the end, or on failure. The text lasts until the next
// call.
const char *line_reader_next(line_reader *reader, int wait_ms);

static inline bool line_reader_is_done(const line_reader *reader) {
    return !job_ok(reader->job) || (reader->is_at_end && reader->start == reader->end);
}
