// The facts about each kind of thing, as the JSON objects of docs/info.md.
#pragma once

#include "base/job.h"
#include "knoll/heightmap.h"

#include <jansson.h>

// Each returns NULL on failure.
json_t *heightmap_facts(job *job, const char *name, const knoll_heightmap_desc *desc);
json_t *materials_facts(job *job, const char *reference);
json_t *texture_facts(job *job, const char *name);
json_t *world_facts(job *job, const char *folder);

// JSON is UTF-8 and file names need not be. In one that is not, bytes outside ASCII become '?'.
json_t *json_from_name(const char *text);
