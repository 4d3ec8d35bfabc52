#include "knoll/bake.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/heightmap_options.h"
#include "cli/mask_options.h"
#include "formats/recipe.h"
#include "formats/world_folder.h"

#include <stdio.h>

int command_bake(int argc, char **argv) {
    knoll_bake_desc desc = knoll_bake_defaults();
    bool no_pages = false;
    cli_parser parser = {.usage = "bake HEIGHTMAP|RECIPE -o WORLD",
                         .about = "Textures a terrain and writes it as a world. Options override the recipe.",
                         .min_operands = 1,
                         .max_operands = 1};
    cli_add(&parser, (cli_option){"output", 'o', "WORLD", "the folder to write", option_text, &desc.output,
                                  .required = true});
    cli_add(&parser, (cli_option){"materials", 0, "DIR", "a folder of texture sets, or one set", option_text,
                                  &desc.materials});
    cli_add(&parser,
            (cli_option){"plants", 0, "DIR", "a folder of glTF, GLB or FBX models; or builtin, or none",
                         option_text, &desc.plants});
    cli_add(&parser,
            (cli_option){"resolution", 0, "N", "weight texels on the longer side", option_integer,
                         &desc.resolution, .low = RECIPE_MIN_RESOLUTION, .high = RECIPE_MAX_RESOLUTION});
    cli_add(&parser, (cli_option){"page-density", 0, "N", "texels a metre in the finest baked pages",
                                  option_number, &desc.page_texels_per_m, .low = 1e-6, .high = 1e4});
    cli_add(&parser,
            (cli_option){"no-pages", 0, NULL, "leave all pages to the viewer", option_switch, &no_pages});
    cli_add(&parser,
            (cli_option){"fresh", 0, NULL, "keep nothing from an earlier bake", option_switch, &desc.fresh});
    cli_add(&parser, (cli_option){"rebase", 0, NULL, "move the world's edits onto a changed heightmap",
                                  option_switch, &desc.rebase});
    cli_add_heightmap_options(&parser, &desc.input);
    cli_add_water_options(&parser, &desc.masks);
    cli_add_mask_size_options(&parser, &desc.masks);
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.heightmap = parser.operands[0];
    desc.pages = !no_pages;

    console console;
    console_attach(&console, &desc.run);
    knoll_error error;
    bool baked = knoll_bake(&desc, &error);
    int status = console_finish(&console, baked, &error);
    if (baked) {
        console_print_times(&console);
        printf("\nSee %s/" PREVIEW_FILE ", or run: knoll serve %s\n", desc.output, desc.output);
    }
    return status;
}
