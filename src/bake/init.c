// Writes a plan out as a commented recipe.
#include "knoll/recipe.h"

#include "bake/plan.h"
#include "base/memory.h"
#include "base/printer.h"
#include "base/staging.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The fewest digits that read back as the same number.
static int digits_of(double value) {
    for (int digits = 9; digits < 17; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            return digits;
        }
    }
    return 17;
}

static void print_number(printer *out, const char *key, double value, const char *comment) {
    print(out, "%s: %.*g%s%s\n", key, digits_of(value), value, comment ? "  # " : "", comment ?: "");
}

static void print_pair(printer *out, const char *key, const double pair[2], const char *comment) {
    print(out, "%s: [%.*g, %.*g]  # %s\n", key, digits_of(pair[0]), pair[0], digits_of(pair[1]), pair[1],
          comment);
}

static void print_path(printer *out, const char *key, const char *folder, const char *name) {
    path relative = path_relative(folder, name);
    print(out, "%s: ", key);
    print_quoted(out, relative.text);
    print(out, "\n");
}

static void print_plants(printer *out, const plan *plan, const char *folder) {
    const recipe_plants *plants = &plan->recipe.plants;
    if (plants->none) {
        print(out, "\nplants: none\n");
        return;
    }
    print(out,
          "\n# A species grows where its 'where' holds, on the layers or roles of 'grows_on'. 'scale: "
          "[least, most]'\n"
          "# sets its size, which otherwise suits its kind. Species of one kind share the ground between "
          "them.\n%s",
          (const char *)plan->fitted_species.data);
    if (plants->folder.text[0]) {
        print_path(out, "\n  folder", folder, plants->folder.text);
    } else {
        print(out, "\n  folder: builtin  # or a folder of glTF, GLB or FBX models\n");
    }
}

static void print_heightmap(printer *out, const plan *plan, const char *folder) {
    const heightmap *source = &plan->site.source;
    knoll_heightmap_desc reading = heightmap_desc_merge(source->assumed, &plan->recipe.reading);
    print(out, "# %d by %d samples over %.0f by %.0f m, from %.1f to %.1f m high.\nheightmap:\n",
          source->field.metres.width, source->field.metres.height, plan->site.extent_x_m,
          plan->site.extent_z_m, source->lowest_m, source->highest_m);
    print_path(out, "  file", folder, plan->recipe.heightmap.text);
    if (reading.cell_size_m[0] > 0.0) {
        reading.cell_size_m[1] = reading.cell_size_m[1] ?: reading.cell_size_m[0];
        print_pair(out, "  cell_size_m", reading.cell_size_m, "west to east, north to south");
    }
    if (reading.height_range_m[0] != reading.height_range_m[1]) {
        print_pair(out, "  height_range_m", reading.height_range_m, "at the two ends of the format's scale");
    }
    if (reading.size[0]) {
        print(out, "  size: [%d, %d]\n", reading.size[0], reading.size[1]);
    }
    const struct {
        const char *key;
        const char *const *names;
        int choice;
    } choices[] = {{"height_unit", height_unit_names, reading.height_unit},
                   {"encoding", encoding_names, reading.encoding},
                   {"sample_type", sample_type_names, reading.sample_type},
                   {"byte_order", byte_order_names, reading.byte_order}};
    for (int i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i].choice) {
            print(out, "  %s: %s\n", choices[i].key, choices[i].names[choices[i].choice]);
        }
    }
    if (reading.south_first) {
        print(out, "  south_first: true\n");
    }
    if (reading.has_nodata && isnan(reading.nodata)) {
        print(out, "  nodata_value: none\n");
    } else if (reading.has_nodata) {
        print_number(out, "  nodata_value", reading.nodata, "as stored in the file");
    }
    print(out, "  scale: 1  # multiplies the heights\n  offset_m: 0\n\n");
}

static void print_terrain(printer *out, const site *site) {
    const knoll_mask_settings *settings = &site->survey.settings;
    print(out,
          "# To bake only a part, measured from the north-west corner:\n"
          "# window: {centre_m: [%.0f, %.0f], size_m: %.0f}\n\n",
          site->extent_x_m / 2.0, site->extent_z_m / 2.0, fmin(site->extent_x_m, site->extent_z_m) / 4.0);
    if (settings->has_sea) {
        print_number(out, "sea_level_m", settings->sea_level_m, NULL);
    } else {
        print(out, "# sea_level_m: %.0f\n",
              site->source.lowest_m + 0.1 * (site->source.highest_m - site->source.lowest_m));
    }
    print(out, "nodata: %s  # fill, sea or holes\n\nmasks:\n", voids_names[settings->voids]);
    print_number(out, "  curvature_radius_m", settings->curvature_radius_m, NULL);
    print_number(out, "  cavity_radius_m", settings->cavity_radius_m, NULL);
    print_number(out, "  occlusion_radius_m", settings->occlusion_radius_m, NULL);
    print_number(out, "  gully_area_m2", settings->gully_area_m2, NULL);
    print(out, "  flow: %s  # d8 gives thin lines, mfd soft fans\n\n", flow_method_names[settings->flow]);
    print(out, "resolution: %d  # weight texels on the longer side\n\n", MAX(site->texels_x, site->texels_z));
}

static void print_recipe(printer *out, const plan *plan, const char *folder) {
    const recipe *recipe = &plan->recipe;
    print(out, "# A Knoll recipe. Bake it with:  knoll bake THIS_FILE -o WORLD\n\n");
    print_heightmap(out, plan, folder);
    print_terrain(out, &plan->site);
    if (recipe->materials.text[0] && material_reference_is_path(recipe->materials.text)) {
        print_path(out, "materials", folder, recipe->materials.text);
    } else if (recipe->materials.text[0]) {
        print(out, "materials: '%s'\n", recipe->materials.text);
    }
    print(out, "surface:\n  texture_size: %d\n  triplanar_sharpness: %g\n  blend_depth: %g\n\n",
          recipe->texture_size, recipe->triplanar_sharpness, recipe->blend_depth);
    print(out,
          "# Layers are painted in order, each over those before it. A layer covers the ground where any\n"
          "# item of its 'where' holds, and an item holds where all its ranges do. 'above: [a, b]' fades in\n"
          "# from a to b, and 'below: [a, b]' fades out. 'noise' roughens those edges, and 'patches' keeps\n"
          "# only that share of the ground. size_m is one repeat of the material; relief_m is its depth.\n%s",
          (const char *)plan->fitted_layers.data);
    print_plants(out, plan, folder);
}

// A recipe is the user's own work, so one that differs is replaced only when asked.
static bool may_write(job *job, const knoll_init_desc *desc, bytes text) {
    if (desc->replace || !path_exists(desc->output)) {
        return true;
    }
    bytes old;
    if (!file_read(job, desc->output, YAML_MAX_BYTES, &old)) {
        return false;
    }
    bool same = old.size == text.size && memcmp(old.data, text.data, text.size) == 0;
    memory_free(old.data);
    return same || job_fail(job, KNOLL_ERROR_OUTPUT,
                            "%s: already exists; choose another name with -o, or give --force", desc->output);
}

static bool init(job *job, const knoll_init_desc *desc) {
    if (!desc->heightmap || recipe_is_named(desc->heightmap)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "give a heightmap to fit the recipe to");
    }
    if (!desc->output || !recipe_is_named(desc->output)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "a recipe's name ends in .yaml, such as world.yaml");
    }
    plan_desc wanted = {desc->heightmap, desc->input,      desc->settings,
                        desc->materials, desc->resolution, desc->plants};
    ON_EXIT(plan_free) plan *plan = plan_make(job, &wanted);
    path folder = path_folder(desc->output);
    ON_EXIT(staging_close) staging staged = {0};
    if (!plan || !staging_open(job, &staged, folder.text)) {
        return false;
    }
    ON_EXIT(printer_free) printer out = {job};
    print_recipe(&out, plan, folder.text);
    return job_ok(job) && may_write(job, desc, out.text) &&
           staging_write(&staged, path_base_name(desc->output), out.text.data, out.text.size) &&
           staging_commit(&staged);
}

knoll_init_desc knoll_init_defaults(void) {
    return (knoll_init_desc){.output = "world.yaml"};
}

bool knoll_init(const knoll_init_desc *desc, knoll_error *error) {
    job job;
    job_begin(&job, &desc->run);
    init(&job, desc);
    return job_end(&job, error);
}
