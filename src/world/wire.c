#include "world/wire.h"

#include "base/memory.h"

#include <string.h>

enum { LONGEST_NUMBER_BYTES = 10, FIRST_CAPACITY = 192 };

void wire_free(wire *writer) {
    memory_free(writer->data);
    *writer = wire_writer(writer->job);
}

static bool make_room(wire *writer, size_t size) {
    if (writer->end - writer->at >= size) {
        return true;
    }
    size_t capacity = MAX(MAX(writer->at + size, writer->end * 2), FIRST_CAPACITY);
    if (!RESERVE(writer->job, writer->data, capacity)) {
        writer->failed = true;
        return false;
    }
    writer->end = capacity;
    return true;
}

void wire_append(wire *writer, const void *data, size_t size) {
    if (size && make_room(writer, size)) {
        memcpy(writer->data + writer->at, data, size);
        writer->at += size;
    }
}

void wire_drop(wire *writer, size_t size) {
    writer->at -= size;
    if (writer->at) {
        memmove(writer->data, writer->data + size, writer->at);
    }
}

static uint64_t read_number(wire *reader) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && wire_has_more(reader); shift += 7) {
        uint8_t byte = reader->data[reader->at++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    reader->failed = true;
    return 0;
}

static void write_number(wire *writer, uint64_t value) {
    if (!make_room(writer, LONGEST_NUMBER_BYTES)) {
        return;
    }
    uint8_t *to = writer->data + writer->at;
    for (; value >= 0x80; value >>= 7) {
        *to++ = (uint8_t)value | 0x80;
    }
    *to++ = (uint8_t)value;
    writer->at = (size_t)(to - writer->data);
}

static int64_t read_signed(wire *reader) {
    uint64_t zigzag = read_number(reader);
    return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

static void write_signed(wire *writer, int64_t value) {
    write_number(writer, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}

void wire_u64(wire *wire, uint64_t *value) {
    if (wire_is_reading(wire)) {
        *value = read_number(wire);
    } else {
        write_number(wire, *value);
    }
}

void wire_i64(wire *wire, int64_t *value) {
    if (wire_is_reading(wire)) {
        *value = read_signed(wire);
    } else {
        write_signed(wire, *value);
    }
}

void wire_int(wire *wire, int32_t *value, int32_t low, int32_t high) {
    if (!wire_is_reading(wire)) {
        write_signed(wire, *value);
        return;
    }
    int64_t wide = read_signed(wire);
    wire->failed |= wide < low || wide > high;
    *value = wire->failed ? low : (int32_t)wide;
}

void wire_bool(wire *wire, bool *value) {
    int32_t number = !wire_is_reading(wire) && *value;
    wire_int(wire, &number, 0, 1);
    *value = number;
}

void wire_bytes(wire *wire, void *data, size_t size) {
    if (!wire_is_reading(wire)) {
        wire_append(wire, data, size);
    } else if (wire->failed || wire->end - wire->at < size) {
        wire->failed = true;
        memset(data, 0, size);
    } else {
        memcpy(data, wire->data + wire->at, size);
        wire->at += size;
    }
}

bool text_is_plain(const char *text) {
    // The least code point of each length. U+0080 to U+009F are controls too.
    static const uint32_t least[] = {0x20, 0xa0, 0x800, 0x10000};
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        int following = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
        uint32_t point = *at++ & (following ? 0x7f >> following : 0xff);
        for (int i = 0; i < following; i++) {
            if ((*at & 0xc0) != 0x80) {
                return false;
            }
            point = point << 6 | (*at++ & 0x3f);
        }
        bool is_surrogate = point >= 0xd800 && point < 0xe000;
        if (point < least[following] || point > (following ? 0x10ffffU : 0x7eU) || is_surrogate) {
            return false;
        }
    }
    return true;
}

void wire_text(wire *wire, char *text, size_t capacity) {
    int32_t length = wire_is_reading(wire) ? 0 : (int32_t)strnlen(text, capacity);
    wire_int(wire, &length, 0, (int32_t)capacity - 1);
    wire_bytes(wire, text, (size_t)length);
    if (wire_is_reading(wire)) {
        memset(text + length, 0, capacity - (size_t)length);
        wire->failed |= strlen(text) != (size_t)length || !text_is_plain(text);
    }
}

static uint32_t predict(const uint32_t *word, int x, int y, int width) {
    return (x ? word[-1] : 0) + (y ? word[-width] : 0) - (x && y ? word[-width - 1] : 0);
}

static void write_grid(wire *writer, const uint32_t *word, int width, int height) {
    uint64_t zeros = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, word++) {
            int32_t error = (int32_t)(*word - predict(word, x, y, width));
            if (error && zeros) {
                write_number(writer, zeros - 1);
            }
            if (error || !zeros) {
                write_signed(writer, error);
            }
            zeros = error ? 0 : zeros + 1;
        }
    }
    if (zeros) {
        write_number(writer, zeros - 1);
    }
}

static void read_grid(wire *reader, uint32_t *word, int width, int height) {
    uint64_t zeros = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, word++) {
            uint32_t error = 0;
            if (zeros) {
                zeros--;
            } else if (!(error = (uint32_t)read_signed(reader))) {
                zeros = read_number(reader);
            }
            *word = predict(word, x, y, width) + error;
        }
    }
    reader->failed |= zeros > 0;
}

void wire_grid(wire *wire, uint32_t *words, int width, int height) {
    if (wire_is_reading(wire)) {
        read_grid(wire, words, width, height);
    } else {
        write_grid(wire, words, width, height);
    }
}
