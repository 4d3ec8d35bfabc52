// A line of a script or an ask, taken word by word. The first mistake is kept, and later calls do nothing.
#pragma once

#include "base/basics.h"

enum { LINE_BYTES = 4096, MAX_WORDS = 128 };

typedef struct words {
    char text[LINE_BYTES];
    const char *list[MAX_WORDS];
    int count, taken;
    char mistake[400];
} words;

// Words are parted by white space. One in double quotes may hold spaces, and # begins a comment.
void words_split(words *words, const char *line);

// Always false.
bool words_fail(words *words, const char *format, ...) PRINTF_LIKE(2);

static inline bool words_remain(const words *words) {
    return !words->mistake[0] && words->taken < words->count;
}

// `what` names the word in a message, as in "RADIUS".
const char *words_text(words *words, const char *what);
void words_name(words *words, const char *what, char *name, size_t capacity);
uint64_t words_id(words *words, const char *what, int base);

// A decimal number from `low` to `high`, in thousandths: millimetres, for a length.
int32_t words_thousandths(words *words, const char *what, double low, double high);

// True if every word was taken and none was wrong.
bool words_end(words *words);
