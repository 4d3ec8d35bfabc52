#include "client/settings.h"

#include "client/camera.h"
#include "render/parallax.h"

#include <string.h>

typedef struct setting {
    const char *name;
    size_t offset;
    float lowest, highest;
} setting;

#define SETTING_ROW(name, initial, lowest, highest) {#name, offsetof(settings, name), lowest, highest},
static const setting table[] = {SETTINGS(SETTING_ROW)};

#define DEBUG_NAME(name, number) [number] = #name,
static const char *const debug_names[] = {DEBUG_VIEWS(DEBUG_NAME)};
static const char *const mode_names[] = {[MODE_FLY] = "fly", [MODE_ORBIT] = "orbit", [MODE_WALK] = "walk"};
static const char *const march_names[] = {[MARCH_BOUNDED] = "bounded", [MARCH_EVEN] = "even"};
static const char *const solo_names[] = {"all", "flat", "single", "marched", "mesh"};

typedef struct choices {
    const char *setting;
    const char *const *names;
    int count;
    bool then_layers;
} choices;

static const choices choice_lists[] = {
    {"debug", debug_names, COUNT_OF(debug_names), .then_layers = true},
    {"layer", .then_layers = true},
    {"march", march_names, COUNT_OF(march_names)},
    {"mode", mode_names, COUNT_OF(mode_names)},
    {"solo", solo_names, COUNT_OF(solo_names)},
};

settings settings_defaults(void) {
#define SETTING_DEFAULT(name, initial, lowest, highest) .name = (initial),
    return (settings){SETTINGS(SETTING_DEFAULT)};
}

static const setting *find(const char *name) {
    for (int i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(table[i].name, name) == 0) {
            return &table[i];
        }
    }
    return NULL;
}

float setting_get(const settings *settings, const char *name) {
    const setting *found = find(name);
    return found ? *(const float *)((const char *)settings + found->offset) : NAN;
}

void setting_set(settings *settings, const char *name, float value) {
    const setting *found = find(name);
    if (found && !isnan(value)) {
        *(float *)((char *)settings + found->offset) = CLAMP(value, found->lowest, found->highest);
    }
}

const char *setting_choice(const manifest *world, const char *name, int value) {
    for (const choices *list = choice_lists; list < choice_lists + COUNT_OF(choice_lists); list++) {
        if (strcmp(name, list->setting) != 0) {
            continue;
        }
        int layer = value - list->count;
        if (layer < 0) {
            return list->names[value];
        }
        return list->then_layers && world && layer < world->rules.layer_count ? world->layers[layer].name
                                                                              : NULL;
    }
    return NULL;
}
