#include "formats/heightmap.h"

#include <string.h>

const char *const sample_type_names[] = {"auto", "u8", "u16", "i16", "f32", NULL};
const char *const byte_order_names[] = {"auto", "little", "big", NULL};
const char *const height_unit_names[] = {"auto", "m", "ft", "us-ft", NULL};
const char *const encoding_names[] = {"auto",  "grey", "terrarium", "terrain-rgb", "red",
                                      "green", "blue", "alpha",     NULL};

knoll_heightmap_desc knoll_heightmap_defaults(void) {
    return (knoll_heightmap_desc){0};
}

knoll_heightmap_desc heightmap_desc_merge(knoll_heightmap_desc base, const knoll_heightmap_desc *over) {
    if (over->cell_size_m[0] != 0.0) {
        memcpy(base.cell_size_m, over->cell_size_m, sizeof base.cell_size_m);
    }
    if (over->height_range_m[0] != 0.0 || over->height_range_m[1] != 0.0) {
        memcpy(base.height_range_m, over->height_range_m, sizeof base.height_range_m);
    }
    if (over->size[0] != 0) {
        memcpy(base.size, over->size, sizeof base.size);
    }
    if (over->has_nodata) {
        base.has_nodata = true;
        base.nodata = over->nodata;
    }
    base.height_unit = over->height_unit ? over->height_unit : base.height_unit;
    base.encoding = over->encoding ? over->encoding : base.encoding;
    base.sample_type = over->sample_type ? over->sample_type : base.sample_type;
    base.byte_order = over->byte_order ? over->byte_order : base.byte_order;
    base.south_first |= over->south_first;
    return base;
}
