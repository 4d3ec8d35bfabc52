// The options of every command that makes masks.
#pragma once

#include "cli/options.h"
#include "knoll/masks.h"

// --flow, --sea-level and --voids.
void cli_add_water_options(cli_parser *parser, knoll_mask_settings *settings);

// --curvature-radius, --cavity-radius, --occlusion-radius and --gully-area.
void cli_add_mask_size_options(cli_parser *parser, knoll_mask_settings *settings);
