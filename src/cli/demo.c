#include "base/staging.h"
#include "builtin/terrain.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/serve.h"
#include "formats/geotiff.h"
#include "formats/recipe.h"
#include "knoll/bake.h"

#include <stdio.h>
#include <stdlib.h>

#define HEIGHTMAP_NAME "island.tif"
#define RECIPE_NAME "island.yaml"
#define WORLD_NAME "world"

static const char recipe_text[] =
    "# The world that `knoll demo` bakes. Change it and run that again; delete it to start afresh.\n"
    "# With no layers given, they are fitted to the terrain. `knoll init " HEIGHTMAP_NAME
    "` writes them out.\n"
    "heightmap: " HEIGHTMAP_NAME "\n"
    "sea_level_m: 0\n";

// People sculpt this world, so it goes where a user's data is kept, and not with temporary files.
static path usual_folder(void) {
    path data = path_of_user(USER_DATA);
    return data.text[0] ? path_format("%s/demo", data.text) : path_format("knoll-demo");
}

static bool write_heightmap(job *job, staging *out, int side) {
    heightfield field;
    if (builtin_terrain(job, side, &field)) {
        georeference place = georeference_local(side, field.cell_x_m, field.cell_z_m);
        geotiff_write_plane(job, staging_path(out, HEIGHTMAP_NAME).text, &field.metres, &place);
    }
    plane_free(&field.metres);
    return job_ok(job);
}

// Files that are there stay as they are: the recipe may have been changed, and edits rest on the heights.
static bool write_missing_inputs(job *job, const char *folder, int side) {
    bool has_heightmap = path_exists(path_format("%s/" HEIGHTMAP_NAME, folder).text);
    bool has_recipe = path_exists(path_format("%s/" RECIPE_NAME, folder).text);
    ON_EXIT(staging_close) staging out = {0};
    return staging_open(job, &out, folder) && (has_heightmap || write_heightmap(job, &out, side)) &&
           (has_recipe || staging_write(&out, RECIPE_NAME, recipe_text, sizeof recipe_text - 1)) &&
           staging_commit(&out);
}

// It passes on only warnings, so that the URL is the first line on stdout, as with `serve`.
typedef struct quiet_console {
    console console;
    void (*show_note)(void *user, knoll_note_kind kind, const char *text);
} quiet_console;

static void show_warning(void *user, knoll_note_kind kind, const char *text) {
    const quiet_console *quiet = user;
    if (kind == KNOLL_NOTE_WARNING) {
        quiet->show_note(user, kind, text);
    }
}

static int generate_and_bake(const char *folder, int side, knoll_bake_desc bake) {
    quiet_console quiet;
    console_attach(&quiet.console, &bake.run);
    quiet.show_note = bake.run.note;
    bake.run.note = show_warning;

    job job;
    knoll_error error;
    job_begin(&job, &bake.run);
    write_missing_inputs(&job, folder, side);
    bool baked = job_end(&job, &error) && knoll_bake(&bake, &error);
    return console_finish(&quiet.console, baked, &error);
}

int command_demo(int argc, char **argv) {
    static const char *const sides[] = {"129", "257", "513", "1025", "2049", NULL};
    path usual = usual_folder();
    const char *folder = usual.text;
    int doublings = COUNT_OF(sides) - 2;
    knoll_bake_desc bake = knoll_bake_defaults();
    knoll_serve_desc serve = knoll_serve_defaults();

    cli_parser parser = {
        .usage = "demo",
        .about = "Generates an island, bakes it and serves it. The first line on stdout is its URL.\n"
                 "The world is kept, with its edits, for the next run."};
    cli_add(&parser,
            (cli_option){"output", 'o', "DIR", "where to keep it (default: ~/.local/share/knoll/demo)",
                         option_text, &folder});
    cli_add(&parser,
            (cli_option){"samples", 0, "N", "a new island's side: 129, 257, 513, 1025 or 2049 (default)",
                         option_choice, &doublings, .choices = sides});
    cli_add(&parser, (cli_option){"materials", 0, "DIR", "texture sets to use in place of the built-in ones",
                                  option_text, &bake.materials});
    cli_add(&parser,
            (cli_option){"resolution", 0, "N", "weight texels on the longer side", option_integer,
                         &bake.resolution, .low = RECIPE_MIN_RESOLUTION, .high = RECIPE_MAX_RESOLUTION});
    cli_add(&parser, (cli_option){"port", 0, "N", "0 picks a free one (default: 8080 if it is free)",
                                  option_integer, &serve.port, .high = UINT16_MAX});
    cli_add_run_options(&parser, &bake.run);
    cli_parse(&parser, argc, argv);

    path recipe = path_format("%s/" RECIPE_NAME, folder);
    path world = path_format("%s/" WORLD_NAME, folder);
    bake.heightmap = recipe.text;
    bake.output = serve.world = world.text;
    serve.run = bake.run;
    int status = generate_and_bake(folder, ((BUILTIN_TERRAIN_MIN_SIDE - 1) << doublings) + 1, bake);
    if (status != EXIT_SUCCESS) {
        return status;
    }
    fprintf(stderr, "\nThe island is in %s. Open this in a browser; Ctrl-C stops the server.\n", folder);
    return serve_until_interrupted(&serve);
}
