// Where one kind of ground gives way to the next on this terrain, for its default layers and species.
#pragma once

#include "bake/site.h"

// A fade between two values of a mask.
typedef struct fade {
    double from, to;
} fade;

typedef struct thresholds {
    fade rock_deg, bare_deg, tilted_deg, ridge_curvature, hollow_cavity, stream_m2, alpine_m, snow_m;
    fade lowland_m, tree_line_m; // of mountains
    bool is_mountain, has_sea;
    double sea_level_m, beach_m;
    double fine_m, broad_m; // sizes of noise
} thresholds;

// Begins its own stage of the job.
bool thresholds_fit(job *job, const site *site, thresholds *fit);

// Three digits read well, and absorb any difference between one machine's libm and another's.
double tidy(double value);
