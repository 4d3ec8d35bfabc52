#include "materials/naming.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Poly Haven, ambientCG, Substance, Megascans and the engines' own habits. Words are run together.
static const map_suffix suffixes[] = {
    {"basecolor basecolour albedo color colour col bc alb", 4, false, {[MAP_COLOUR] = 1}},
    {"diffuse diff dif albedotransparency b c d", 3, false, {[MAP_COLOUR] = 1}},
    {"displacement displace disp height h", 4, false, {[MAP_HEIGHT] = 1}},
    {"bump", 1, false, {[MAP_HEIGHT] = 1}},
    {"normalgl normalopengl normalogl norgl nrmgl", 4, false, {[MAP_NORMAL] = 1}},
    {"normaldx normaldirectx nordx nrmdx", 3, true, {[MAP_NORMAL] = 1}},
    {"normal normals nor norm nrm nml n", 2, false, {[MAP_NORMAL] = 1}},
    {"roughness rough rgh r", 4, false, {[MAP_ROUGHNESS] = 1}},
    {"glossiness gloss smoothness", 2, true, {[MAP_ROUGHNESS] = 1}},
    {"ambientocclusion occlusion mixedao ao occ", 4, false, {[MAP_OCCLUSION] = 1}},
    {"arm orm aorm occlusionroughnessmetallic", 3, false, {[MAP_OCCLUSION] = 1, [MAP_ROUGHNESS] = 2}},
    {"ordp ord", 3, false, {[MAP_OCCLUSION] = 1, [MAP_ROUGHNESS] = 2, [MAP_HEIGHT] = 3}},
    {"metallicroughness", 3, false, {[MAP_ROUGHNESS] = 2}},
    {"metallicsmoothness", 2, true, {[MAP_ROUGHNESS] = 4}},
    {"metallic metalness metal specular specularlevel spec reflection refl cavity curvature opacity alpha "
     "mask emission emissive translucency transmission fuzz roughao normalbump bentnormal idmask "
     "preview thumb thumbnail popup sphere render"},
};
static const map_suffix no_suffix = {"", 0, false, {[MAP_COLOUR] = 1}};

enum { MAX_SUFFIX_WORDS = 3 };

typedef enum letter_kind { PUNCTUATION, LOWER, UPPER, DIGIT } letter_kind;

// Other scripts count as lower case, whatever the locale.
static letter_kind kind_of(char letter) {
    if (letter >= '0' && letter <= '9') {
        return DIGIT;
    }
    if (letter >= 'A' && letter <= 'Z') {
        return UPPER;
    }
    return (letter >= 'a' && letter <= 'z') || (uint8_t)letter >= 0x80 ? LOWER : PUNCTUATION;
}

static words words_of(const char *name) {
    words words = {0};
    size_t length = 0;
    letter_kind last = PUNCTUATION;
    for (; *name && length + 3 < sizeof words.text; name++) {
        letter_kind kind = kind_of(*name);
        if (kind != PUNCTUATION) {
            if (kind != last && !(last == UPPER && kind == LOWER)) {
                if (words.count == COUNT_OF(words.start)) {
                    break;
                }
                length += words.count > 0;
                words.start[words.count++] = (uint16_t)length;
            }
            words.text[length++] = (char)(kind == UPPER ? *name - 'A' + 'a' : *name);
        }
        last = kind;
    }
    return words;
}

bool word_is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *found = strstr(list, word); found && length > 0; found = strstr(found + 1, word)) {
        if ((found == list || found[-1] == ' ') && (found[length] == ' ' || found[length] == '\0')) {
            return true;
        }
    }
    return false;
}

static bool is_number(const words *words, int index) {
    return index < words->count && kind_of(word_at(words, index)[0]) == DIGIT;
}

static void remove_words(words *words, int first, int count) {
    words->count -= count;
    memmove(words->start + first, words->start + first + count,
            (size_t)(words->count - first) * sizeof *words->start);
}

// Removes the likes of "2K", "16bit", "LOD0" and "JPG". Returns the resolution.
static int remove_qualifiers(words *words) {
    int resolution_k = 0;
    for (int i = words->count - 1; i >= 0; i--) {
        const char *word = word_at(words, i);
        if (word_is_among(word, "k bit") && i > 0 && is_number(words, i - 1)) {
            i--;
            if (word[0] == 'k') {
                resolution_k = (int)MIN(strtol(word_at(words, i), NULL, 10), 64);
            }
            remove_words(words, i, 2);
        } else if (word_is_among(word, "lod var") && is_number(words, i + 1)) {
            remove_words(words, i, 2);
        } else if (word_is_among(word, "jpg jpeg png exr tif tiff tga webp bmp zip map")) {
            remove_words(words, i, 1);
        }
    }
    return resolution_k;
}

static const map_suffix *suffix_in(const words *words, int first, int count, bool with_letters) {
    char joined[sizeof words->text] = "";
    char *end = joined;
    for (int i = first; i < first + count; i++) {
        end = stpcpy(end, word_at(words, i));
    }
    for (int i = 0; i < COUNT_OF(suffixes); i++) {
        if ((with_letters || joined[1]) && word_is_among(joined, suffixes[i].spellings)) {
            return &suffixes[i];
        }
    }
    return NULL;
}

file_meaning file_meaning_of(const char *file_name, bool with_letters) {
    file_meaning meaning = {.suffix = &no_suffix, .set = words_of(file_name)};
    meaning.resolution_k = remove_qualifiers(&meaning.set);
    int end = meaning.set.count;
    while (end > 0 && is_number(&meaning.set, end - 1)) {
        end--;
    }
    for (int count = MIN(MAX_SUFFIX_WORDS, end); count > 0; count--) {
        const map_suffix *suffix = suffix_in(&meaning.set, end - count, count, with_letters);
        if (suffix) {
            meaning.suffix = suffix;
            remove_words(&meaning.set, end - count, count);
            break;
        }
    }
    return meaning;
}

words set_words_of(const char *name) {
    words words = words_of(name);
    remove_qualifiers(&words);
    return words;
}

void plain_name(const words *words, const char *fallback, char name[MATERIAL_NAME_SIZE]) {
    // The rest is room for a number that tells two sets apart.
    enum { LONGEST = MATERIAL_NAME_SIZE - 8 };
    name[0] = '\0';
    for (int i = 0; i < words->count; i++) {
        char word[LONGEST + 1] = "";
        size_t kept = 0;
        for (const char *letter = word_at(words, i); *letter && kept < LONGEST; letter++) {
            word[kept] = *letter;
            kept += (uint8_t)*letter < 0x80;
        }
        word[kept] = '\0';
        size_t length = strlen(name);
        if (kept > 0 && (length > 0 || !is_number(words, i)) && length + kept <= LONGEST) {
            // As in "snow010a".
            bool joins = length == 0 ||
                         (is_number(words, i - 1) ? kept == 1 && !is_number(words, i) : is_number(words, i));
            snprintf(name + length, MATERIAL_NAME_SIZE - length, "%s%s", joins ? "" : "_", word);
        }
    }
    if (!name[0]) {
        snprintf(name, MATERIAL_NAME_SIZE, "%s", fallback);
    }
}
