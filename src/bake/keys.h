// Hashes of everything that each part of a bake is made from.
#pragma once

#include "bake/plan.h"
#include "formats/manifest.h"

// Of the code that bakes; see cmake/parts/SourceHash.cmake.
extern const char baking_source_hash[];

// Sets the base hash and the keys of a manifest that lacks only those and the layers' means.
bool keys_find(job *job, const plan *plan, manifest *manifest);
