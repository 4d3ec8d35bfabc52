#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "knoll/serve.h"

#include <stdlib.h>

int command_backup(int argc, char **argv) {
    const char *output = NULL;
    cli_parser parser = {.usage = "backup WORLD -o DIR",
                         .about =
                             "Copies a world's edits, with their history, checkpoints and links.\n"
                             "To go back to them, stop the server and put DIR in the place of WORLD/edits.",
                         .min_operands = 1,
                         .max_operands = 1};
    cli_add(&parser, (cli_option){"output", 'o', "DIR", "the folder to write", option_text, &output,
                                  .required = true});
    cli_parse(&parser, argc, argv);

    knoll_error error;
    return knoll_backup(parser.operands[0], output, &error) ? EXIT_SUCCESS : console_report(&error);
}
