// The numbers in a recipe's layer rules, found in its text so that they can be changed and nothing else is.
#pragma once

#include "formats/recipe_rules.h"

typedef struct recipe_dial {
    int layer, rule;            // the rule is counted within its layer
    char key[RECIPE_NAME_SIZE]; // a mask's, or such as "strength"; in lower case
    const char *side;           // for a mask "above" or "below", otherwise ""
    int end;                    // 0 or 1 in a pair of numbers, otherwise -1
    double value;
    size_t first_byte, byte_count;
    bool is_turned; // `value` is no longer what the text says
} recipe_dial;

// In the order of the text.
typedef struct recipe_dials {
    recipe_dial *at; // free it with memory_free
    int count;
} recipe_dials;

// `text` must be a recipe that parses. One in UTF-16 has no dials.
bool recipe_dials_find(job *job, const char *name, bytes text, recipe_dials *dials);

// Prints the text with the numbers that were turned.
void recipe_dials_print(printer *out, bytes text, const recipe_dials *dials);
