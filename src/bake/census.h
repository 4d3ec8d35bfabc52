// How each mask is spread over a site's land, for fitting rules to it.
#pragma once

#include "bake/site.h"

enum { CENSUS_SIDE = 32, CENSUS_RUN = 16, CENSUS_SIZE = CENSUS_SIDE * CENSUS_SIDE * CENSUS_RUN };

typedef struct census {
    int count;
    double level_upland;                   // the share of the highest quarter of the relief that is level
    float sorted[MASK_COUNT][CENSUS_SIZE]; // height, slope, curvature, cavity and flow only
} census;

// Free it with memory_free. NULL after failing the job.
census *census_take(job *job, const site *site);

// The value that `share` of the land lies below.
float census_quantile(const census *census, mask_id mask, double share);
