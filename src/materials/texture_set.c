#include "materials/texture_set.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void texture_set_free(texture_set *set) {
    for (int channel = 0; channel < SET_CHANNELS; channel++) {
        field_free(&set->channels[channel]);
    }
}

void texture_set_report(texture_set *set, const char *format, ...) {
    char clause[sizeof set->report];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    size_t length = strlen(set->report);
    snprintf(set->report + length, sizeof set->report - length, "%s%s", length ? "; " : "", clause);
}
