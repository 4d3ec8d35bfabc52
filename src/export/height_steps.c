#include "export/height_steps.h"

#include <math.h>

bool height_steps_fit(const export_work *work, const tiling *tiling, height_steps *steps) {
    // Unity keeps 15 bits, and clips the last few of its range.
    const double headroom = 1.001;
    height_range range;
    if (!source_height_range(work->source, tiling->grid, tiling_all_points(tiling), &range)) {
        return false;
    }
    double zero_m = floorf(range.lowest_m);
    *steps = (height_steps){zero_m, fmax(ceil((range.highest_m - zero_m) * headroom), 1) / HEIGHT_STEPS};
    return true;
}

void height_steps_store(height_steps steps, const ground_patch *patch, rect covered, const image *picture,
                        bool south_first) {
    rect area = patch->area;
    for (int y = 0; y < area.height; y++) {
        int row = area.y - covered.y + y;
        uint16_t *to =
            (uint16_t *)image_row(picture, south_first ? covered.height - 1 - row : row) + area.x - covered.x;
        float *heights_m = patch->heights_m + y * patch->stride;
        for (int x = 0; x < area.width; x++) {
            to[x] = (uint16_t)((heights_m[x] - steps.zero_m) / steps.step_m + 0.5);
            heights_m[x] = (float)(steps.zero_m + to[x] * steps.step_m);
        }
    }
}
