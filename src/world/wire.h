// Bytes for the socket and the store. One function describes each layout and runs in both directions,
// so a writer and its reader cannot disagree. Reading is safe on any bytes: a value that is cut short
// or out of range marks the wire as failed, and every later value reads as its lowest.
#pragma once

#include "base/job.h"

typedef struct wire {
    job *job; // set when writing, NULL when reading
    uint8_t *data;
    size_t at;  // bytes written, or read
    size_t end; // bytes allocated, or there to be read
    bool failed;
} wire;

static inline wire wire_writer(job *job) {
    return (wire){.job = job};
}

static inline wire wire_reader(const void *data, size_t size) {
    return (wire){.data = (uint8_t *)data, .end = size};
}

static inline bool wire_is_reading(const wire *wire) {
    return !wire->job;
}

static inline bool wire_has_more(const wire *reader) {
    return !reader->failed && reader->at < reader->end;
}

// Leaves an empty writer.
void wire_free(wire *writer);

void wire_append(wire *writer, const void *data, size_t size);

// Removes the first `size` bytes that were written.
void wire_drop(wire *writer, size_t size);

// Numbers take seven bits a byte, low bits first. Signed ones are zigzagged.
void wire_u64(wire *wire, uint64_t *value);
void wire_i64(wire *wire, int64_t *value);
void wire_int(wire *wire, int32_t *value, int32_t low, int32_t high);
void wire_bool(wire *wire, bool *value);
void wire_bytes(wire *wire, void *data, size_t size);

// For an enum whose values run from 0 to below `count`.
#define wire_enum(wire, value, count) wire_int(wire, (int32_t *)(value), 0, (count) - 1)

// UTF-8 without control characters, in an array of `capacity` bytes that includes the terminator.
void wire_text(wire *wire, char *text, size_t capacity);
bool text_is_plain(const char *text);

// A grid of words, as the error of predicting each from its neighbours, with zeros in runs.
void wire_grid(wire *wire, uint32_t *words, int width, int height);
