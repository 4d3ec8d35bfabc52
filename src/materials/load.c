#include "materials/load.h"

#include "base/memory.h"
#include "materials/container.h"
#include "materials/lighting.h"
#include "materials/resample.h"
#include "materials/seams.h"

#include <math.h>
#include <string.h>

enum { MAX_ASPECT = 16 };

static bool read_map(job *job, const material_source *source, material_map map, image *picture) {
    const char *name = source->maps[map].name;
    path shown = path_format("%s/%s", source->container.text, name);
    bytes contents = {0};
    image_free(picture);
    if (container_read(job, source->container.text, name, &contents) &&
        image_decode(job, shown.text, contents, picture) &&
        MAX(picture->width, picture->height) > MAX_ASPECT * MIN(picture->width, picture->height)) {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: %dx%d is too narrow for ground; keep the sides within 1:%d",
                 shown.text, picture->width, picture->height, MAX_ASPECT);
    }
    memory_free(contents.data);
    return job_ok(job);
}

// An oblong that tiles is repeated along its short side until it is nearly square. One that does not
// gives the square at its centre, with enough over to hide the seams.
static framing frame(const image *colour, bool tiles, int size) {
    double width = colour->width;
    double height = colour->height;
    if (tiles) {
        double side = MAX(width, height);
        return (framing){{0, round(side / width)}, {0, round(side / height)}, size};
    }
    double side = MIN(width, height);
    return (framing){{(1 - side / width) / 2, side / width},
                     {(1 - side / height) / 2, side / height},
                     size + seams_overlap(size)};
}

static bool take_map(job *job, const image *picture, material_map map, const map_file *file, framing framing,
                     texture_set *set) {
    const struct {
        field *first;
        int count;
    } fields[MAP_COUNT] = {[MAP_COLOUR] = {set->colour, COUNT_OF(set->colour)},
                           [MAP_HEIGHT] = {&set->height, 1},
                           [MAP_NORMAL] = {set->normal, COUNT_OF(set->normal)},
                           [MAP_ROUGHNESS] = {&set->roughness, 1},
                           [MAP_OCCLUSION] = {&set->occlusion, 1}};
    resample_content content = map == MAP_COLOUR ? RESAMPLE_COLOUR : RESAMPLE_DATA;
    for (int i = 0; i < fields[map].count; i++) {
        if (!resample_image(job, picture, file->channel + i, content, framing, fields[map].first + i)) {
            return false;
        }
    }
    if (map == MAP_NORMAL) {
        field_scale(&set->normal[0], 0.5f, 2);
        field_scale(&set->normal[1], 0.5f, file->inverted ? -2 : 2);
    } else if (file->inverted) {
        field_scale(fields[map].first, 1, -1);
    }
    return true;
}

bool load_set(job *job, const material_source *source, int size, texture_set *set) {
    ON_EXIT(image_free) image picture = {0};
    seam_measure seams;
    if (!read_map(job, source, MAP_COLOUR, &picture) || !seams_measure(job, &picture, &seams)) {
        return false;
    }
    framing framing = frame(&picture, !seams.visible, size);
    const char *in_memory = source->maps[MAP_COLOUR].name;
    for (material_map map = 0; map < MAP_COUNT; map++) {
        const map_file *file = &source->maps[map];
        if (!file->name[0]) {
            continue;
        }
        if ((strcmp(file->name, in_memory) != 0 && !read_map(job, source, map, &picture)) ||
            !take_map(job, &picture, map, file, framing, set)) {
            return false;
        }
        in_memory = file->name;
    }

    // Whoever made a height or normal map has seen to the light.
    if (!set->height.at && !set->normal->at) {
        lighting_level(set, !seams.visible);
    }
    if (!seams.visible) {
        return true;
    }
    texture_set_report(set, "repaired seams of %.1f times the usual step", seams.step);
    return seams_repair(job, set, size);
}

bool load_mean_colour(job *job, const material_source *source, float colour[3]) {
    ON_EXIT(image_free) image picture = {0};
    ON_EXIT(field_free) field channel = {0};
    if (!read_map(job, source, MAP_COLOUR, &picture)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        if (!resample_image(job, &picture, i, RESAMPLE_COLOUR, whole_picture(MATERIAL_MIN_SIZE), &channel)) {
            return false;
        }
        colour[i] = field_mean(&channel);
    }
    return true;
}
