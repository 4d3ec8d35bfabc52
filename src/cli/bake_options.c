#include "cli/bake_options.h"

#include "cli/heightmap_options.h"
#include "cli/mask_options.h"
#include "formats/recipe.h"

void cli_add_bake_options(cli_parser *parser, knoll_bake_desc *desc) {
    cli_add(parser, (cli_option){"materials", 0, "DIR", "a folder of texture sets, or one set", option_text,
                                 &desc->materials});
    cli_add(parser,
            (cli_option){"plants", 0, "DIR", "a folder of glTF, GLB or FBX models; or builtin, or none",
                         option_text, &desc->plants});
    cli_add(parser,
            (cli_option){"resolution", 0, "N", "weight texels on the longer side", option_integer,
                         &desc->resolution, .low = RECIPE_MIN_RESOLUTION, .high = RECIPE_MAX_RESOLUTION});
    cli_add(parser, (cli_option){"page-density", 0, "N", "texels a metre in the finest baked pages",
                                 option_number, &desc->page_texels_per_m, .low = 1e-6, .high = 1e4});
    cli_add_heightmap_options(parser, &desc->input);
    cli_add_water_options(parser, &desc->masks);
    cli_add_mask_size_options(parser, &desc->masks);
    cli_add_run_options(parser, &desc->run);
}
