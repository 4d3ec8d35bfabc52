// Help for messages about names.
#pragma once

// The index in `names` (NULL-terminated) that equals `text` in any letter case, or -1.
int text_find(const char *text, const char *const *names);

// The name that is fewest typing mistakes from `text`. `names` must not be empty.
const char *text_nearest(const char *text, const char *const *names);

typedef struct text_line {
    char text[512];
} text_line;

// "a, b or c"
text_line text_list(const char *const *names);
