#include "bake/thresholds.h"

#include "bake/census.h"
#include "base/memory.h"
#include "kernels/maths.h"

#include <math.h>

// Ground counts as mountains from this much relief, or this height; only those get snow.
#define MOUNTAIN_RELIEF_M 900.0
#define MOUNTAIN_TOP_M 2500.0

double tidy(double value) {
    double unit = pow(10.0, floor(log10(fmax(fabs(value), 1e-9))) - 2.0);
    return round(value / unit) * unit;
}

// From one quantile to another. `least` keeps the noise of flat ground from counting as relief.
static fade fade_over(const census *census, mask_id mask, fade shares, double least) {
    double from = fmax(census_quantile(census, mask, shares.from), least);
    return (fade){tidy(from), tidy(fmax(census_quantile(census, mask, shares.to), 1.5 * from))};
}

static void fit_heights(const census *census, thresholds *fit) {
    double low_m = census_quantile(census, MASK_HEIGHT, 0.0);
    double top_m = census_quantile(census, MASK_HEIGHT, 0.998);
    double upland_m = census_quantile(census, MASK_HEIGHT, 0.86);
    double relief_m = top_m - low_m;
    // Much ground near the top, or level ground there, is a plateau or a canyon's rim, where a snow line
    // would only look like a mistake.
    bool has_peaks = top_m - upland_m > 0.06 * relief_m && census->level_upland < 0.4;
    fit->is_mountain =
        has_peaks && (relief_m > MOUNTAIN_RELIEF_M || (top_m > MOUNTAIN_TOP_M && relief_m > 100.0));
    double snow_line_m = fmax(upland_m, low_m + 0.62 * relief_m);
    double band_m = 0.05 * relief_m;
    fit->snow_m = (fade){round(snow_line_m - band_m), round(snow_line_m + band_m)};
    fit->alpine_m = (fade){round(snow_line_m - 5.0 * band_m), round(snow_line_m - 1.0 * band_m)};
    fit->tree_line_m = (fade){round(snow_line_m - 3.5 * band_m), round(snow_line_m - band_m)};
    fit->lowland_m = (fade){round(low_m + 0.2 * relief_m), round(low_m + 0.42 * relief_m)};
    fit->beach_m = tidy(CLAMP(0.006 * relief_m, 0.3, 4.0));
}

static thresholds fit_thresholds(const census *census, const site *site) {
    const knoll_mask_settings *settings = &site->survey.settings;
    double cell_m = sqrt(site->ground.cell_x_m * site->ground.cell_z_m);
    thresholds fit = {.has_sea = settings->has_sea, .sea_level_m = settings->sea_level_m};
    fit.fine_m = tidy(fmax(3.0 * cell_m, 6.0));
    fit.broad_m = tidy(fmax(14.0 * cell_m, 40.0));

    // Coarse cells average cliffs with ledges, so there rock begins on gentler slopes.
    double gentlest_deg = cell_m > 8.0 ? 25.0 : 33.0;
    double rock_deg = round(CLAMP(census_quantile(census, MASK_SLOPE, 0.80), gentlest_deg, 40.0));
    fit.rock_deg = (fade){rock_deg, rock_deg + 8.0};
    fit.bare_deg = (fade){rock_deg - 7.0, rock_deg + 3.0};
    double tilted_deg = round(CLAMP(census_quantile(census, MASK_SLOPE, 0.85), 8.0, 24.0));
    fit.tilted_deg = (fade){round(0.25 * tilted_deg), tilted_deg};

    double least_curvature = 0.06 / settings->curvature_radius_m;
    fit.ridge_curvature = fade_over(census, MASK_CURVATURE, (fade){0.90, 0.985}, least_curvature);
    fit.hollow_cavity = fade_over(census, MASK_CAVITY, (fade){0.66, 0.93}, 0.03);
    // Rules reach to twice these, and cavity ends at one.
    fit.hollow_cavity = (fade){fmin(fit.hollow_cavity.from, 0.3), fmin(fit.hollow_cavity.to, 0.5)};
    double least_log2 = LANE(log2_f((float)(60.0 * cell_m * cell_m)), 0);
    double stream_log2 = fmax(census_quantile(census, MASK_FLOW, 0.965), least_log2);
    fit.stream_m2 = (fade){tidy(exp2(stream_log2)), tidy(exp2(stream_log2 + 2.5))};
    fit_heights(census, &fit);
    return fit;
}

bool thresholds_fit(job *job, const site *site, thresholds *fit) {
    SCOPED census *census = census_take(job, site);
    if (census) {
        *fit = fit_thresholds(census, site);
    }
    return census != NULL;
}
