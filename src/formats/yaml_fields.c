#include "formats/yaml_fields.h"

#include "base/text.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int yaml_line(const yaml_node_t *node) {
    return (int)node->start_mark.line + 1;
}

bool yaml_fail(yaml_file *file, const yaml_node_t *node, const char *format, ...) {
    char cause[sizeof file->job->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return job_fail(file->job, KNOLL_ERROR_INPUT, "%s:%d: %s", file->name, yaml_line(node), cause);
}

static bool fail_syntax(yaml_file *file, const yaml_parser_t *parser, bytes text) {
    if (parser->error == YAML_MEMORY_ERROR) {
        return job_fail(file->job, KNOLL_ERROR_MEMORY, "%s: out of memory", file->name);
    }
    size_t line = parser->problem_mark.line + 1;
    const char *way_out = "";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(parser->problem_offset, text.size); i++) {
            line += text.data[i] == '\n';
        }
        way_out = "; save it as UTF-8 text";
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
        way_out = "; indent with spaces, not tabs";
    } else if (parser->buffer.pointer && strstr(parser->problem, "escape")) {
        way_out = "; put a path with backslashes in single quotes";
    }
    return job_fail(file->job, KNOLL_ERROR_INPUT, "%s:%zu: not valid YAML: %s%s", file->name, line,
                    parser->problem, way_out);
}

// Runs before loading, whose time grows with the square of the depth and of the anchors.
static bool check_shape(yaml_file *file, yaml_parser_t *parser, bytes text) {
    enum { MAX_NODES = 20000 };
    int depth = 0;
    int documents = 0;
    for (int nodes = 0;; nodes++) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            return fail_syntax(file, parser, text);
        }
        yaml_event_type_t type = event.type;
        yaml_node_t place = {.start_mark = event.start_mark};
        yaml_event_delete(&event);

        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        documents += type == YAML_DOCUMENT_START_EVENT;
        if (depth > YAML_MAX_DEPTH) {
            return yaml_fail(file, &place, "nested deeper than the limit of %d", YAML_MAX_DEPTH);
        }
        if (nodes > MAX_NODES) {
            return yaml_fail(file, &place, "more than the limit of %d values", MAX_NODES);
        }
        if (documents > 1) {
            return yaml_fail(file, &place, "a second YAML document starts here; remove the '---'");
        }
        if (type == YAML_STREAM_END_EVENT) {
            return documents == 1 || job_fail(file->job, KNOLL_ERROR_INPUT, "%s: is empty", file->name);
        }
    }
}

static bool load(yaml_file *file, yaml_parser_t *parser, bytes text) {
    file->loaded = yaml_parser_load(parser, &file->document);
    return file->loaded || fail_syntax(file, parser, text);
}

static bool with_parser(yaml_file *file, bytes text, bool (*pass)(yaml_file *, yaml_parser_t *, bytes)) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return fail_syntax(file, &parser, text);
    }
    yaml_parser_set_input_string(&parser, text.data, text.size);
    bool passed = pass(file, &parser, text);
    yaml_parser_delete(&parser);
    return passed;
}

yaml_node_t *yaml_open(job *job, yaml_file *file, const char *name, bytes text) {
    *file = (yaml_file){.job = job, .name = name, .folder = path_folder(name)};
    file->outer_locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    if (!with_parser(file, text, check_shape) || !with_parser(file, text, load)) {
        return NULL;
    }
    return yaml_document_get_root_node(&file->document);
}

void yaml_close(yaml_file *file) {
    if (file->loaded) {
        yaml_document_delete(&file->document);
    }
    if (file->outer_locale) {
        freelocale(uselocale(file->outer_locale));
    }
}

const char *yaml_scalar(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE) {
        yaml_fail(file, node, "%s takes a single value", field->key);
        return NULL;
    }
    const char *text = (const char *)node->data.scalar.value;
    if (text[0] == '\0') {
        yaml_fail(file, node, "%s has no value%s", field->key,
                  field->read == yaml_colour ? "; put the colour in quotes" : "");
        return NULL;
    }
    for (size_t i = 0; i < node->data.scalar.length; i++) {
        if ((unsigned char)text[i] < ' ') {
            yaml_fail(file, node, "%s holds a control character; put text with backslashes in single quotes",
                      field->key);
            return NULL;
        }
    }
    return text;
}

bool yaml_fields(yaml_file *file, yaml_node_t *node, const char *what, const yaml_field *fields, int count) {
    assert(count <= YAML_MAX_FIELDS);
    const char *keys[YAML_MAX_FIELDS + 1] = {0};
    yaml_node_t *values[YAML_MAX_FIELDS] = {0};
    for (int i = 0; i < count; i++) {
        keys[i] = fields[i].key;
    }
    if (node->type != YAML_MAPPING_NODE) {
        return yaml_fail(file, node, "%s needs keys with values, such as '%s: ...'", what, keys[0]);
    }

    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        yaml_node_t *key_node = yaml_document_get_node(&file->document, pair->key);
        const char *key = yaml_scalar(file, &(yaml_field){.key = "a key"}, key_node);
        if (!key) {
            return false;
        }
        int index = text_find(key, keys);
        if (index < 0) {
            return yaml_fail(file, key_node, "%s has no key '%s'; did you mean '%s'?", what, key,
                             text_nearest(key, keys));
        }
        if (values[index]) {
            return yaml_fail(file, key_node, "%s is given twice; remove one", keys[index]);
        }
        values[index] = yaml_document_get_node(&file->document, pair->value);
    }

    for (int i = 0; i < count; i++) {
        if (values[i] && !fields[i].read(file, &fields[i], values[i])) {
            return false;
        }
    }
    return true;
}

bool yaml_each(yaml_file *file, const yaml_field *field, yaml_node_t *node, yaml_reader *read) {
    if (node->type != YAML_SEQUENCE_NODE) {
        return read(file, field, node);
    }
    for (yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++) {
        if (!read(file, field, yaml_document_get_node(&file->document, *item))) {
            return false;
        }
    }
    return true;
}

static bool read_number(yaml_file *file, const yaml_field *field, yaml_node_t *node, double *number) {
    const char *text = yaml_scalar(file, field, node);
    if (!text) {
        return false;
    }
    char *end = NULL;
    *number = strtod(text, &end);
    if (end == text || *end != '\0') {
        return yaml_fail(file, node, "%s takes a plain number, such as 2.5, not '%s'", field->key, text);
    }
    return (*number >= field->low && *number <= field->high) ||
           yaml_fail(file, node, "%s runs from %g to %g, not %s", field->key, field->low, field->high, text);
}

bool yaml_double(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    return read_number(file, field, node, field->target);
}

bool yaml_float(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    double number = 0.0;
    if (!read_number(file, field, node, &number)) {
        return false;
    }
    *(float *)field->target = (float)number;
    return true;
}

bool yaml_integer(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    double number = 0.0;
    if (!read_number(file, field, node, &number)) {
        return false;
    }
    *(int *)field->target = (int)number;
    return number == floor(number) || yaml_fail(file, node, "%s takes a whole number", field->key);
}

bool yaml_doubles(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    bool is_list = node->type == YAML_SEQUENCE_NODE;
    if (is_list && node->data.sequence.items.top - node->data.sequence.items.start != field->count) {
        return yaml_fail(file, node, "%s takes %d numbers, with points for decimals", field->key,
                         field->count);
    }
    for (int i = 0; i < field->count; i++) {
        yaml_node_t *item =
            is_list ? yaml_document_get_node(&file->document, node->data.sequence.items.start[i]) : node;
        if (!read_number(file, field, item, (double *)field->target + i)) {
            return false;
        }
    }
    return true;
}

bool yaml_choice(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const char *text = yaml_scalar(file, field, node);
    if (!text) {
        return false;
    }
    int index = text_find(text, field->choices);
    if (index < 0) {
        text_line choices = text_list(field->choices);
        return yaml_fail(file, node, "%s takes %s, not '%s'", field->key, choices.text, text);
    }
    *(int *)field->target = index;
    return true;
}

bool yaml_boolean(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    static const char *const words[] = {"true", "false", "yes", "no", NULL};
    int index = 0;
    if (!yaml_choice(file, &(yaml_field){.key = field->key, .target = &index, .choices = words}, node)) {
        return false;
    }
    *(bool *)field->target = index % 2 == 0;
    return true;
}

bool yaml_text(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const char *text = yaml_scalar(file, field, node);
    return text &&
           (snprintf(field->target, (size_t)field->count, "%s", text) < field->count ||
            yaml_fail(file, node, "%s is longer than the limit of %d bytes", field->key, field->count - 1));
}

bool yaml_path(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const char *text = yaml_scalar(file, field, node);
    if (!text) {
        return false;
    }
    *(path *)field->target = path_join_written(file->folder.text, text);
    return true;
}

bool yaml_colour(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    const char *text = yaml_scalar(file, field, node);
    if (!text) {
        return false;
    }
    const char *digits = text + (text[0] == '#');
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6) {
        return yaml_fail(file, node, "%s takes a colour such as \"#8fb24a\", not '%s'", field->key, text);
    }
    long packed = strtol(digits, NULL, 16);
    for (int channel = 0; channel < 3; channel++) {
        ((float *)field->target)[channel] = (float)(packed >> (16 - 8 * channel) & 255) / 255.0f;
    }
    return true;
}

// In single quotes only the quote itself is special.
void print_quoted(printer *out, const char *name) {
    print(out, "'");
    for (const char *letter = name; *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == '\\') {
            job_fail(out->job, KNOLL_ERROR_INPUT,
                     "%s: a recipe cannot name a file with a backslash or a control character; rename it",
                     name);
        }
        print(out, *letter == '\'' ? "%c'" : "%c", *letter);
    }
    print(out, "'");
}
