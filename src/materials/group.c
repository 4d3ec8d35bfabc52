#include "materials/group.h"

#include "base/memory.h"
#include "materials/guess.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct picture {
    const char *name;
    int folder_length; // of the name, with the slash
    file_meaning meaning;
    char key[sizeof(words){0}.text]; // its set's words run together, so that letter case cannot matter
    bool chosen;
} picture;

static int by_folder(const picture *a, const picture *b) {
    int order = strncmp(a->name, b->name, (size_t)MIN(a->folder_length, b->folder_length));
    return order ? order : a->folder_length - b->folder_length;
}

static int by_set(const picture *a, const picture *b) {
    return by_folder(a, b) ? by_folder(a, b) : strcmp(a->key, b->key);
}

static int by_set_and_name(const void *a, const void *b) {
    return by_set(a, b) ? by_set(a, b) : strcmp(((const picture *)a)->name, ((const picture *)b)->name);
}

// How many pictures from the first are equal to it.
static int run_length(const picture *pictures, int count, int (*compare)(const picture *, const picture *)) {
    int length = 1;
    while (length < count && compare(pictures, pictures + length) == 0) {
        length++;
    }
    return length;
}

// A normal map called "_N" shows that a folder uses one-letter suffixes.
static void read_names(picture *pictures, int count) {
    bool with_letters = false;
    for (int i = 0; i < count; i++) {
        const char *name = pictures[i].name + pictures[i].folder_length;
        with_letters |= file_meaning_of(name, true).suffix->channels[MAP_NORMAL] &&
                        !file_meaning_of(name, false).suffix->channels[MAP_NORMAL];
    }
    for (picture *picture = pictures; picture < pictures + count; picture++) {
        picture->meaning = file_meaning_of(picture->name + picture->folder_length, with_letters);
        char *end = picture->key;
        for (int i = 0; i < picture->meaning.set.count; i++) {
            end = stpcpy(end, word_at(&picture->meaning.set, i));
        }
    }
    qsort(pictures, (size_t)count, sizeof *pictures, by_set_and_name);
}

// Among equal suffixes the sharpest file wins, up to the largest layer that can be packed.
static int preference(const picture *picture) {
    const int best_k = MATERIAL_MAX_SIZE / 1024;
    int k = picture->meaning.resolution_k;
    return picture->chosen ? INT_MAX : 1000 * (picture->meaning.suffix->rank + 1) + (k > best_k ? -k : k);
}

static void choose_maps(const picture *pictures, int count, map_file maps[MAP_COUNT]) {
    for (material_map map = 0; map < MAP_COUNT; map++) {
        int best = 0;
        for (const picture *picture = pictures; picture < pictures + count; picture++) {
            const map_suffix *suffix = picture->meaning.suffix;
            if (suffix->channels[map] && preference(picture) > best) {
                best = preference(picture);
                maps[map] = (map_file){.channel = suffix->channels[map] - 1, .inverted = suffix->inverted};
                snprintf(maps[map].name, sizeof maps[map].name, "%s", picture->name);
            }
        }
    }
}

// Megascans' files bear only a code, and others only "albedo.png"; their folder has the name.
static words best_name(const char *container, const picture *picture) {
    path folder = picture->folder_length ? path_format("%.*s", picture->folder_length - 1, picture->name)
                                         : path_format("%s", container);
    words from_folder = set_words_of(path_base_name(folder.text));
    material_role role = 0;
    bool says_more = !role_of_words(&picture->meaning.set, &role) && role_of_words(&from_folder, &role);
    return says_more || !picture->key[0] ? from_folder : picture->meaning.set;
}

static bool add_set(job *job, const char *container, const picture *pictures, int count, bool alone,
                    found_sets *sets) {
    found_set set = {.source.container = path_format("%s", container)};
    set.name = alone ? best_name(container, pictures) : pictures->meaning.set;
    choose_maps(pictures, count, set.source.maps);
    if (set.source.maps[MAP_COLOUR].name[0]) {
        if (sets->count == MATERIAL_MAX_SETS) {
            return job_fail(job, KNOLL_ERROR_INPUT,
                            "%s: brings the materials past the limit of %d; name a smaller folder", container,
                            MATERIAL_MAX_SETS);
        }
        if (RESERVE(job, sets->at, (size_t)sets->count + 1)) {
            sets->at[sets->count++] = set;
        }
        return job_ok(job);
    }
    for (material_map map = 0; map < MAP_COUNT; map++) {
        if (set.source.maps[map].name[0]) {
            job_note(job, KNOLL_NOTE_WARNING,
                     "%s/%s: left out, as its name makes it a %s map and no colour map is named like it",
                     container, set.source.maps[map].name, material_map_names[map]);
            break;
        }
    }
    return true;
}

static bool has_colour(const picture *pictures, int count) {
    map_file maps[MAP_COUNT] = {0};
    choose_maps(pictures, count, maps);
    return maps[MAP_COLOUR].name[0];
}

static bool group_folder(job *job, const char *container, picture *pictures, int count, bool only_chosen,
                         found_sets *sets) {
    read_names(pictures, count);
    int set_count = 0;
    for (int first = 0, length = 0; first < count; first += length) {
        length = run_length(pictures + first, count - first, by_set);
        set_count += has_colour(pictures + first, length);
    }
    for (int first = 0, length = 0; first < count && job_ok(job); first += length) {
        length = run_length(pictures + first, count - first, by_set);
        bool wanted = !only_chosen;
        for (int i = first; i < first + length; i++) {
            wanted |= pictures[i].chosen;
        }
        if (wanted) {
            add_set(job, container, pictures + first, length, set_count == 1, sets);
        }
    }
    return job_ok(job);
}

bool group_into_sets(job *job, const char *container, const container_listing *files, const char *only,
                     found_sets *sets) {
    SCOPED picture *pictures = ALLOC(job, picture, (size_t)files->count);
    if (!pictures) {
        return false;
    }
    int count = 0;
    for (int i = 0; i < files->count; i++) {
        const char *name = files->at[i].name;
        if (image_has_extension(name)) {
            pictures[count++] = (picture){.name = name,
                                          .folder_length = (int)(path_base_name(name) - name),
                                          .chosen = only && strcmp(name, only) == 0};
        }
    }
    qsort(pictures, (size_t)count, sizeof *pictures, by_set_and_name);
    for (int first = 0, length = 0; first < count && job_ok(job); first += length) {
        length = run_length(pictures + first, count - first, by_folder);
        group_folder(job, container, pictures + first, length, only != NULL, sets);
    }
    return job_ok(job);
}
