// A tiny world of one material, which is all that the parallax lab needs to show it.
#pragma once

#include "base/job.h"

// Inside a world's folder. It holds one such world for each id.
#define SPECIMENS_FOLDER "lab"

// Downloads Poly Haven's set, unless it is cached, and bakes it into WORLD/lab/ID.
bool specimen_bake(job *job, const char *world_folder, const char *polyhaven_id);
