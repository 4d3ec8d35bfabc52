// The little JSON that the editor hands to its script.
#pragma once

#include "base/printer.h"

// Prints a comma, unless the next value is the first of its array or object.
void json_next(printer *out);

// Prints a quoted string.
void json_text(printer *out, const char *text);

// Each prints a member of an object.
void json_text_field(printer *out, const char *name, const char *text);
void json_number_field(printer *out, const char *name, double number);
void json_bool_field(printer *out, const char *name, bool is_true);
void json_array_field(printer *out, const char *name); // the caller prints the values and the "]"
