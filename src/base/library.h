// Heavy libraries are loaded by the first call that needs them, so other commands start at once
// and a machine without them still runs everything else.
//
//     #define FOO_FUNCTIONS(X) X(foo_open) X(foo_close)
//     typedef struct foo_api { FOO_FUNCTIONS(LIBRARY_POINTER) } foo_api;
//     library_load(job, FOO_SONAME, "reading foo files", FOO_FUNCTIONS(LIBRARY_NAME), &api);
#pragma once

#include "base/job.h"

#define LIBRARY_POINTER(function) typeof (&(function))(function);
#define LIBRARY_NAME(function) #function "\0"

// Fills `api`, a struct of pointers in the order of `names`. The library stays loaded.
bool library_load(job *job, const char *soname, const char *purpose, const char *names, void *api);
