// libuv has such a call, but it does not look at parent groups, nor before 1.45 at version 2.
#include "base/cgroup.h"

#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t read_limit(const char *name) {
    char text[32] = "";
    FILE *file = fopen(name, "re");
    if (file) {
        fread(text, 1, sizeof text - 1, file);
        fclose(file);
    }
    char *end = NULL;
    uint64_t limit = strtoull(text, &end, 10);
    return end == text ? UINT64_MAX : limit; // "max" is no limit
}

// Inside a container the group's own folder is often mounted as the root, which is reached last.
static uint64_t least_limit_upwards(const char *root, char *group, const char *file_name) {
    uint64_t least = UINT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        uint64_t limit = read_limit(path_format("%s%s/%s", root, group, file_name).text);
        least = MIN(least, limit);
    }
    return least;
}

uint64_t cgroup_memory_bytes(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file) {
        return UINT64_MAX;
    }
    uint64_t least = UINT64_MAX;
    for (path line; fgets(line.text, sizeof line.text, file);) {
        char *rest = line.text; // NUMBER:CONTROLLERS:GROUP
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        uint64_t limit = UINT64_MAX;
        if (group && *controllers == '\0') {
            limit = least_limit_upwards(mount, group, "memory.max");
        } else if (group && strstr(controllers, "memory")) {
            limit = least_limit_upwards(path_format("%s/%s", mount, controllers).text, group,
                                        "memory.limit_in_bytes");
        }
        least = MIN(least, limit);
    }
    fclose(file);
    return least;
}
