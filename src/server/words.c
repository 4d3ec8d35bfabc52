#include "server/words.h"

#include "world/wire.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

bool words_fail(words *words, const char *format, ...) {
    if (!words->mistake[0]) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(words->mistake, sizeof words->mistake, format, arguments);
        va_end(arguments);
    }
    return false;
}

void words_split(words *words, const char *line) {
    words->count = words->taken = 0;
    words->mistake[0] = '\0';
    if (strlen(line) >= sizeof words->text) {
        words_fail(words, "the line is over %d bytes", LINE_BYTES - 1);
        return;
    }
    char *at = memcpy(words->text, line, strlen(line) + 1);
    while (*(at += strspn(at, SPACES)) && *at != '#') {
        bool is_quoted = *at == '"';
        char *word = at + is_quoted;
        at = word + strcspn(word, is_quoted ? "\"" : SPACES);
        if (words->count == MAX_WORDS || (is_quoted && !*at)) {
            words_fail(words, is_quoted ? "a quotation mark is not closed" : "there are too many words");
            return;
        }
        words->list[words->count++] = word;
        if (*at) {
            *at++ = '\0';
        }
    }
}

const char *words_text(words *words, const char *what) {
    if (!words_remain(words)) {
        words_fail(words, "%s is missing", what);
        return "";
    }
    const char *word = words->list[words->taken++];
    if (strlen(word) > sizeof words->mistake / 4 || !text_is_plain(word)) {
        words_fail(words, "%s is too long, or is not UTF-8 text", what);
        return "";
    }
    return word;
}

void words_name(words *words, const char *what, char *name, size_t capacity) {
    const char *word = words_text(words, what);
    if (!word[0] || strlen(word) >= capacity) {
        words_fail(words, "%s must have from 1 to %zu bytes", what, capacity - 1);
        word = "";
    }
    strncpy(name, word, capacity);
}

uint64_t words_id(words *words, const char *what, int base) {
    const char *word = words_text(words, what);
    char *end = NULL;
    errno = 0;
    uint64_t id = strtoull(word, &end, base);
    if (!isxdigit((unsigned char)word[0]) || *end || errno || id == 0) {
        words_fail(words, "%s must be a whole number from 1, not '%s'", what, word);
    }
    return id;
}

int32_t words_thousandths(words *words, const char *what, double low, double high) {
    const char *word = words_text(words, what);
    char *end = NULL;
    double value = strtod(word, &end);
    if (end == word || *end || !(value >= low && value <= high)) {
        return words_fail(words, "%s must be a number from %.10g to %.10g, not '%s'", what, low, high, word);
    }
    return (int32_t)lround(value * 1000.0);
}

bool words_end(words *words) {
    if (words_remain(words)) {
        words_fail(words, "'%s' is one word too many", words_text(words, "the last word"));
    }
    return !words->mistake[0];
}
