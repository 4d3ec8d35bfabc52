#include "knoll/export.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"

#include <stdio.h>

enum { MAX_TARGETS = 16 };

int command_export(int argc, char **argv) {
    knoll_export_desc desc = knoll_export_defaults();
    const char *targets[MAX_TARGETS + 1] = {0};
    for (int i = 0; i < MAX_TARGETS; i++) {
        targets[i] = knoll_export_target(i);
    }
    text_line target_list = text_list(targets);

    cli_parser parser = {.usage = "export WORLD --to TARGET -o DIR",
                         .about = "Writes a world out for an engine or another tool.",
                         .min_operands = 1,
                         .max_operands = 1};
    cli_add(&parser,
            (cli_option){"to", 0, "TARGET", target_list.text, option_text, &desc.target, .required = true});
    cli_add(&parser, (cli_option){"output", 'o', "DIR", "the folder to write", option_text, &desc.output,
                                  .required = true});
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.world = parser.operands[0];

    console console;
    console_attach(&console, &desc.run);
    knoll_error error;
    bool exported = knoll_export(&desc, &error);
    int status = console_finish(&console, exported, &error);
    if (exported) {
        console_print_times(&console);
    }
    return status;
}
