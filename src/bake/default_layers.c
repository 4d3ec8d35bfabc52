#include "bake/default_layers.h"

#include <math.h>
#include <stdio.h>

typedef struct layer_printer {
    printer *out;
    const thresholds *fit;
    double patches; // below 1 for a further material of the same role
} layer_printer;

// One rule as an item of `where`: its ranges, then noise of this strength and size.
static void print_noise(const layer_printer *layer, double noise, double size_m, double patches) {
    if (noise > 0.0) {
        print(layer->out, "        noise: %g\n", noise);
    }
    if (patches * layer->patches < 1.0) {
        print(layer->out, "        patches: %g\n", tidy(patches * layer->patches));
    }
    print(layer->out, "        noise_size_m: %g\n", size_m);
}

static void print_range(const layer_printer *layer, bool starts_rule, mask_id mask, const char *side,
                        fade fade) {
    print(layer->out, "      %s %s: {%s: [%.9g, %.9g]}\n", starts_rule ? "-" : " ", recipe_mask_keys[mask],
          side, fade.from, fade.to);
}

static void where_above(const layer_printer *layer, mask_id mask, fade fade) {
    print_range(layer, true, mask, "above", fade);
}

static void and_above(const layer_printer *layer, mask_id mask, fade fade) {
    print_range(layer, false, mask, "above", fade);
}

static void and_below(const layer_printer *layer, mask_id mask, fade fade) {
    print_range(layer, false, mask, "below", fade);
}

static void and_facing(const layer_printer *layer, int degrees) {
    print(layer->out, "        aspect_deg: {above: [%d, %d], below: [%d, %d]}\n", degrees - 100, degrees - 40,
          degrees + 40, degrees + 100);
}

static void print_strength(const layer_printer *layer, double strength) {
    print(layer->out, "        strength: %g\n", strength);
}

// A river's bed is wide and level. It is pale soil with bars of stone and silt, or it would be a blank
// ribbon.
static void where_river(const layer_printer *layer, double strength, double patches) {
    const thresholds *fit = layer->fit;
    where_above(layer, MASK_FLOW, (fade){fit->stream_m2.to, 10.0 * fit->stream_m2.to});
    print_strength(layer, strength);
    print_noise(layer, 0.9, tidy(0.6 * fit->fine_m), patches);
}

static void print_grass(const layer_printer *layer) {
    if (layer->patches < 1.0) {
        print(layer->out, "    where:\n      - strength: 1\n");
        print_noise(layer, 0.0, layer->fit->broad_m, 1.0);
    }
}

static void print_moss(const layer_printer *layer) {
    const thresholds *fit = layer->fit;
    print(layer->out, "    tint: \"#b4c4b4\"  # damp ground is darker\n    where:\n");
    where_above(layer, MASK_CAVITY, fit->hollow_cavity);
    print_noise(layer, 0.4, fit->fine_m, 1.0);
    where_above(layer, MASK_SLOPE, fit->tilted_deg);
    and_facing(layer, 360);
    print_strength(layer, 0.7);
    print_noise(layer, 0.3, fit->broad_m, 1.0);
}

static void print_dirt(const layer_printer *layer) {
    const thresholds *fit = layer->fit;
    print(layer->out, "    where:\n");
    where_above(layer, MASK_SLOPE, fit->bare_deg);
    print_strength(layer, 0.7);
    print_noise(layer, 0.4, fit->fine_m, 1.0);
    where_above(layer, MASK_SLOPE, fit->tilted_deg);
    and_facing(layer, 180);
    and_below(layer, MASK_CAVITY, (fade){0.0, fit->hollow_cavity.to});
    print_strength(layer, 0.6);
    print_noise(layer, 0.25, fit->fine_m, 1.0);
    print_range(layer, true, MASK_CAVITY, "below", (fade){0.0, fit->hollow_cavity.to});
    print_strength(layer, 0.2);
    print_noise(layer, 0.0, 3.0 * fit->broad_m, 0.35);
    where_river(layer, 0.9, 0.8);
    if (fit->is_mountain) {
        where_above(layer, MASK_HEIGHT, fit->alpine_m);
        and_below(layer, MASK_CAVITY, (fade){0.0, tidy(2.0 * fit->hollow_cavity.to)});
        print_strength(layer, 0.85);
        print_noise(layer, 0.25, fit->broad_m, 1.0);
    }
}

static void print_sediment(const layer_printer *layer) {
    const thresholds *fit = layer->fit;
    print(layer->out, "    where:\n");
    where_above(layer, MASK_FLOW, fit->stream_m2);
    print_strength(layer, 0.4);
    print_noise(layer, 0.5, fit->fine_m, 1.0);
    where_river(layer, 0.85, 0.35);
    where_above(layer, MASK_GULLY, (fade){0.45, 0.9});
    print_strength(layer, 0.6);
    print_noise(layer, 0.3, fit->fine_m, 1.0);
    if (fit->has_sea) {
        fade beach_m = {fit->sea_level_m + fit->beach_m, fit->sea_level_m + 2.0 * fit->beach_m};
        print_range(layer, true, MASK_HEIGHT, "below", beach_m);
        print_noise(layer, 0.6, fit->fine_m, 1.0);
    }
}

static void print_ridge(const layer_printer *layer) {
    const thresholds *fit = layer->fit;
    print(layer->out, "    where:\n");
    where_above(layer, MASK_CURVATURE, fit->ridge_curvature);
    print_strength(layer, 0.85);
    print_noise(layer, 0.5, fit->fine_m, 1.0);
    where_river(layer, 0.7, 0.3);
    if (fit->is_mountain) {
        where_above(layer, MASK_HEIGHT, fit->alpine_m);
        and_above(layer, MASK_SLOPE, (fade){fit->bare_deg.from - 8.0, fit->bare_deg.to - 6.0});
        print_noise(layer, 0.7, fit->fine_m, 1.0);
    }
}

static void print_snow(const layer_printer *layer) {
    const thresholds *fit = layer->fit;
    double band_m = fit->snow_m.to - fit->snow_m.from;
    fade lower_m = {fit->snow_m.from - band_m, fit->snow_m.to - band_m};
    fade higher_m = {fit->snow_m.from + band_m, fit->snow_m.to + band_m};
    fade sheltered = {tidy(0.3 * fit->ridge_curvature.from), tidy(1.2 * fit->ridge_curvature.from)};
    print(layer->out, "    where:\n");
    where_above(layer, MASK_HEIGHT, higher_m);
    and_below(layer, MASK_CURVATURE, (fade){fit->ridge_curvature.to, tidy(1.5 * fit->ridge_curvature.to)});
    print_noise(layer, 0.4, fit->broad_m, 1.0);
    where_above(layer, MASK_HEIGHT, fit->snow_m);
    and_below(layer, MASK_CURVATURE, sheltered);
    and_below(layer, MASK_SLOPE, fit->bare_deg);
    print_noise(layer, 0.3, fit->fine_m, 1.0);
    where_above(layer, MASK_HEIGHT, lower_m);
    and_facing(layer, 360);
    and_above(layer, MASK_CAVITY, (fade){0.0, tidy(1.5 * fit->hollow_cavity.from)});
    print_noise(layer, 0.2, fit->fine_m, 1.0);
}

static void print_rock(const layer_printer *layer) {
    print(layer->out, "    where:\n");
    where_above(layer, MASK_SLOPE, layer->fit->rock_deg);
    print_noise(layer, 0.35, layer->fit->fine_m, 1.0);
    if (layer->patches == 1.0) {
        where_above(layer, MASK_SLOPE, (fade){48.0, 56.0});
    }
}

static void print_nowhere(const layer_printer *) {
}

typedef struct layer_kind {
    const char *name;
    material_role role;
    const char *comment;
    void (*print_rules)(const layer_printer *layer);
} layer_kind;

// In the order that they are painted. Rock is the last with rules, so nothing hides a cliff.
static const layer_kind kinds[] = {
    {"grass", ROLE_GRASS, "The first layer lies wherever no other does.", print_grass},
    {"moss", ROLE_MOSS, "In hollows, and on shaded slopes.", print_moss},
    {"dirt", ROLE_DIRT, "Where plants thin out: on steeper, sunnier, drier and higher ground, and by rivers.",
     print_dirt},
    {"ridge", ROLE_ROCK, "Worn through to stone on crests, and in the beds of rivers.", print_ridge},
    {"sediment", ROLE_SAND, "Wherever water gathers.", print_sediment},
    {"snow", ROLE_SNOW, "Above the snow line, and lower in shaded hollows.", print_snow},
    {"rock", ROLE_ROCK, "On steep ground, and always on cliffs.", print_rock},
    {"paving", ROLE_PAVING, "With no 'where', a layer is only painted by hand.", print_nowhere},
};

static void print_layer(const layer_printer *layer, const layer_kind *kind, const char *name,
                        const material_source *material) {
    printer *out = layer->out;
    print(out, "  - name: %s\n    material: %s\n", name,
          material->builtin ? material->reference.text : material->name);
    print(out, "    role: %s\n    size_m: %g\n    relief_m: %g\n", role_names[material->role],
          material->size_m, material->relief_m);
    kind->print_rules(layer);
}

// The index in `found` of the next material of a role, from `start` on, or its count.
static int next_of_role(const material_list *found, material_role role, int start) {
    while (start < found->count && found->at[start].role != role) {
        start++;
    }
    return start;
}

bool default_layers_print(printer *out, const thresholds *fit, const material_list *found) {
    print(out, "layers:\n");
    int spare_layers = MAX_LAYERS - COUNT_OF(kinds);
    for (const layer_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        int index = next_of_role(found, kind->role, 0);
        bool is_idle = kind->role == ROLE_SNOW && !fit->is_mountain;
        if (is_idle && index == found->count) {
            continue;
        }
        layer_kind used = *kind;
        if (is_idle) {
            used.comment = "Nothing here is high enough for snow, so it is only painted by hand.";
            used.print_rules = print_nowhere;
        }
        material_source first = index < found->count ? found->at[index] : material_builtin(kind->role);
        print(out, "%s  # %s\n", kind == kinds ? "" : "\n", used.comment);
        print_layer(&(layer_printer){out, fit, 1.0}, &used, kind->name, &first);

        // Further materials of the role lie in patches on the same ground. Rock's join the rock.
        for (int number = 2; kind->print_rules != print_ridge && spare_layers > 0; number++, spare_layers--) {
            index = next_of_role(found, kind->role, MIN(index + 1, found->count));
            if (index == found->count) {
                break;
            }
            char name[RECIPE_NAME_SIZE];
            snprintf(name, sizeof name, "%s_%d", kind->name, number);
            print_layer(&(layer_printer){out, fit, 1.0 / (number + 0.5)}, &used, name, &found->at[index]);
        }
    }
    return job_ok(out->job);
}
