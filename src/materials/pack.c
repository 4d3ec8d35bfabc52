// From sources to packed layers.
#include "materials/materials.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "builtin/materials.h"
#include "materials/container.h"
#include "materials/derive.h"
#include "materials/load.h"
#include "materials/resample.h"

#include <string.h>

enum { RGBA = 4, LEVELS = 256 };

bool material_hash(job *job, const material_source *source, uint64_t *hash) {
    digest digest = {0};
    digest_add_text(&digest, source->builtin ? builtin_materials[source->generator].name : "");
    for (const map_file *file = source->maps; file < source->maps + MAP_COUNT; file++) {
        bytes contents = {0};
        if (file->name[0] && !container_read(job, source->container.text, file->name, &contents)) {
            return false;
        }
        digest_add(&digest, contents.data, contents.size);
        DIGEST_ADD(&digest, file->channel);
        DIGEST_ADD(&digest, file->inverted);
        memory_free(contents.data);
    }
    memcpy(hash, digest.bytes, sizeof *hash);
    return true;
}

static bool generate(job *job, const builtin_material *builtin, int size, texture_set *set) {
    field *painted[] = {&set->colour[0], &set->colour[1], &set->colour[2], &set->height, &set->roughness};
    for (int i = 0; i < COUNT_OF(painted); i++) {
        if (!field_create(job, painted[i], size, size)) {
            return false;
        }
    }
    builtin->paint(&(canvas){.size = size,
                             .colour = {set->colour[0].at, set->colour[1].at, set->colour[2].at},
                             .height = set->height.at,
                             .roughness = set->roughness.at});
    bool derived = derive_missing_maps(job, set, (float)size * builtin->bump);
    set->report[0] = '\0';
    return derived;
}

static bool quantise(job *job, const field channels[RGBA], image *picture) {
    *picture = (image){channels->width, channels->height, RGBA, IMAGE_U8};
    if (!image_allocate(job, picture)) {
        return false;
    }
    uint8_t *restrict pixels = picture->pixels;
    const float *from[RGBA] = {channels[0].at, channels[1].at, channels[2].at, channels[3].at};
    for (int i = 0, count = field_count(channels); i < count; i++) {
        for (int channel = 0; channel < RGBA; channel++) {
            float level = from[channel][i] * 255 + 0.5f;
            pixels[i * RGBA + channel] = (uint8_t)CLAMP(level, 0.0f, 255.0f);
        }
    }
    return true;
}

// Of the bytes as they are stored.
static void record_means(material *material) {
    float linear[LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        linear[level] = (float)level / 255;
    }
    srgb_to_linear_all(linear, LEVELS);

    const uint8_t *colour = material->colour.pixels;
    const uint8_t *surface = material->surface.pixels;
    int count = material->colour.width * material->colour.height;
    double albedo[3] = {0};
    int64_t height = 0;
    int64_t roughness = 0;
    for (int i = 0; i < count * RGBA; i += RGBA) {
        for (int channel = 0; channel < 3; channel++) {
            albedo[channel] += linear[colour[i + channel]];
        }
        height += colour[i + 3];
        roughness += surface[i + 2];
    }
    for (int channel = 0; channel < 3; channel++) {
        material->mean_albedo[channel] = (float)(albedo[channel] / count);
    }
    material->mean_height = (float)((double)height / 255 / count);
    material->mean_roughness = (float)((double)roughness / 255 / count);
}

typedef struct packing {
    job *job;
    const material_source *sources;
    int size;
    material *materials;
} packing;

static bool pack_one(void *context, int index, int) {
    const packing *work = context;
    job *job = work->job;
    const material_source *source = &work->sources[index];
    material *material = &work->materials[index];
    ON_EXIT(texture_set_free) texture_set set = {0};
    bool complete = source->builtin
                        ? generate(job, &builtin_materials[source->generator], work->size, &set)
                        : load_set(job, source, work->size, &set) && derive_missing_maps(job, &set, 0);
    if (!complete) {
        return false;
    }
    field_scale(&set.normal[0], -1, 0.5f);
    field_scale(&set.normal[1], -1, 0.5f);
    if (!quantise(job, set.channels, &material->colour) ||
        !quantise(job, set.channels + RGBA, &material->surface)) {
        return false;
    }
    record_means(material);
    memcpy(material->report, set.report, sizeof material->report);
    return true;
}

// Each thread holds one set as floats, with scratch and a decoded picture.
int materials_affordable(const job *job, int count, int size) {
    uint64_t texels = (uint64_t)size * (uint64_t)size;
    uint64_t taken_bytes = job->memory_used_bytes + (uint64_t)count * texels * 2 * RGBA;
    uint64_t each_bytes = texels * 2 * SET_CHANNELS * sizeof(float) + (128 << 20);
    uint64_t free_bytes = job->run.memory_bytes - MIN(taken_bytes, job->run.memory_bytes);
    uint64_t at_once = free_bytes / each_bytes;
    return at_once >= (uint64_t)job->run.threads ? count : (int)CLAMP(at_once, 1, (uint64_t)count);
}

bool materials_pack(job *job, const material_source *sources, int count, int size, material *materials) {
    memset(materials, 0, (size_t)count * sizeof *materials);
    if (size < MATERIAL_MIN_SIZE || size > MATERIAL_MAX_SIZE || (size & (size - 1))) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "materials cannot be %d texels wide; give a power of two from %d to %d", size,
                        MATERIAL_MIN_SIZE, MATERIAL_MAX_SIZE);
    }
    return parallel_for(job, count, pack_one, &(packing){job, sources, size, materials});
}

void material_free(material *material) {
    image_free(&material->colour);
    image_free(&material->surface);
}
