// A generated island: a snowy range, branching valleys, meadows and a coast. The sea is at 0 m.
#pragma once

#include "terrain/heightfield.h"

enum { BUILTIN_TERRAIN_MIN_SIDE = 129, BUILTIN_TERRAIN_SIDE = 2049, BUILTIN_TERRAIN_EXTENT_M = 10240 };

// `side` is a power of two plus one, between the two above; a smaller one is the same island at
// an earlier, plainer stage. The heights are the same bytes on any machine. Runs as the stage "erode".
// Free the field's plane even after a failure.
bool builtin_terrain(job *job, int side, heightfield *field);
