// The options of the commands that bake.
#pragma once

#include "cli/options.h"
#include "knoll/bake.h"

// Those that override a recipe, and those of the run.
void cli_add_bake_options(cli_parser *parser, knoll_bake_desc *desc);
