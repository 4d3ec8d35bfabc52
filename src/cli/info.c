#include "knoll/info.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/heightmap_options.h"

#include <stdio.h>
#include <stdlib.h>

int command_info(int argc, char **argv) {
    knoll_info_desc desc = knoll_info_defaults();
    cli_parser parser = {
        "info PATH [--json]",
        "Says what a heightmap, material folder, texture or world holds, and what had to be guessed.", 1, 1};
    cli_add(&parser, (cli_option){"json", 0, NULL, "print one JSON object", option_switch, &desc.json});
    cli_add_heightmap_options(&parser, &desc.heightmap);
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.path = parser.operands[0];

    console console;
    console_attach(&console, &desc.run);
    knoll_error error;
    char *text = knoll_info(&desc, &error);
    int status = console_finish(&console, text != NULL, &error);
    fputs(text ? text : "", stdout);
    free(text);
    return status;
}
