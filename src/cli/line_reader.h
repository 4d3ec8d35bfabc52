// Lines from a file or a pipe, with a way to know whether the next one is there yet, which stdio lacks.
// It takes LF, CRLF or CR, and UTF-8 or, after its byte order mark, UTF-16.
#pragma once

#include "base/job.h"

#include <iconv.h>

enum { LINE_READER_PIECE_BYTES = 1 << 15 };

typedef struct line_reader {
    job *job;
    const char *name;
    int file;
    uint64_t line_number; // of the last line given
    bool has_begun, is_at_end, follows_return;
    iconv_t utf16;
    size_t raw_size, start, end;
    char raw[LINE_READER_PIECE_BYTES];
    char text[3 * LINE_READER_PIECE_BYTES]; // an unfinished line, and a piece that decoding has made longer
} line_reader;

// NULL if no whole line comes within the time, or at the end, or on failure. The text lasts until the next
// call.
const char *line_reader_next(line_reader *reader, int wait_ms);

void line_reader_close(line_reader *reader); // but not its file

static inline bool line_reader_is_done(const line_reader *reader) {
    return !job_ok(reader->job) || (reader->is_at_end && reader->start == reader->end);
}
