#include "base/text.h"

#include "base/basics.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { COMPARED_LETTERS = 64 };

int text_find(const char *text, const char *const *names) {
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(text, names[i]) == 0) {
            return i;
        }
    }
    return -1;
}

// Levenshtein's distance, except that adding letters is cheap: people leave off a unit or a plural.
static int distance(const char *typed, const char *name) {
    enum { ADD = 1, OTHER = 3 };
    int typed_length = (int)strnlen(typed, COMPARED_LETTERS);
    int name_length = (int)strnlen(name, COMPARED_LETTERS);
    int row[COMPARED_LETTERS + 1];
    for (int j = 0; j <= name_length; j++) {
        row[j] = j * ADD;
    }
    for (int i = 0; i < typed_length; i++) {
        int diagonal = row[0];
        row[0] += OTHER;
        for (int j = 0; j < name_length; j++) {
            bool same = tolower((unsigned char)typed[i]) == tolower((unsigned char)name[j]);
            int replace = diagonal + (same ? 0 : OTHER);
            diagonal = row[j + 1];
            row[j + 1] = MIN(replace, MIN(row[j] + ADD, diagonal + OTHER));
        }
    }
    return row[name_length];
}

const char *text_nearest(const char *text, const char *const *names) {
    const char *nearest = names[0];
    int least = INT_MAX;
    for (int i = 0; names[i]; i++) {
        int mistakes = distance(text, names[i]);
        if (mistakes < least) {
            least = mistakes;
            nearest = names[i];
        }
    }
    return nearest;
}

text_line text_list(const char *const *names) {
    text_line line = {0};
    for (int i = 0; names[i]; i++) {
        size_t used = strlen(line.text);
        const char *joint = names[i + 1] ? ", " : " or ";
        snprintf(line.text + used, sizeof line.text - used, "%s%s", i == 0 ? "" : joint, names[i]);
    }
    return line;
}
