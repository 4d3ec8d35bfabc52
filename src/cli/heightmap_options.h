// The options of every command that reads a heightmap.
#pragma once

#include "cli/options.h"
#include "knoll/heightmap.h"

// One for each field of the description.
void cli_add_heightmap_options(cli_parser *parser, knoll_heightmap_desc *desc);
