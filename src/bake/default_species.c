#include "bake/default_species.h"

#include "plants/catalogue.h"
#include "plants/species.h"

typedef enum leaf_choice { ANY_LEAVES, NEEDLES, BROAD_LEAVES } leaf_choice;

typedef struct species_printer {
    printer *out;
    const thresholds *fit;
    bool is_only_tree; // so it takes the whole range of heights
} species_printer;

static void print_range(const species_printer *species, bool starts_rule, mask_id mask, const char *side,
                        fade fade) {
    print(species->out, "        %s %s: {%s: [%.9g, %.9g]}\n", starts_rule ? "-" : " ",
          recipe_mask_keys[mask], side, fade.from, fade.to);
}

static void where_gentler_than(const species_printer *species, double from_deg, double to_deg) {
    print_range(species, true, MASK_SLOPE, "below", (fade){from_deg, to_deg});
}

// `from` may be NULL. Without it, woody plants still keep off a beach.
static void and_heights(const species_printer *species, const fade *from, const fade *to) {
    const thresholds *fit = species->fit;
    fade beach_m = {fit->sea_level_m + 1.5 * fit->beach_m, fit->sea_level_m + 3.0 * fit->beach_m};
    from = from ? from : fit->has_sea ? &beach_m : NULL;
    to = to && (!from || to->to > from->from) ? to : NULL;
    if (from && to) {
        print(species->out, "          height_m: {above: [%.9g, %.9g], below: [%.9g, %.9g]}\n", from->from,
              from->to, to->from, to->to);
    } else if (from || to) {
        print_range(species, false, MASK_HEIGHT, from ? "above" : "below", from ? *from : *to);
    }
}

static void and_noise(const species_printer *species, double noise, double size_m) {
    print(species->out, "          noise: %g\n          noise_size_m: %g\n", noise, size_m);
}

static void and_share(const species_printer *species, const char *key, double share) {
    print(species->out, "          %s: %g\n", key, share);
}

static void where_trees_stand(const species_printer *species, const fade *from, const fade *to) {
    const thresholds *fit = species->fit;
    where_gentler_than(species, fit->rock_deg.from, fit->rock_deg.to);
    and_heights(species, from, to ? to : fit->is_mountain ? &fit->tree_line_m : NULL);
    and_noise(species, 0.4, fit->broad_m);
}

static void print_conifers(const species_printer *species) {
    const thresholds *fit = species->fit;
    where_trees_stand(species, fit->is_mountain && !species->is_only_tree ? &fit->lowland_m : NULL, NULL);
    if (!species->is_only_tree) {
        if (fit->is_mountain) {
            where_trees_stand(species, NULL, NULL);
        }
        and_share(species, "patches", 0.3);
    }
}

static void print_broadleaves(const species_printer *species) {
    const thresholds *fit = species->fit;
    where_trees_stand(species, NULL, fit->is_mountain && !species->is_only_tree ? &fit->lowland_m : NULL);
    if (fit->is_mountain && !species->is_only_tree) {
        where_trees_stand(species, NULL, &fit->alpine_m);
        and_share(species, "strength", 0.15);
    }
}

static void print_bushes(const species_printer *species) {
    const thresholds *fit = species->fit;
    where_gentler_than(species, fit->rock_deg.from + 3.0, fit->rock_deg.to + 3.0);
    and_heights(species, NULL, fit->is_mountain ? &fit->snow_m : NULL);
}

static void print_rocks(const species_printer *species) {
    where_gentler_than(species, species->fit->rock_deg.to, species->fit->rock_deg.to + 8.0);
}

// The layers keep these off baked snow, and this off a peak that was sculpted.
static void and_under_snow(const species_printer *species) {
    if (species->fit->is_mountain) {
        print_range(species, false, MASK_HEIGHT, "below", species->fit->snow_m);
    }
}

static void print_grass(const species_printer *species) {
    where_gentler_than(species, species->fit->rock_deg.from + 3.0, species->fit->rock_deg.to + 3.0);
    and_under_snow(species);
}

static void print_flowers(const species_printer *species) {
    where_gentler_than(species, species->fit->bare_deg.from, species->fit->bare_deg.to);
    and_under_snow(species);
    and_share(species, "patches", 0.6);
    and_noise(species, 0.0, 70.0);
}

static void print_reeds(const species_printer *species) {
    const thresholds *fit = species->fit;
    where_gentler_than(species, 7.0, 14.0);
    print_range(species, false, MASK_FLOW, "above", fit->stream_m2);
    if (fit->is_mountain) {
        print_range(species, false, MASK_HEIGHT, "below", fit->tree_line_m);
    }
}

typedef struct default_species {
    const char *name;
    plant_kind kind;
    leaf_choice leaves;
    const char *comment;
    void (*print_rules)(const species_printer *species);
} default_species;

static const default_species all_species[] = {
    {"conifers", PLANT_TREE, NEEDLES, "Off cliffs, and up to the tree line.", print_conifers},
    {"broadleaves", PLANT_TREE, BROAD_LEAVES, "Off cliffs, and mostly on the lower ground.",
     print_broadleaves},
    {"bushes", PLANT_BUSH, ANY_LEAVES, "They go a little higher and steeper than trees.", print_bushes},
    {"rocks", PLANT_ROCK, ANY_LEAVES, "Wherever they would not roll away.", print_rocks},
    {"grass", PLANT_GRASS, ANY_LEAVES, "On grassy layers.", print_grass},
    {"flowers", PLANT_FLOWER, ANY_LEAVES, "In drifts, on gentle meadows.", print_flowers},
    {"reeds", PLANT_REED, ANY_LEAVES, "Along drainage, where it is nearly level.", print_reeds},
};

typedef struct model_choice {
    const model *at[MAX_PLANT_MODELS];
    int count;
} model_choice;

static model_choice models_of(const model_set *set, plant_kind kind, leaf_choice leaves) {
    model_choice choice = {0};
    for (const model *model = set->models; model < set->models + set->model_count; model++) {
        if (model->kind == kind && (leaves == ANY_LEAVES || model_is_conifer(model) == (leaves == NEEDLES))) {
            choice.at[choice.count++] = model;
        }
    }
    return choice;
}

// Few packs have reeds, and their tallest grass does well for them.
static model_choice tallest_grass(const model_set *set) {
    model_choice choice = models_of(set, PLANT_GRASS, ANY_LEAVES);
    for (; choice.count > 1; choice.count--) {
        const model *last = choice.at[choice.count - 1];
        if (mesh_bounds_of(&last->mesh).high_m[Y] > mesh_bounds_of(&choice.at[0]->mesh).high_m[Y]) {
            choice.at[0] = last;
        }
    }
    return choice;
}

static void print_species(const species_printer *species, const default_species *which,
                          const model_choice *models) {
    printer *out = species->out;
    const species_defaults *usual = &defaults_of_kind[which->kind];
    // Forests are to the scale of the land.
    double clump_size_m = which->kind == PLANT_TREE ? tidy(CLAMP(3.5 * species->fit->broad_m, 200.0, 1500.0))
                                                    : usual->clump_size_m;
    print(out, "    # %s\n    - name: %s\n      kind: %s\n      models: [", which->comment, which->name,
          plant_kind_names[which->kind]);
    for (int i = 0; i < models->count; i++) {
        print(out, "%s", i > 0 ? ", " : "");
        print_quoted(out, models->at[i]->name);
    }
    print(out, "]\n      spacing_m: %g\n      clumping: %g\n      clump_size_m: %g\n      grows_on: {",
          usual->spacing_m, usual->clumping, clump_size_m);
    for (int role = 0, printed = 0; role < ROLE_COUNT; role++) {
        if (usual->on_role[role] > 0.0f) {
            print(out, "%s%s: %g", printed++ > 0 ? ", " : "", role_names[role], usual->on_role[role]);
        }
    }
    print(out, "}\n      where:\n");
    which->print_rules(species);
}

bool default_species_print(printer *out, const thresholds *fit, const model_set *models) {
    species_printer species = {out, fit,
                               models_of(models, PLANT_TREE, NEEDLES).count == 0 ||
                                   models_of(models, PLANT_TREE, BROAD_LEAVES).count == 0};
    bool has_any = false;
    for (const default_species *which = all_species; which < all_species + COUNT_OF(all_species); which++) {
        model_choice choice = models_of(models, which->kind, which->leaves);
        if (which->kind == PLANT_REED && choice.count == 0) {
            choice = tallest_grass(models);
        }
        if (choice.count > 0) {
            print(out, "%s", has_any ? "\n" : "  species:\n");
            print_species(&species, which, &choice);
            has_any = true;
        }
    }
    print(out, "%s", has_any ? "" : "  species: []\n");
    return job_ok(out->job);
}
