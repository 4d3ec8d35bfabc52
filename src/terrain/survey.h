// What must be known of the whole map before masks can be made tile by tile (terrain/mask_tiles.h).
#pragma once

#include "kernels/masks.h"
#include "knoll/masks.h"
#include "terrain/pyramid.h"

#define ALL_MASKS (MASK_BIT(MASK_COUNT) - 1)

// For options, recipes and manifests: NULL-terminated, in the order of the enums.
extern const char *const flow_method_names[];
extern const char *const voids_names[];

// Bounds for the numbers in knoll_mask_settings.
#define MASK_MAX_RADIUS_M 1e7
#define MASK_MAX_AREA_M2 1e14
#define MASK_MAX_SEA_LEVEL_M 1e6

// Replaces each 0 and each "auto" with the choice for a bake of this terrain. A manifest freezes
// the result. Fitting it again, to any terrain, changes nothing.
knoll_mask_settings mask_settings_fit(knoll_mask_settings settings, const heightfield *field);

// survey_make does this too; call it earlier to refuse bad settings before a long read.
bool mask_settings_check(job *job, const knoll_mask_settings *settings);

// `wanted`, and the masks that those are made from.
uint32_t masks_needed_for(uint32_t wanted);

typedef struct survey_desc {
    const heightfield *field; // must outlive the survey
    bool has_nodata;          // whether `field` holds a NaN
    knoll_mask_settings settings;
    uint32_t wanted;       // MASK_BITs of all the masks that tiles will be asked for
    bool wants_filled;     // keep the plane `filled_m`
    bool only_own_samples; // no grid will be coarser than the field's, which saves some levels
} survey_desc;

// Read-only once made, for any threads.
typedef struct survey {
    knoll_mask_settings settings; // fitted
    uint32_t wanted;              // with the masks that those are made from
    float sea_level_m;            // -INFINITY with no sea

    // The field with no NaN: the heights that a world stores. Holes are patched here too; they
    // are where the original field is NaN.
    heightfield ground;
    bool owns_ground, has_holes;

    pyramid heights_m;
    pyramid area_m2;   // upstream area, 0 in holes; no levels unless flow or gullies are wanted
    pyramid shore_m;   // no levels unless the shore is wanted and there is a sea
    pyramid steepness; // the gradient squared; no levels unless survey_fit_spacing made them
    plane filled_m;    // pits filled; NaN in holes
} survey;

// Fits the settings, and begins its own stages of the job. Any field of 2 x 2 or more will do,
// such as a small patch of edited ground. Free the survey even after a failure:
//     ON_EXIT(survey_free) survey survey = {0};
bool survey_make(job *job, const survey_desc *desc, survey *survey);
void survey_free(survey *survey);

// A grid reads the level whose cells are nearest its spacing, so a step is at most this many cells.
#define MAX_STEP_CELLS 1.42

// Smoothing the heights would flatten narrow cliffs. After this, a grid that is coarser than the field gets
// the root mean square of the field's own gradients as its slope.
bool survey_fit_spacing(job *job, survey *survey, double spacing_x_m, double spacing_z_m);

// The smallest cells on which a mask's stencil spans a radius.
double mask_cell_for_radius(mask_id mask, double radius_m);
