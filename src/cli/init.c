#include "cli/commands.h"
#include "cli/console.h"
#include "cli/heightmap_options.h"
#include "cli/mask_options.h"
#include "formats/recipe.h"
#include "knoll/recipe.h"

#include <stdio.h>

int command_init(int argc, char **argv) {
    knoll_init_desc desc = knoll_init_defaults();
    cli_parser parser = {.usage = "init HEIGHTMAP [-o world.yaml]",
                         .about = "Writes a commented recipe that holds every guess a bake would make.",
                         .min_operands = 1,
                         .max_operands = 1};
    cli_add(&parser, (cli_option){"output", 'o', "FILE", "the recipe to write (world.yaml)", option_text,
                                  &desc.output});
    cli_add(&parser,
            (cli_option){"force", 0, NULL, "replace the file if it exists", option_switch, &desc.replace});
    cli_add(&parser, (cli_option){"materials", 0, "DIR", "a folder of texture sets, or one set", option_text,
                                  &desc.materials});
    cli_add(&parser,
            (cli_option){"plants", 0, "DIR", "a folder of glTF, GLB or FBX models; or builtin, or none",
                         option_text, &desc.plants});
    cli_add(&parser,
            (cli_option){"resolution", 0, "N", "weight texels on the longer side", option_integer,
                         &desc.resolution, .low = RECIPE_MIN_RESOLUTION, .high = RECIPE_MAX_RESOLUTION});
    cli_add_heightmap_options(&parser, &desc.input);
    cli_add_water_options(&parser, &desc.settings);
    cli_add_mask_size_options(&parser, &desc.settings);
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.heightmap = parser.operands[0];

    console console;
    console_attach(&console, &desc.run);
    knoll_error error;
    bool written = knoll_init(&desc, &error);
    int status = console_finish(&console, written, &error);
    if (written) {
        printf("Wrote %s. Next: knoll bake %s -o WORLD\n", desc.output, desc.output);
    }
    return status;
}
