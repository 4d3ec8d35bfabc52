#include "cli/line_reader.h"

#include "base/files.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool read_more(line_reader *reader, int wait_ms) {
    if (poll(&(struct pollfd){reader->file, POLLIN}, 1, wait_ms) <= 0) {
        return false;
    }
    reader->end -= reader->start;
    memmove(reader->buffer, reader->buffer + reader->start, reader->end);
    reader->start = 0;
    size_t room = sizeof reader->buffer - 1 - reader->end;
    if (room == 0) {
        return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s:%" PRIu64 ": the line is too long", reader->name,
                        reader->line_number + 1);
    }
    ssize_t size = read(reader->file, reader->buffer + reader->end, room);
    if (size < 0) {
        return file_fail(reader->job, KNOLL_ERROR_INPUT, reader->name);
    }
    if (memchr(reader->buffer + reader->end, '\0', (size_t)size)) {
        return job_fail(reader->job, KNOLL_ERROR_INPUT, "%s: is UTF-16 or not text; save it as UTF-8",
                        reader->name);
    }
    reader->end += (size_t)size;
    reader->buffer[reader->end] = '\0';
    reader->is_at_end = size == 0;
    return true;
}

const char *line_reader_next(line_reader *reader, int wait_ms) {
    do {
        if (reader->follows_return && reader->start < reader->end) {
            reader->start += reader->buffer[reader->start] == '\n';
            reader->follows_return = false;
        }
        char *line = reader->buffer + reader->start;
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
