#include "export/masks.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/heightmap_options.h"
#include "cli/mask_options.h"

#include <stdio.h>
#include <string.h>

static uint32_t parse_mask_list(const cli_parser *parser, const char *list) {
    uint32_t masks = 0;
    do {
        list += strspn(list, " ");
        int length = (int)strcspn(list, ",");
        char name[64];
        snprintf(name, sizeof name, "%.*s", length, list);
        int mask = text_find(name, mask_file_names);
        if (mask < 0) {
            cli_usage_error(parser, "no mask '%s'; did you mean '%s'? --only takes %s", name,
                            text_nearest(name, mask_file_names), text_list(mask_file_names).text);
        }
        masks |= 1u << mask;
        list += length;
    } while (*list++ == ',');
    return masks;
}

int command_masks(int argc, char **argv) {
    knoll_masks_desc desc = knoll_masks_defaults();
    const char *only = NULL;
    cli_parser parser = {
        .usage = "masks HEIGHTMAP -o DIR",
        .about =
            "Writes height, slope, curvature, cavity, occlusion, filled and flow as Float32 GeoTIFFs on the\n"
            "heightmap's grid, and depth and shore if there is a sea. --only can also name aspect and gully.",
        .min_operands = 1,
        .max_operands = 1,
    };
    cli_add(&parser, (cli_option){"output", 'o', "DIR", "the folder for the files", option_text, &desc.output,
                                  .required = true});
    cli_add(&parser, (cli_option){"only", 0, "A,B", "write only these masks", option_text, &only});
    cli_add_water_options(&parser, &desc.settings);
    cli_add_mask_size_options(&parser, &desc.settings);
    cli_add_heightmap_options(&parser, &desc.input);
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.heightmap = parser.operands[0];
    desc.only = only ? parse_mask_list(&parser, only) : 0;

    console console;
    knoll_error error;
    console_attach(&console, &desc.run);
    bool succeeded = knoll_masks(&desc, &error);
    int status = console_finish(&console, succeeded, &error);
    if (succeeded) {
        console_print_times(&console);
    }
    return status;
}
