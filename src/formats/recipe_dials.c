#include "formats/recipe_dials.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct dial_search {
    yaml_file file;
    bytes text;
    recipe_dials *dials;
    recipe_dial place; // of the node that is being read
} dial_search;

static yaml_node_t *value_of(yaml_file *file, const yaml_node_t *mapping, const char *key) {
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(&file->document, pair->key);
        if (strcasecmp((const char *)name->data.scalar.value, key) == 0) {
            return yaml_document_get_node(&file->document, pair->value);
        }
    }
    return NULL;
}

// libyaml's marks count characters, from after any byte order mark.
static size_t byte_of_mark(bytes text, yaml_mark_t mark) {
    size_t size = strlen(BYTE_ORDER_MARK);
    size_t at = text.size >= size && memcmp(text.data, BYTE_ORDER_MARK, size) == 0 ? size : 0;
    for (size_t character = 0; character < mark.index && at < text.size; character++) {
        do {
            at++;
        } while (at < text.size && (text.data[at] & 0xc0) == 0x80);
    }
    return at;
}

// A node starts at its anchor or tag, so the digits are found from its end.
static bool add_number(yaml_file *file, const yaml_field *field, yaml_node_t *node) {
    dial_search *search = field->target;
    recipe_dial dial = search->place;
    search->place.end++;
    dial.byte_count = node->data.scalar.length;
    size_t end = byte_of_mark(search->text, node->end_mark);
    end -= node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    dial.first_byte = end - MIN(end, dial.byte_count);
    if (end < dial.byte_count ||
        memcmp(search->text.data + dial.first_byte, node->data.scalar.value, dial.byte_count) != 0) {
        return true;
    }
    dial.value = strtod((const char *)node->data.scalar.value, NULL);

    recipe_dials *dials = search->dials;
    int index = dials->count;
    while (index > 0 && dials->at[index - 1].first_byte >= dial.first_byte) {
        index--;
    }
    bool is_alias = index < dials->count && dials->at[index].first_byte == dial.first_byte;
    if (!is_alias && RESERVE(file->job, dials->at, dials->count + 1)) {
        memmove(dials->at + index + 1, dials->at + index, (size_t)(dials->count++ - index) * sizeof dial);
        dials->at[index] = dial;
    }
    return job_ok(file->job);
}

static void add_numbers(dial_search *search, const char *side, yaml_node_t *node) {
    if (node) {
        search->place.side = side;
        search->place.end = node->type == YAML_SEQUENCE_NODE ? 0 : -1;
        yaml_each(&search->file, &(yaml_field){.target = search}, node, add_number);
    }
}

static bool add_rule(yaml_file *file, const yaml_field *field, yaml_node_t *rule) {
    static const char *const not_gradual[] = {"image", "seed", NULL};
    dial_search *search = field->target;
    char *key = search->place.key;
    for (const yaml_node_pair_t *pair = rule->data.mapping.pairs.start; pair < rule->data.mapping.pairs.top;
         pair++) {
        yaml_text(file, &(yaml_field){"a key", .target = key, .count = sizeof search->place.key},
                  yaml_document_get_node(&file->document, pair->key));
        for (char *letter = key; *letter; letter++) {
            *letter = (char)tolower((unsigned char)*letter);
        }
        yaml_node_t *value = yaml_document_get_node(&file->document, pair->value);
        if (text_find(key, not_gradual) >= 0) {
            continue;
        }
        if (value->type == YAML_MAPPING_NODE) {
            add_numbers(search, "above", value_of(file, value, "above"));
            add_numbers(search, "below", value_of(file, value, "below"));
        } else {
            add_numbers(search, "", value);
        }
    }
    search->place.rule++;
    return job_ok(file->job);
}

static bool add_layer(yaml_file *file, const yaml_field *field, yaml_node_t *layer) {
    dial_search *search = field->target;
    yaml_node_t *where = value_of(file, layer, "where");
    search->place.rule = 0;
    bool added = !where || yaml_each(file, field, where, add_rule);
    search->place.layer++;
    return added;
}

bool recipe_dials_find(job *job, const char *name, bytes text, recipe_dials *dials) {
    dial_search search = {.text = text, .dials = dials};
    dials->count = 0;
    yaml_node_t *root = yaml_open(job, &search.file, name, text);
    yaml_node_t *layers = root ? value_of(&search.file, root, "layers") : NULL;
    if (layers) {
        yaml_each(&search.file, &(yaml_field){.target = &search}, layers, add_layer);
    }
    yaml_close(&search.file);
    return job_ok(job);
}

void recipe_dials_print(printer *out, bytes text, const recipe_dials *dials) {
    size_t done = 0;
    for (int i = 0; i < dials->count; i++) {
        const recipe_dial *dial = &dials->at[i];
        if (dial->is_turned) {
            print(out, "%.*s%.12g", (int)(dial->first_byte - done), text.data + done, dial->value);
            done = dial->first_byte + dial->byte_count;
        }
    }
    print(out, "%.*s", (int)(text.size - done), text.data + done);
}
