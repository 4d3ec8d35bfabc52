#include "knoll/export.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"

#include <stdlib.h>

enum { MAX_TARGETS = 16 };

static bool option_region(const cli_option *option, const char *text) {
    double edges_m[4];
    for (int i = 0; i < COUNT_OF(edges_m); i++) {
        char *end = NULL;
        edges_m[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < COUNT_OF(edges_m) ? ',' : '\0')) {
            return false;
        }
        text = end + 1;
    }
    *(knoll_region *)option->target = (knoll_region){edges_m[0], edges_m[1], edges_m[2], edges_m[3]};
    return edges_m[0] < edges_m[2] && edges_m[1] < edges_m[3];
}

static void add_extent_options(cli_parser *parser, knoll_export_desc *desc) {
    cli_add(parser, (cli_option){"region", 0, "WEST,NORTH,EAST,SOUTH",
                                 "only this part, in metres from the north-west corner", option_region,
                                 &desc->region});
    cli_add(parser,
            (cli_option){"spacing", 0, "METRES", "between heights; by default the heightmap's, or the edits'",
                         option_number, &desc->spacing_m, .low = 0.001, .high = 1e6});
    cli_add(parser, (cli_option){"tile-size", 0, "N", "the most heights on a side of one tile",
                                 option_integer, &desc->tile_size, .low = 1, .high = 1 << 16});
    cli_add(parser, (cli_option){"max-plants", 0, "N", "thin or leave out plants past this many",
                                 option_integer, &desc->max_plants, .low = 0, .high = 1e9});
}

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
    add_extent_options(&parser, &desc);
    cli_add(&parser, (cli_option){"container", 0, "NAME", "for the textures of images: ktx2 (default) or dds",
                                  option_choice, &desc.container,
                                  .choices = (const char *const[]){"ktx2", "dds", NULL}});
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
