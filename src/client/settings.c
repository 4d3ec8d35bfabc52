#include "client/settings.h"

#include "client/camera.h"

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
    if (strcmp(name, "mode") == 0) {
        return value < COUNT_OF(mode_names) ? mode_names[value] : NULL;
    }
    if (strcmp(name, "debug") != 0) {
        return NULL;
    }
    int layer = value - DEBUG_FIRST_LAYER;
    if (layer < 0) {
        return debug_names[value];
    }
    return world && layer < world->rules.layer_count ? world->layers[layer].name : NULL;
}
