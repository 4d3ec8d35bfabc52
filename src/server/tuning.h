// A watched recipe as the rules panel sees it: numbers that can be tried, and saved.
#pragma once

#include "formats/recipe.h"
#include "formats/recipe_dials.h"
#include "formats/world_folder.h"

#include <jansson.h>

typedef struct tuning {
    const char *name;
    digest_text version; // of the file
    printer text;        // the file, followed by the fitted layers if it has none of its own
    recipe_dials dials;
    recipe recipe;
} tuning;

// NULL after failing the job.   ON_EXIT(tuning_free) tuning *tuning = tuning_read(job, name, fitted_layers);
tuning *tuning_read(job *job, const char *name, bytes fitted_layers);
void tuning_free(tuning **tuning);

json_t *tuning_describe_dials(const tuning *tuning);

// Takes {"version": ..., "numbers": [[dial, value], ...]}, once. Fails if the version is not the file's.
bool tuning_turn(job *job, tuning *tuning, json_t *request);

// Puts its rules into a bake's manifest, if they are for the same layers and images. Returns whether.
bool tuning_apply(const tuning *tuning, manifest *baked);

bool tuning_save(job *job, const tuning *tuning);
