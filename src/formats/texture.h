// Textures and texture arrays in memory: their mips, their compression and their files.
// Every result is the same bytes on any machine, ASTC apart, which follows libastcenc's version.
#pragma once

#include "base/job.h"
#include "kernels/run/block_codec.h"

enum { TEXTURE_MAX_SIDE = 32768, TEXTURE_MAX_LEVELS = 16, TEXTURE_MAX_LAYERS = 2048 };

typedef struct texture {
    knoll_texture_format format;
    knoll_content content; // never GUESS; COLOUR is written as sRGB
    int width, height;
    int layer_count, level_count; // at least 1
    bool is_array;                // files say so even for one layer
    uint8_t *data;                // levels from the largest; in each, one layer after another
} texture;

// In the order of their enums, NULL-terminated.
extern const char *const texture_format_names[];
extern const char *const texture_quality_names[];
extern const char *const texture_content_names[];
extern const char *const texture_container_names[];

// Each level halves the sides, rounding down, as GPUs do. A full chain ends at 1x1.
int texture_full_levels(int width, int height);
static inline int texture_level_side(int side, int level) {
    return MAX(side >> level, 1);
}

size_t texture_size(const texture *texture);
size_t texture_layer_size(const texture *texture, int level);
uint8_t *texture_at(const texture *texture, int level, int layer);

// Fails the job on a side that is empty or too long.
bool texture_check_size(job *job, int width, int height);

// Allocates zeroed data for a texture whose other fields are set.
bool texture_allocate(job *job, texture *texture);

// Also takes a zeroed or failed texture:  ON_EXIT(texture_free) texture albedo = {0};
void texture_free(texture *texture);

// Fills an RGBA8 texture's lower levels from its first. See knoll_compress_desc for `alpha_cutoff`;
// 0 turns it off. In COLOUR, a texel whose alpha is 0 lends no colour to its neighbours.
bool texture_fill_mips(job *job, texture *texture, float alpha_cutoff);

// Allocates `encoded` and compresses every level and layer of an RGBA8 texture into it, on the
// job's device. Not for use inside compute_run or parallel_for. Starts no stage of its own.
bool texture_encode(job *job, const texture *source, block_encoding encoding, texture *encoded);

// At most how far texture_encode advances the job's stage.
int texture_encode_steps(const texture *source);

// Picks the container by the extension of `name`; false if it has none of theirs.
bool texture_container_of(const char *name, knoll_container *container);

// The same, but fails the job.
bool texture_choose_container(job *job, const char *name, knoll_container *container);

// Fails the job if the container cannot hold the format.
bool texture_check_container(job *job, knoll_container container, knoll_texture_format format);

// A whole file in memory. Free `file->data` with memory_free.
bool texture_pack(job *job, const texture *texture, knoll_container container, bytes *file);

// Writes in place, in the container that the name asks for; for results, pass a staging_path.
bool texture_write(job *job, const char *name, const texture *texture);

// What any KTX2, DDS or ASTC file says of itself, whichever program wrote it.
typedef struct texture_info {
    knoll_container container;
    char format[32]; // one of texture_format_names, or the container's own code for another
    bool is_srgb;
    int width, height, layer_count, level_count;
} texture_info;

// Fails on a file that is cut short, which for formats other than ours only KTX2 can tell.
bool texture_read_info(job *job, const char *name, texture_info *info);
