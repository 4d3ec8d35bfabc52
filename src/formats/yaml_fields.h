// Reads a YAML document into structs, from tables of fields. Every mistake names its line.
#pragma once

#include "base/files.h"
#include "base/printer.h"

#include <locale.h>
#include <yaml.h>

enum { YAML_MAX_BYTES = 1 << 20, YAML_MAX_DEPTH = 16, YAML_MAX_FIELDS = 40 };

typedef struct yaml_file {
    job *job;
    const char *name; // for messages
    path folder;      // that relative paths start from
    yaml_document_t document;
    bool loaded;
    locale_t outer_locale; // numbers are read with a decimal point, whatever the program has set
} yaml_file;

typedef struct yaml_field yaml_field;
typedef bool yaml_reader(yaml_file *file, const yaml_field *field, yaml_node_t *node);

struct yaml_field {
    const char *key;
    yaml_reader *read;
    void *target;
    double low, high;           // for numbers, inclusive
    int count;                  // how many numbers, or the size of a text's buffer
    const char *const *choices; // NULL-terminated
    int tag;                    // for a reader that serves several keys
};

yaml_reader yaml_double, yaml_float, yaml_integer, yaml_boolean;
yaml_reader yaml_doubles; // `count` of them in a list; one number stands for all
yaml_reader yaml_choice;  // int or enum: the index among the choices
yaml_reader yaml_text;    // char[count]
yaml_reader yaml_path;    // path, joined to the file's folder
yaml_reader yaml_colour;  // float[3], sRGB from 0 to 1, written "#rrggbb"

// The root, or NULL once the job has failed. Close the file either way.
yaml_node_t *yaml_open(job *job, yaml_file *file, const char *name, bytes text);
void yaml_close(yaml_file *file);

// Reads the keys that `node` has, in the order of `fields`, in any letter case. Other keys and
// repeated keys are mistakes. `what` names the mapping in messages.
bool yaml_fields(yaml_file *file, yaml_node_t *node, const char *what, const yaml_field *fields, int count);
#define YAML_FIELDS(file, node, what, fields) yaml_fields(file, node, what, fields, COUNT_OF(fields))

// Calls `read` on each item of a list. Anything else counts as a list of one.
bool yaml_each(yaml_file *file, const yaml_field *field, yaml_node_t *node, yaml_reader *read);

// The text of a scalar, or NULL after failing the job.
const char *yaml_scalar(yaml_file *file, const yaml_field *field, yaml_node_t *node);

int yaml_line(const yaml_node_t *node);
bool yaml_fail(yaml_file *file, const yaml_node_t *node, const char *format, ...) PRINTF_LIKE(3);

// Prints any name as a YAML scalar. Fails the job on one that a recipe cannot hold.
void print_quoted(printer *out, const char *name);
