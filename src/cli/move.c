#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "knoll/serve.h"

#include <stdlib.h>

int command_move(int argc, char **argv) {
    path store = {0};
    cli_parser parser = {.usage = "move WORLD --to STORE",
                         .about =
                             "Moves a world's edits, with their history, checkpoints and links, between its "
                             "own folder\nand PostgreSQL. Stop its servers first.",
                         .min_operands = 1,
                         .max_operands = 1};
    cli_add(&parser,
            (cli_option){"to", 0, "STORE", "postgresql://USER@HOST/DATABASE, or 'sqlite:' for the folder",
                         option_secret, &store, .required = true});
    cli_parse(&parser, argc, argv);

    knoll_error error;
    return knoll_move(parser.operands[0], store.text, &error) ? EXIT_SUCCESS : console_report(&error);
}
