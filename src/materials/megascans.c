#include "materials/megascans.h"

#include "base/memory.h"
#include "materials/container.h"
#include "materials/guess.h"

#include <jansson.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SIZE_M 0.01
#define MOST_SIZE_M 1000.0

// The longer side of "2x1 m", as an oblong is repeated along its shorter one; 0 for other text.
static double longer_side_m(const char *area) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end = NULL;
    double width = plain ? strtod_l(area, &end, plain) : 0;
    double height = end && *end == 'x' ? strtod_l(end + 1, &end, plain) : 0;
    freelocale(plain);
    bool is_sound = height > 0 && width > 0 && strcmp(end + strspn(end, " "), "m") == 0;
    return is_sound ? MAX(width, height) : 0;
}

static double scanned_size_m(bytes file) {
    json_auto_t *asset = json_loadb((const char *)file.data, file.size, 0, NULL);
    size_t index = 0;
    json_t *fact = NULL;
    json_array_foreach(json_object_get(asset, "meta"), index, fact) {
        const char *key = NULL;
        const char *value = NULL;
        if (json_unpack(fact, "{s:s, s:s}", "key", &key, "value", &value) == 0 &&
            strcmp(key, "scanArea") == 0) {
            return longer_side_m(value);
        }
    }
    return 0;
}

// The file is named by the asset's id, which is one of the words of each map's name.
bool megascans_take_size(job *job, material_source *source) {
    const char *colour = source->maps[MAP_COLOUR].name;
    int folder_length = (int)(path_base_name(colour) - colour);
    path words = path_format("%s", colour + folder_length);
    for (char *rest = words.text, *word = strsep(&rest, "_"); rest; word = strsep(&rest, "_")) {
        path name = path_format("%.*s%s.json", folder_length, colour, word);
        bytes file = {0};
        if (container_has(job, source->container.text, name.text) &&
            container_read(job, source->container.text, name.text, &file)) {
            double size_m = scanned_size_m(file);
            memory_free(file.data);
            if (size_m >= LEAST_SIZE_M && size_m <= MOST_SIZE_M) {
                set_known_size(source, (float)size_m, "as Megascans measured it");
            }
        }
    }
    return job_ok(job);
}
