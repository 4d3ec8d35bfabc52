// From a reference to a list of sources.
#include "materials/materials.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "builtin/materials.h"
#include "materials/group.h"
#include "materials/guess.h"
#include "materials/megascans.h"
#include "materials/polyhaven.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUILTIN_PREFIX "builtin:"
#define POLYHAVEN_PREFIX "polyhaven:"

const char *const material_map_names[MAP_COUNT + 1] = {"colour", "height", "normal", "roughness",
                                                       "occlusion"};

// What follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool material_reference_is_path(const char *reference) {
    return !after(reference, BUILTIN_PREFIX) && !after(reference, POLYHAVEN_PREFIX);
}

material_source material_builtin(material_role role) {
    const builtin_material *builtin = &builtin_materials[role];
    material_source source = {.reference = path_format(BUILTIN_PREFIX "%s", builtin->name),
                              .role = role,
                              .size_m = builtin->size_m,
                              .relief_m = builtin->relief_m,
                              .why = "built in",
                              .builtin = true,
                              .generator = role};
    snprintf(source.name, sizeof source.name, "%s", builtin->name);
    return source;
}

static bool find_builtin(job *job, const char *name, material_list *found) {
    const char *names[ROLE_COUNT + 1] = {0};
    if (!(found->at = ALLOC(job, material_source, ROLE_COUNT))) {
        return false;
    }
    for (material_role role = 0; role < ROLE_COUNT; role++) {
        names[role] = builtin_materials[role].name;
        if (!name[0] || strcasecmp(name, names[role]) == 0 || strcasecmp(name, role_names[role]) == 0) {
            found->at[found->count++] = material_builtin(role);
        }
    }
    return found->count > 0 ||
           job_fail(job, KNOLL_ERROR_INPUT, BUILTIN_PREFIX "%s: is not built in; choose %s", name,
                    text_list(names).text);
}

// A zip file beside a folder of the same name has been unpacked already.
static bool is_packed_set(const char *name) {
    return container_is_zip(name) &&
           !path_is_folder(path_format("%.*s", (int)(strlen(name) - strlen(".zip")), name).text);
}

static bool search(job *job, const char *container, const char *only, found_sets *sets) {
    ON_EXIT(container_listing_free) container_listing files = {0};
    if (!container_list(job, container, only ? 0 : CONTAINER_MAX_DEPTH, &files) ||
        !group_into_sets(job, container, &files, only, sets)) {
        return false;
    }
    for (int i = 0; i < files.count && !only && job_ok(job); i++) {
        path inner = path_format("%s/%s", container, files.at[i].name);
        if (is_packed_set(inner.text)) {
            search(job, inner.text, NULL, sets);
        }
    }
    return job_ok(job);
}

static bool search_reference(job *job, const char *reference, found_sets *sets) {
    if (path_is_folder(reference) || container_is_zip(reference)) {
        return search(job, reference, NULL, sets);
    }
    if (path_exists(reference)) {
        return search(job, path_folder(reference).text, path_base_name(reference), sets);
    }
    const char *zip_end = strcasestr(reference, ".zip/");
    if (!zip_end) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: no such file or folder", reference);
    }
    const char *member = zip_end + strlen(".zip/");
    return search(job, path_format("%.*s", (int)(member - 1 - reference), reference).text, member, sets);
}

static path colour_path(const material_source *source) {
    return path_format("%s/%s", source->container.text, source->maps[MAP_COLOUR].name);
}

// The folder or zip file of a set that has it to itself; otherwise its colour map.
static path reference_to(const found_sets *sets, const material_source *source) {
    path colour = colour_path(source);
    path home = container_is_zip(source->container.text) ? source->container : path_folder(colour.text);
    size_t length = strlen(home.text);
    for (const found_set *other = sets->at; other < sets->at + sets->count; other++) {
        path theirs = colour_path(&other->source);
        if (&other->source != source && strncmp(theirs.text, home.text, length) == 0 &&
            theirs.text[length] == '/') {
            return colour;
        }
    }
    // A lone picture is likely to be joined by others.
    return source->maps[MAP_NORMAL].name[0] || source->maps[MAP_HEIGHT].name[0] ? home : colour;
}

typedef struct describing {
    job *job;
    const found_sets *sets;
    material_source *sources;
} describing;

static bool describe(void *context, int index, int) {
    const describing *work = context;
    const found_set *set = &work->sets->at[index];
    material_source *source = &work->sources[index];
    *source = set->source;
    source->reference = reference_to(work->sets, &set->source);
    if (!guess_material(work->job, &set->name, source) || !megascans_take_size(work->job, source)) {
        return false;
    }
    plain_name(&set->name, role_names[source->role], source->name);
    return true;
}

static bool find_files(job *job, const char *reference, material_list *found) {
    path trimmed = path_format("%s", reference);
    for (size_t end = strlen(trimmed.text); end > 1 && trimmed.text[end - 1] == '/'; end--) {
        trimmed.text[end - 1] = '\0';
    }
    found_sets sets = {0};
    if (search_reference(job, trimmed.text, &sets) && sets.count == 0) {
        job_fail(job, KNOLL_ERROR_INPUT,
                 "%s: no colour map found; give pictures named like rock_color.png, or just rock.png",
                 reference);
    }
    if (job_ok(job) && (found->at = ALLOC(job, material_source, (size_t)sets.count))) {
        found->count = sets.count;
        parallel_for(job, sets.count, describe, &(describing){job, &sets, found->at});
    }
    memory_free(sets.at);
    if (job_ok(job) && found->count == 1 && !path_is_folder(reference)) {
        found->at->reference = trimmed;
    }
    return job_ok(job);
}

static bool find_polyhaven(job *job, const char *id, material_list *found) {
    polyhaven_asset asset;
    if (!polyhaven_fetch(job, id, &asset) || !find_files(job, asset.folder.text, found)) {
        return false;
    }
    found->at->reference = path_format(POLYHAVEN_PREFIX "%s", id);
    if (asset.size_m > 0) {
        set_known_size(found->at, asset.size_m, "as Poly Haven measured it");
    }
    return true;
}

static int by_name(const void *left, const void *right) {
    const material_source *a = left;
    const material_source *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->reference.text, b->reference.text);
}

static bool is_taken(const material_list *list, const char *name, int except) {
    for (int i = 0; i < list->count; i++) {
        if (i != except && strcmp(list->at[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

// Later sets of one name become NAME_2, NAME_3 and so on.
static void sort_and_number(material_list *list) {
    qsort(list->at, (size_t)list->count, sizeof *list->at, by_name);
    for (int i = 1, first = 0; i < list->count; i++) {
        char *name = list->at[i].name;
        if (strcmp(name, list->at[first].name) != 0) {
            first = i;
        }
        size_t length = strlen(name);
        for (int number = i - first + 1; i != first && is_taken(list, name, i); number++) {
            snprintf(name + length, MATERIAL_NAME_SIZE - length, "_%d", number);
        }
    }
    qsort(list->at, (size_t)list->count, sizeof *list->at, by_name);
}

bool materials_find(job *job, const char *reference, material_list *found) {
    *found = (material_list){0};
    const char *builtin = after(reference, BUILTIN_PREFIX);
    const char *id = after(reference, POLYHAVEN_PREFIX);
    if (builtin) {
        find_builtin(job, builtin, found);
    } else if (id) {
        find_polyhaven(job, id, found);
    } else {
        find_files(job, reference, found);
    }
    if (job_ok(job)) {
        sort_and_number(found);
    }
    return job_ok(job);
}

void material_list_free(material_list *list) {
    memory_free(list->at);
    *list = (material_list){0};
}

bool material_find(job *job, const char *reference, material_source *source) {
    ON_EXIT(material_list_free) material_list found = {0};
    if (!materials_find(job, reference, &found)) {
        return false;
    }
    if (found.count > 1) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: holds %d materials; name one of them, such as %s",
                        reference, found.count, found.at->reference.text);
    }
    *source = *found.at;
    return true;
}
