// The options of every command that reads a heightmap.
#pragma once

#include "cli/options.h"
#include "knoll/heightmap.h"

// --cell-size, --height-range, --encoding, --nodata, --south-first, --size, --sample-type and --byte-order.
void cli_add_heightmap_options(cli_parser *parser, knoll_heightmap_desc *desc);
