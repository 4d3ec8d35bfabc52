#include "editor/json.h"

#include <string.h>

void json_next(printer *out) {
    if (out->text.size > 0 && !strchr("[{", out->text.data[out->text.size - 1])) {
        print(out, ",");
    }
}

void json_text(printer *out, const char *text) {
    print(out, "\"");
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        print(out, *letter < ' ' || *letter == '"' || *letter == '\\' ? "\\u%04x" : "%c", *letter);
    }
    print(out, "\"");
}

static void begin_field(printer *out, const char *name) {
    json_next(out);
    print(out, "\"%s\":", name);
}

void json_text_field(printer *out, const char *name, const char *text) {
    begin_field(out, name);
    json_text(out, text);
}

void json_number_field(printer *out, const char *name, double number) {
    begin_field(out, name);
    print(out, "%.7g", number);
}

void json_bool_field(printer *out, const char *name, bool is_true) {
    begin_field(out, name);
    print(out, is_true ? "true" : "false");
}

void json_array_field(printer *out, const char *name) {
    begin_field(out, name);
    print(out, "[");
}
