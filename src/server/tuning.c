#include "server/tuning.h"

#include "base/memory.h"
#include "base/staging.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool parse(job *job, tuning *tuning, bytes text) {
    recipe_set_defaults(&tuning->recipe);
    return job_ok(job) && recipe_parse(job, tuning->name, text, &tuning->recipe);
}

// With the line ends that the file has.
static void append_lines(printer *out, bytes lines) {
    const char *text = (const char *)out->text.data;
    const char *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    print(out, "%s", text[out->text.size - 1] == '\n' ? "" : line_end);
    for (const char *line = (const char *)lines.data; *line;) {
        int length = (int)strcspn(line, "\n");
        print(out, "%.*s%s", length, line, line_end);
        line += length + (line[length] == '\n');
    }
}

static bool read_text(job *job, tuning *tuning, bytes file, bytes fitted_layers) {
    digest version = {0};
    digest_add(&version, file.data, file.size);
    tuning->version = digest_format(version);
    if (!parse(job, tuning, file)) {
        return false;
    }
    if (memchr(file.data, '\0', file.size)) {
        return true; // UTF-16
    }
    print(&tuning->text, "%s", (const char *)file.data);
    if (job_ok(job) && tuning->recipe.rules.layer_count == 0 && fitted_layers.data) {
        append_lines(&tuning->text, fitted_layers);
        parse(job, tuning, tuning->text.text);
    }
    return job_ok(job) && recipe_dials_find(job, tuning->name, tuning->text.text, &tuning->dials);
}

tuning *tuning_read(job *job, const char *name, bytes fitted_layers) {
    tuning *tuning = ALLOC(job, struct tuning, 1);
    bytes file = {0};
    if (tuning) {
        tuning->name = name;
        tuning->text.job = job;
        if (!file_read(job, name, YAML_MAX_BYTES, &file) || !read_text(job, tuning, file, fitted_layers)) {
            tuning_free(&tuning);
        }
    }
    memory_free(file.data);
    return tuning;
}

void tuning_free(tuning **tuning) {
    if (*tuning) {
        printer_free(&(*tuning)->text);
        memory_free((*tuning)->dials.at);
        memory_free(*tuning);
    }
    *tuning = NULL;
}

json_t *tuning_describe_dials(const tuning *tuning) {
    json_t *list = json_array();
    for (int i = 0; i < tuning->dials.count; i++) {
        const recipe_dial *dial = &tuning->dials.at[i];
        json_array_append_new(list, json_pack("{ss si ss ss si sf}", "layer",
                                              tuning->recipe.layers[dial->layer].name, "rule", dial->rule,
                                              "key", dial->key, "side", dial->side, "end", dial->end, "value",
                                              dial->value));
    }
    return list;
}

bool tuning_turn(job *job, tuning *tuning, json_t *request) {
    const char *version = json_string_value(json_object_get(request, "version"));
    if (!version || strcmp(version, tuning->version.text) != 0) {
        return job_fail(job, KNOLL_ERROR_INPUT,
                        "%s: has changed since the sliders were read from it, so it was left as it is",
                        tuning->name);
    }
    if (tuning->dials.count == 0) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: has no rules with numbers, or is not UTF-8",
                        tuning->name);
    }
    json_t *numbers = json_object_get(request, "numbers");
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        json_int_t index = 0;
        double value = 0;
        if (json_unpack(json_array_get(numbers, i), "[IF]", &index, &value) != 0 || index < 0 ||
            index >= tuning->dials.count) {
            return job_fail(job, KNOLL_ERROR_ARGUMENT, "%s: has no such number", tuning->name);
        }
        recipe_dial *dial = &tuning->dials.at[index];
        dial->is_turned |= dial->value != value;
        dial->value = value;
    }
    printer turned = {job};
    recipe_dials_print(&turned, tuning->text.text, &tuning->dials);
    printer_free(&tuning->text);
    tuning->text = turned;
    return parse(job, tuning, turned.text);
}

bool tuning_apply(const tuning *tuning, manifest *baked) {
    const recipe *recipe = &tuning->recipe;
    bool fits = recipe->rules.layer_count == baked->rules.layer_count &&
                recipe->images.count == baked->mask_image_count;
    for (int layer = 0; fits && layer < recipe->rules.layer_count; layer++) {
        fits = strcmp(recipe->layers[layer].name, baked->layers[layer].name) == 0;
    }
    if (fits) {
        baked->rules = recipe->rules;
    }
    return fits;
}

// A link to the recipe stays a link, and the recipe keeps its permissions.
bool tuning_save(job *job, const tuning *tuning) {
    path real;
    struct stat status;
    if (!realpath(tuning->name, real.text) || stat(real.text, &status) != 0 || access(real.text, W_OK) != 0) {
        return file_fail(job, KNOLL_ERROR_OUTPUT, tuning->name);
    }
    const char *name = path_base_name(real.text);
    ON_EXIT(staging_close) staging out = {0};
    return staging_open(job, &out, path_folder(real.text).text) &&
           staging_write(&out, name, tuning->text.text.data, tuning->text.text.size) &&
           (chmod(staging_path(&out, name).text, status.st_mode & ALLPERMS) == 0 ||
            file_fail(job, KNOLL_ERROR_OUTPUT, tuning->name)) &&
           staging_commit(&out);
}
