#include "cli/mask_options.h"

#include "terrain/survey.h"

static bool option_sea_level(const cli_option *option, const char *text) {
    knoll_mask_settings *settings = option->target;
    cli_option level = {
        .target = &settings->sea_level_m, .low = -MASK_MAX_SEA_LEVEL_M, .high = MASK_MAX_SEA_LEVEL_M};
    settings->has_sea = true;
    return option_number(&level, text);
}

void cli_add_water_options(cli_parser *parser, knoll_mask_settings *settings) {
    cli_add(parser, (cli_option){.name = "flow",
                                 .value = "d8|mfd",
                                 .help = "water runs to the steepest neighbour, or to all lower ones",
                                 .parse = option_choice,
                                 .target = &settings->flow,
                                 .choices = flow_method_names});
    cli_add(parser, (cli_option){.name = "sea-level",
                                 .value = "METRES",
                                 .help = "ground at or under this height is sea, and ends drainage",
                                 .parse = option_sea_level,
                                 .target = settings});
    cli_add(parser, (cli_option){.name = "voids",
                                 .value = "KIND",
                                 .help = "what nodata becomes: fill, sea or holes",
                                 .parse = option_choice,
                                 .target = &settings->voids,
                                 .choices = voids_names});
}

void cli_add_mask_size_options(cli_parser *parser, knoll_mask_settings *settings) {
    const cli_option sizes[] = {
        {"curvature-radius", .value = "METRES",
         .help = "the scale of ridges and hollows (default: 2.8 cells)",
         .target = &settings->curvature_radius_m, .high = MASK_MAX_RADIUS_M},
        {"cavity-radius", .value = "METRES", .help = "the scale of cavities (default: 6 cells)",
         .target = &settings->cavity_radius_m, .high = MASK_MAX_RADIUS_M},
        {"occlusion-radius", .value = "METRES", .help = "how far to look for the horizon (default: 24 cells)",
         .target = &settings->occlusion_radius_m, .high = MASK_MAX_RADIUS_M},
        {"gully-area", .value = "M2", .help = "the upstream area that starts a gully (default: 100 cells)",
         .target = &settings->gully_area_m2, .high = MASK_MAX_AREA_M2},
    };
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        cli_option option = sizes[i];
        option.parse = option_number;
        cli_add(parser, option);
    }
}
