#include "cli/heightmap_options.h"

#include "formats/heightmap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// How many numbers `text` holds, split by one of `separators`: 1, 2, or 0 if it is anything else.
static int parse_pair(const char *text, const char *separators, double low, double high, double pair[2]) {
    for (int i = 0; i < 2; i++) {
        char *end = NULL;
        pair[i] = strtod(text, &end);
        if (end == text || !(pair[i] >= low && pair[i] <= high)) {
            return 0;
        }
        if (*end == '\0') {
            return i + 1;
        }
        if (!strchr(separators, *end)) {
            return 0;
        }
        text = end + 1;
    }
    return 0;
}

static bool option_cell_size(const cli_option *option, const char *text) {
    return parse_pair(text, "xX", HEIGHTMAP_MIN_CELL_M, HEIGHTMAP_MAX_CELL_M, option->target) > 0;
}

static bool option_height_range(const cli_option *option, const char *text) {
    double *range = option->target;
    return parse_pair(text, ":", -HEIGHTMAP_MAX_HEIGHT_M, HEIGHTMAP_MAX_HEIGHT_M, range) == 2 &&
           range[0] < range[1];
}

static bool option_size(const cli_option *option, const char *text) {
    double pair[2] = {0};
    int count = parse_pair(text, "xX", HEIGHTMAP_MIN_SIDE, HEIGHTMAP_MAX_SIDE, pair);
    if (count == 0 || pair[0] != floor(pair[0]) || pair[1] != floor(pair[1])) {
        return false;
    }
    int *size = option->target;
    size[0] = (int)pair[0];
    size[1] = (int)pair[count - 1];
    return true;
}

static bool option_nodata(const cli_option *option, const char *text) {
    knoll_heightmap_desc *desc = option->target;
    char *end = NULL;
    desc->has_nodata = true;
    desc->nodata = strcasecmp(text, "none") == 0 ? NAN : strtod(text, &end);
    return !end || (end != text && *end == '\0');
}

void cli_add_heightmap_options(cli_parser *parser, knoll_heightmap_desc *desc) {
    const cli_option options[] = {
        {.name = "cell-size",
         .value = "METRES",
         .help = "the distance between samples, such as 2 or 23x31",
         .parse = option_cell_size,
         .target = desc->cell_size_m},
        {.name = "height-range",
         .value = "LO:HI",
         .help = "the metres at each end of the format's full scale, such as 0:600",
         .parse = option_height_range,
         .target = desc->height_range_m},
        {.name = "height-unit",
         .value = "UNIT",
         .help = "the unit of the stored heights: m, ft or us-ft",
         .parse = option_choice,
         .target = &desc->height_unit,
         .choices = height_unit_names},
        {.name = "encoding",
         .value = "NAME",
         .help = "how colours hold heights: grey, terrarium, terrain-rgb, red, green, blue or alpha",
         .parse = option_choice,
         .target = &desc->encoding,
         .choices = encoding_names},
        {.name = "nodata",
         .value = "VALUE",
         .help = "the stored number that marks a void, or none",
         .parse = option_nodata,
         .target = desc},
        {.name = "south-first",
         .help = "the file's first row is the southern one",
         .parse = option_switch,
         .target = &desc->south_first},
        {.name = "size",
         .value = "WxH",
         .help = "a RAW file's size in samples, such as 1025x513",
         .parse = option_size,
         .target = desc->size},
        {.name = "sample-type",
         .value = "TYPE",
         .help = "a RAW file's samples: u8, u16, i16 or f32",
         .parse = option_choice,
         .target = &desc->sample_type,
         .choices = sample_type_names},
        {.name = "byte-order",
         .value = "ORDER",
         .help = "a RAW file's byte order: little or big",
         .parse = option_choice,
         .target = &desc->byte_order,
         .choices = byte_order_names},
    };
    for (int i = 0; i < COUNT_OF(options); i++) {
        cli_add(parser, options[i]);
    }
}
