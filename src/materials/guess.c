#include "materials/guess.h"

#include "base/memory.h"
#include "materials/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *nouns; // also as plurals
    const char *adjectives;
    float size_m, relief_m;
} roles[ROLE_COUNT] = {
    [ROLE_ROCK] = {"rock cliff stone boulder granite basalt limestone sandstone slate bedrock crag lava",
                   "rocky stony volcanic", 8, 0.4f},
    [ROLE_GRASS] = {"grass meadow lawn turf pasture clover grassland", "grassy", 2, 0.04f},
    [ROLE_DIRT] = {"dirt soil mud earth clay gravel pebble scree riverbed", "muddy path trail", 2.5f, 0.04f},
    [ROLE_MOSS] = {"moss lichen leaf leaves needle undergrowth tundra", "mossy leafy forest forrest", 2.5f,
                   0.05f},
    [ROLE_SAND] = {"sand dune beach", "sandy desert coast", 3, 0.06f},
    [ROLE_SNOW] = {"snow ice glacier", "snowy icy frozen", 4, 0.08f},
    [ROLE_PAVING] = {"paving pavingstone pavement paver cobble cobblestone flagstone sett brick tile "
                     "asphalt concrete",
                     "paved road", 2.5f, 0.04f},
};

// Scans made from the air cover far more ground than those made by hand.
static const float AERIAL_SIZE_M = 20;

static bool is_noun_of(const char *word, material_role role) {
    char singular[32];
    size_t length = strlen(word);
    snprintf(singular, sizeof singular, "%.*s", (int)(length - (word[length - 1] == 's')), word);
    return word_is_among(word, roles[role].nouns) || word_is_among(singular, roles[role].nouns);
}

// Paving beats what it is made of, a noun beats an adjective, and then the first word wins:
// stone_tiles is paving, mossy_rock is rock, and coast_sand_rocks is sand.
bool role_of_words(const words *name, material_role *role) {
    int best = 0;
    for (int i = 0; i < name->count; i++) {
        for (material_role candidate = 0; candidate < ROLE_COUNT; candidate++) {
            int strength = word_is_among(word_at(name, i), roles[candidate].adjectives);
            if (is_noun_of(word_at(name, i), candidate)) {
                strength = candidate == ROLE_PAVING ? 3 : 2;
            }
            if (strength > best) {
                best = strength;
                *role = candidate;
            }
        }
    }
    return best > 0;
}

static bool has_word(const words *name, const char *list) {
    for (int i = 0; i < name->count; i++) {
        if (word_is_among(word_at(name, i), list)) {
            return true;
        }
    }
    return false;
}

// From the mean sRGB colour. What is called ground is never bare rock, however grey.
static material_role role_of_colour(const float colour[3], bool is_ground) {
    float red = colour[0];
    float green = colour[1];
    float blue = colour[2];
    float value = MAX(MAX(red, green), MAX(blue, 0.01f));
    float saturation = 1 - MIN(MIN(red, green), blue) / value;
    if (value > 0.75f && (saturation < 0.08f || blue > red)) {
        return ROLE_SNOW;
    }
    // Living green has little blue, and at least nearly as much green as red.
    if (green - blue > 0.22f * value && green - blue > 0.85f * (red - blue)) {
        return green > 1.06f * red ? ROLE_GRASS : ROLE_MOSS;
    }
    if (!is_ground && (saturation < 0.17f || blue > red)) {
        return ROLE_ROCK;
    }
    return value > 0.66f ? ROLE_SAND : ROLE_DIRT;
}

void set_known_size(material_source *source, float size_m, const char *origin) {
    source->size_m = size_m;
    source->relief_m = roles[source->role].relief_m / roles[source->role].size_m * size_m;
    size_t length = strcspn(source->why, ";");
    snprintf(source->why + length, sizeof source->why - length, "; %g m %s", size_m, origin);
}

bool guess_material(job *job, const words *name, material_source *source) {
    bool named = role_of_words(name, &source->role);
    if (!named) {
        float colour[3];
        if (!load_mean_colour(job, source, colour)) {
            return false;
        }
        source->role = role_of_colour(colour, has_word(name, "ground floor"));
    }
    snprintf(source->why, sizeof source->why, "%s by its %s", role_names[source->role],
             named ? "name" : "colour");
    if (has_word(name, "aerial")) {
        set_known_size(source, AERIAL_SIZE_M, "is usual for an aerial scan");
    } else {
        set_known_size(source, roles[source->role].size_m, "is usual for that");
    }
    return true;
}
