#include "export/scenery.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "export/cave_model.h"
#include "export/plant_model.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define CAVES_FILE "caves.glb"

// An editor stays usable with this many.
enum { USUAL_MOST_PLANTS = 250000 };

static bool write_caves(const export_work *work, point_grid hole_grid) {
    bool has_caves = work->source->caves.has_caves;
    json_object_set_new(work->description, "caves", json_string(has_caves ? CAVES_FILE : ""));
    ON_EXIT(gltf_free) gltf file = gltf_begin(work->job);
    return !has_caves ||
           (cave_model_add(work, hole_grid, &file) && gltf_write_binary(&file, work->output, CAVES_FILE));
}

typedef struct model_files {
    path stem, model, plants, props; // a list's is empty if it has no places
} model_files;

static model_files name_files(const placements *found, int model) {
    const char *name = found->stock.library.models[model].name;
    json_auto_t *if_utf8 = json_string(name);
    path stem = if_utf8 ? path_format("%s", name) : path_format("model %d", model);
    for (char *unfit = stem.text; (unfit = strpbrk(unfit, "/\\:*?\"<>|"));) {
        *unfit = '_';
    }
    return (model_files){stem, path_format("models/%s.glb", stem.text),
                         found->plants[model].count ? path_format("plants/%s.csv", stem.text) : (path){""},
                         found->props[model].count ? path_format("props/%s.csv", stem.text) : (path){""}};
}

// printf's exact decimals would take longer than all the rest of an export.
static void print_number(printer *out, double value, int decimals, char after) {
    char text[32];
    char *first = text + sizeof text;
    *--first = after;
    for (int place = 0; place < decimals; place++) {
        value *= 10;
    }
    uint64_t digits = (uint64_t)(fmin(fabs(value), 1e18) + 0.5);
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals) {
            *--first = '.';
        }
        *--first = (char)('0' + digits % 10);
    }
    if (value <= -0.5) {
        *--first = '-';
    }
    size_t length = text + sizeof text - first;
    if (RESERVE(out->job, out->text.data, out->text.size + length + 1)) {
        memcpy(out->text.data + out->text.size, first, length);
        out->text.size += length;
    }
}

static bool write_list(const export_work *work, const placement_list *list, const char *name) {
    if (list->count == 0) {
        return true;
    }
    ON_EXIT(printer_free) printer out = {work->job};
    print(&out, "x,y,z,qx,qy,qz,qw,scale\n");
    for (const placement *place = list->items; place < list->items + list->count; place++) {
        const float *at = place->position_m;
        const float *turn = place->rotation;
        const float row[] = {at[0], at[1], at[2], turn[0], turn[1], turn[2], turn[3], place->scale};
        for (int i = 0; i < COUNT_OF(row); i++) {
            print_number(&out, row[i], i < 3 ? 3 : 4, i + 1 < COUNT_OF(row) ? ',' : '\n');
        }
    }
    return job_ok(work->job) && staging_write(work->output, name, out.text.data, out.text.size);
}

typedef struct model_writer {
    const export_work *work;
    const placements *found;
} model_writer;

static bool is_placed(const placements *found, int model) {
    return found->plants[model].count + found->props[model].count > 0;
}

static bool write_model(void *context, int model, int) {
    const export_work *work = ((const model_writer *)context)->work;
    const placements *found = ((const model_writer *)context)->found;
    if (!is_placed(found, model)) {
        return true;
    }
    model_files names = name_files(found, model);
    ON_EXIT(gltf_free) gltf file = gltf_begin(work->job);
    gltf_add_node(&file, found->stock.library.models[model].name,
                  plant_model_add(found, model, INT_MAX, &file));
    return gltf_write_binary(&file, work->output, names.model.text) &&
           write_list(work, &found->plants[model], names.plants.text) &&
           write_list(work, &found->props[model], names.props.text);
}

static void describe_models(const export_work *work, const placements *found) {
    const plant_library *library = &found->stock.library;
    json_t *models = json_array();
    for (int model = 0; model < library->header->model_count; model++) {
        if (is_placed(found, model)) {
            model_files names = name_files(found, model);
            json_array_append_new(models, json_pack("{s:s, s:s, s:s, s:s, s:s}", "name", names.stem.text,
                                                    "kind", plant_kind_names[library->models[model].kind],
                                                    "file", names.model.text, "plants", names.plants.text,
                                                    "props", names.props.text));
        }
    }
    json_object_set_new(work->description, "models", models);
    print(work->text, "\nOn the ground: %zu plants, %zu props%s.\n", placements_count(found->plants),
          placements_count(found->props), work->source->caves.has_caves ? ", and " CAVES_FILE : "");
}

bool scenery_write(const export_work *work, point_grid hole_grid) {
    ON_EXIT(placements_free) placements found = {0};
    if (!write_caves(work, hole_grid) || !placements_gather(work, USUAL_MOST_PLANTS, &found)) {
        return false;
    }
    describe_models(work, &found);
    int model_count = found.stock.library.header->model_count;
    return job_stage(work->job, "models", model_count) &&
           parallel_for(work->job, model_count, write_model, &(model_writer){work, &found});
}
