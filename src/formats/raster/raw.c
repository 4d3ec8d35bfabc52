// Files of bare samples. What the user does not say of the layout is found by trying every square
// that fits, in both byte orders: terrain is smooth only when it is read the right way.
#include "formats/raster/formats.h"

#include "base/memory.h"
#include "formats/heightmap.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LAYOUTS = 6, TRIAL_ROWS = 64 };

// The best layout must be this many times smoother than any other.
#define CLEAR_LEAD 1.5

static const sample_type stored_types[] = {[KNOLL_SAMPLE_U8] = SAMPLE_U8,
                                           [KNOLL_SAMPLE_U16] = SAMPLE_U16,
                                           [KNOLL_SAMPLE_I16] = SAMPLE_I16,
                                           [KNOLL_SAMPLE_F32] = SAMPLE_F32};

typedef struct layout {
    int64_t width, height;
    knoll_sample_type type;
    knoll_byte_order order;
    double roughness, mean;
} layout;

static const struct {
    const char *extension;
    knoll_sample_type type;
} extensions[] = {{".raw", KNOLL_SAMPLE_AUTO},
                  {".r8", KNOLL_SAMPLE_U8},
                  {".r16", KNOLL_SAMPLE_U16},
                  {".r32", KNOLL_SAMPLE_F32},
                  {".f32", KNOLL_SAMPLE_F32}};

static int find_extension(const char *name) {
    int index = COUNT_OF(extensions) - 1;
    while (index >= 0 && !path_has_extension(name, extensions[index].extension)) {
        index--;
    }
    return index;
}

bool raw_has_extension(const char *name) {
    return find_extension(name) >= 0;
}

static size_t sample_size(knoll_sample_type type) {
    return sample_types[stored_types[type]].size;
}

static bool read_rows(const raster *file, const layout *layout, int64_t y, int rows, void *samples) {
    size_t size = sample_size(layout->type);
    size_t count = layout->width * rows;
    if (raster_read_bytes(file, y * layout->width * size, samples, count * size) != count * size) {
        return raster_damaged(file, "it ends early");
    }
    for (size_t i = 0; layout->order == KNOLL_BYTE_ORDER_BIG && i < count; i++) {
        if (size == 2) {
            ((uint16_t *)samples)[i] = __builtin_bswap16(((uint16_t *)samples)[i]);
        } else if (size == 4) {
            ((uint32_t *)samples)[i] = __builtin_bswap32(((uint32_t *)samples)[i]);
        }
    }
    return true;
}

static bool read_block(raster *file, rect block, int, uint8_t *samples) {
    return read_rows(file, file->state, block.y, block.height, samples);
}

// The mean step between neighbours over the values' spread: about 1 for noise, near 0 for terrain.
// `values` holds `pairs` pairs of neighbouring rows.
static void rate(layout *layout, const float *values, int pairs) {
    int64_t width = layout->width;
    double count = 0.0, sum = 0.0, squares = 0.0, steps = 0.0, largest = 0.0;
    for (int pair = 0; pair < pairs; pair++) {
        const float *row = values + 2 * pair * width;
        for (int64_t x = 0; x + 1 < width; x++) {
            double here = row[x], east = row[x + 1], south = row[x + width];
            if (fabs(here) + fabs(east) + fabs(south) < RASTER_VOID_FROM) {
                count++;
                sum += here;
                squares += here * here;
                steps += fabs(east - here) + fabs(south - here);
                largest = fmax(largest, fabs(here));
            }
        }
    }
    layout->mean = sum / fmax(count, 1.0);
    double spread = sqrt(fmax(squares / fmax(count, 1.0) - layout->mean * layout->mean, 0.0));
    // Bytes that are not floats, taken for floats, have wild exponents.
    bool is_wild = count == 0.0 || largest > HEIGHTMAP_MAX_HEIGHT_M || (largest > 0.0 && largest < 1e-12);
    layout->roughness = is_wild ? INFINITY : spread > 0.0 ? steps / (2.0 * count * spread) : 0.0;
}

static bool try_layout(const raster *file, layout *layout) {
    int pairs = (int)MIN(TRIAL_ROWS, layout->height - 1);
    size_t pair_size = 2 * layout->width;
    SCOPED float *samples = ALLOC(file->job, float, pair_size);
    SCOPED float *values = ALLOC(file->job, float, pair_size *pairs);
    for (int pair = 0; pair < pairs; pair++) {
        if (!samples || !values ||
            !read_rows(file, layout, pair * (layout->height - 1) / pairs, 2, samples)) {
            return false;
        }
        samples_to_floats(stored_types[layout->type], samples, pair_size, values + pair * pair_size);
    }
    rate(layout, values, pairs);
    return true;
}

// Every layout that agrees with the request and with the file's length.
static int list_layouts(const raster *file, knoll_sample_type only, layout layouts[MAX_LAYOUTS]) {
    const knoll_heightmap_desc *desc = file->request.raw;
    int count = 0;
    for (knoll_sample_type type = KNOLL_SAMPLE_U8; type <= KNOLL_SAMPLE_F32; type++) {
        size_t size = sample_size(type);
        int64_t side = llround(sqrt((double)file->size / (double)size));
        layout next = {desc->size[0] ? desc->size[0] : side, desc->size[0] ? desc->size[1] : side, type};
        if ((only ? type != only : type == KNOLL_SAMPLE_I16) ||
            next.width * next.height * size != file->size) {
            continue;
        }
        for (next.order = KNOLL_BYTE_ORDER_LITTLE; next.order <= KNOLL_BYTE_ORDER_BIG; next.order++) {
            if (size == 1 ? next.order == KNOLL_BYTE_ORDER_LITTLE
                          : !desc->byte_order || next.order == desc->byte_order) {
                layouts[count++] = next;
            }
        }
    }
    return count;
}

static bool refuse_length(const raster *file, knoll_sample_type type) {
    const int *size = file->request.raw->size;
    const char *samples = type ? sample_types[stored_types[type]].name : "8-, 16- or 32-bit";
    if (size[0]) {
        return job_fail(file->job, KNOLL_ERROR_INPUT,
                        "%s: %" PRIu64 " bytes is not %dx%d %s samples; check --size and --sample-type",
                        file->request.name, file->size, size[0], size[1], samples);
    }
    return job_fail(file->job, KNOLL_ERROR_INPUT,
                    "%s: %" PRIu64 " bytes is not a square of %s samples; give --size WxH",
                    file->request.name, file->size, samples);
}

static const layout *smoothest(const raster *file, layout *layouts, int count) {
    const layout *best = layouts;
    for (int i = 0; count > 1 && i < count; i++) {
        if (!try_layout(file, &layouts[i])) {
            return NULL;
        }
        best = layouts[i].roughness < best->roughness ? &layouts[i] : best;
    }
    for (const layout *other = layouts; other < layouts + count; other++) {
        // As with 8-bit heights that were widened by repeating each byte.
        bool reads_the_same =
            other->type == best->type && other->mean == best->mean && other->roughness == best->roughness;
        if (reads_the_same || other->roughness > CLEAR_LEAD * best->roughness) {
            continue;
        }
        if (other->type == best->type) {
            job_fail(file->job, KNOLL_ERROR_INPUT,
                     "%s: is as smooth in either byte order; give --byte-order little or big",
                     file->request.name);
        } else {
            job_fail(file->job, KNOLL_ERROR_INPUT,
                     "%s: its samples could be of two types; give --sample-type %s or %s", file->request.name,
                     sample_type_names[best->type], sample_type_names[other->type]);
        }
        return NULL;
    }
    return best;
}

bool raw_open(raster *file) {
    const knoll_heightmap_desc *desc = file->request.raw;
    int extension = find_extension(file->request.name);
    knoll_sample_type type =
        desc->sample_type || extension < 0 ? desc->sample_type : extensions[extension].type;
    layout layouts[MAX_LAYOUTS];
    int count = list_layouts(file, type, layouts);
    if (count == 0) {
        return refuse_length(file, type);
    }
    // The last has the widest samples, and so the smallest size.
    if (!raster_set_size(file, layouts[count - 1].width, layouts[count - 1].height)) {
        return false;
    }
    const layout *best = smoothest(file, layouts, count);
    if (!best || !raster_set_size(file, best->width, best->height) ||
        !(file->state = ALLOC(file->job, layout, 1))) {
        return false;
    }
    *(layout *)file->state = *best;
    strcpy(file->facts.format, "RAW");
    file->facts.channels = 1;
    file->facts.type = stored_types[best->type];
    file->read = read_block;
    raster_use_strips(file, 1, CACHED_STRIP_BYTES);

    bool order_was_guessed = !desc->byte_order && best->type != KNOLL_SAMPLE_U8;
    if (!desc->size[0] || !type || order_was_guessed) {
        file->assumed = (knoll_heightmap_desc){.size = {file->facts.width, file->facts.height},
                                               .sample_type = best->type,
                                               .byte_order = best->order};
    }
    return true;
}
