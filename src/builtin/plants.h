// Generated plants, so that a world is green without any files. They are the same on every machine.
#pragma once

#include "formats/model.h"

bool builtin_plants_add(job *job, model_set *set);
