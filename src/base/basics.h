// Small things that C lacks.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define DIVIDE_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define ROUND_UP(value, multiple) (DIVIDE_UP(value, multiple) * (multiple))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// A few numbers that take C's operators together. `count` is a power of two.
#define VECTOR(type, count) __attribute__((vector_size(sizeof(type) * (count)))) type
enum { X, Y, Z, W }; // the first four of them

// Calls `function(&variable)` when the variable leaves scope.
#define ON_EXIT(function) __attribute__((cleanup(function)))

typedef struct rect {
    int x, y, width, height;
} rect;

typedef struct bytes {
    uint8_t *data;
    size_t size;
} bytes;
