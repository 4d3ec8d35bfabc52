#include "cli/line_reader.h"

#include "base/files.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool fail_not_text(line_reader *reader) {
    return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s: is not text; save it as UTF-8", reader->name);
}

// Moves what has been read to the end of the text. Half a character waits for its other half.
static bool decode(line_reader *reader) {
    char *from = reader->raw;
    char *to = reader->text + reader->end;
    if (!reader->has_begun && (memcmp(from, "\xff\xfe", 2) == 0 || memcmp(from, "\xfe\xff", 2) == 0)) {
        reader->utf16 = iconv_open("UTF-8", "UTF-16");
    }
    reader->has_begun = true;
    size_t room = sizeof reader->text - 1 - reader->end;
    if (!reader->utf16) {
        to = mempcpy(to, from, reader->raw_size);
        reader->raw_size = 0;
    } else if (reader->utf16 == (iconv_t)-1 ||
               (iconv(reader->utf16, &from, &reader->raw_size, &to, &room) == (size_t)-1 &&
                errno != EINVAL)) {
        return fail_not_text(reader);
    }
    memmove(reader->raw, from, reader->raw_size);
    *to = '\0';
    reader->end += strlen(reader->text + reader->end);
    return reader->text + reader->end == to || fail_not_text(reader);
}

static bool read_more(line_reader *reader, int wait_ms) {
    if (poll(&(struct pollfd){reader->file, POLLIN}, 1, wait_ms) <= 0) {
        return false;
    }
    reader->end -= reader->start;
    memmove(reader->text, reader->text + reader->start, reader->end);
    reader->start = 0;
    if (reader->end >= LINE_READER_PIECE_BYTES) {
        return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s:%" PRIu64 ": the line is too long", reader->name,
                        reader->line_number + 1);
    }
    ssize_t size = read(reader->file, reader->raw + reader->raw_size, sizeof reader->raw - reader->raw_size);
    if (size < 0) {
        return file_fail(reader->job, KNOLL_ERROR_INPUT, reader->name);
    }
    reader->raw_size += (size_t)size;
    reader->is_at_end = size == 0;
    return decode(reader);
}

void line_reader_close(line_reader *reader) {
    if (reader->utf16 && reader->utf16 != (iconv_t)-1) {
        iconv_close(reader->utf16);
    }
}

const char *line_reader_next(line_reader *reader, int wait_ms) {
    do {
        if (reader->follows_return && reader->start < reader->end) {
            reader->start += reader->text[reader->start] == '\n';
            reader->follows_return = false;
        }
        char *line = reader->text + reader->start;
        size_t length = strcspn(line, "\r\n");
        if (line[length] || (reader->is_at_end && length > 0)) {
            reader->follows_return = line[length] == '\r';
            reader->start += length + (line[length] != '\0');
            line[length] = '\0';
            reader->line_number++;
            return strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0
                       ? line + strlen(BYTE_ORDER_MARK)
                       : line;
        }
    } while (!reader->is_at_end && read_more(reader, wait_ms));
    return NULL;
}
