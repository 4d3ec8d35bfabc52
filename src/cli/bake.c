#include "knoll/bake.h"

#include "bake/run.h"
#include "base/launch.h"
#include "cli/bake_options.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "formats/world_folder.h"

#include <stdio.h>
#include <stdlib.h>

int command_bake(int argc, char **argv) {
    knoll_bake_desc desc = knoll_bake_defaults();
    bool no_pages = false;
    launch launch = launch_find();
    cli_parser parser = {.usage = "bake HEIGHTMAP|RECIPE -o WORLD",
                         .about = "Textures a terrain and writes it as a world. Options override the recipe.",
                         .min_operands = 1,
                         .max_operands = 1,
                         .is_follower = launch.rank > 0};
    cli_add(&parser, (cli_option){"output", 'o', "WORLD", "the folder to write", option_text, &desc.output,
                                  .required = true});
    cli_add(&parser,
            (cli_option){"no-pages", 0, NULL, "leave all pages to the viewer", option_switch, &no_pages});
    cli_add(&parser,
            (cli_option){"fresh", 0, NULL, "keep nothing from an earlier bake", option_switch, &desc.fresh});
    cli_add(&parser, (cli_option){"rebase", 0, NULL, "move the world's edits onto a changed heightmap",
                                  option_switch, &desc.rebase});
    cli_add_bake_options(&parser, &desc);
    cli_parse(&parser, argc, argv);
    desc.heightmap = parser.operands[0];
    desc.pages = !no_pages;

    knoll_error error;
    if (launch.rank > 0) {
        return bake_among_ranks(&desc, &error) ? EXIT_SUCCESS : console_report(&error);
    }
    console console;
    console_attach(&console, &desc.run);
    bool baked = (launch.count > 1 ? bake_among_ranks : knoll_bake)(&desc, &error);
    int status = console_finish(&console, baked, &error);
    if (baked) {
        console_print_times(&console);
        printf("\nSee %s/" PREVIEW_FILE ", or run: knoll serve %s\n", desc.output, desc.output);
    }
    return status;
}
