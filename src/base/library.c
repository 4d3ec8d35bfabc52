#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(job *job, const char *soname, const char *purpose, const char *names, void *api) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return job_fail(job, KNOLL_ERROR_LIBRARY, "%s needs %s; install it (%s)", purpose, soname, dlerror());
    }
    uint8_t *slot = api;
    for (const char *name = names; *name; name += strlen(name) + 1) {
        void *function = dlsym(library, name);
        if (!function) {
            return job_fail(job, KNOLL_ERROR_LIBRARY, "%s needs a newer %s, with %s", purpose, soname, name);
        }
        memcpy(slot, (void *)&function, sizeof function);
        slot += sizeof function;
    }
    return true;
}
