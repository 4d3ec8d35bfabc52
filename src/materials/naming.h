// What a file's name says: which set it belongs to and which maps it holds.
#pragma once

#include "materials/materials.h"

// A name cut at punctuation, capitals and digits, in lower case: "MossyRock02" is mossy, rock, 02.
typedef struct words {
    char text[512]; // each word ends in a zero
    uint16_t start[64];
    int count;
} words;

static inline const char *word_at(const words *words, int index) {
    return words->text + words->start[index];
}

// Whether `word` is one of those in `list`, which has a space between them.
bool word_is_among(const char *word, const char *list);

// A way that tools end a file's name.
typedef struct map_suffix {
    const char *spellings;
    int rank; // of two files with the same map, the higher wins
    bool inverted;
    int8_t channels[MAP_COUNT]; // counted from 1; 0 for a map that is not in the file
} map_suffix;

typedef struct file_meaning {
    const map_suffix *suffix; // never NULL: a name without one is a colour map of the lowest rank
    words set;                // the name without its suffix, resolution and format
    int resolution_k;         // 2 for "2K"; 0 if not given
} file_meaning;

// One-letter suffixes count only `with_letters`, as "rock_c" is more often the third of some rocks.
file_meaning file_meaning_of(const char *file_name, bool with_letters);

// A folder's or zip file's name without resolution and format.
words set_words_of(const char *name);

// The words as a material_source's name; `fallback` if none of them is plain.
void plain_name(const words *words, const char *fallback, char name[MATERIAL_NAME_SIZE]);
