// A texture's layout in memory.
#include "formats/texture.h"

#include "base/memory.h"

const char *const texture_format_names[] = {"bc7", "bc5", "bc4", "astc", "rgba8", NULL};
const char *const texture_quality_names[] = {"fast", "default", "best", NULL};
const char *const texture_content_names[] = {"colour", "data", "normals", "guess", NULL};
const char *const texture_container_names[] = {"ktx2", "dds", "astc", NULL};

int texture_full_levels(int width, int height) {
    return 32 - __builtin_clz((unsigned)(width | height | 1));
}

size_t texture_layer_size(const texture *texture, int level) {
    return blocks_size(texture->format, texture_level_side(texture->width, level),
                       texture_level_side(texture->height, level));
}

static size_t level_offset(const texture *texture, int level) {
    size_t offset = 0;
    for (int before = 0; before < level; before++) {
        offset += texture_layer_size(texture, before) * (size_t)texture->layer_count;
    }
    return offset;
}

size_t texture_size(const texture *texture) {
    return level_offset(texture, texture->level_count);
}

uint8_t *texture_at(const texture *texture, int level, int layer) {
    return texture->data + level_offset(texture, level) + texture_layer_size(texture, level) * (size_t)layer;
}

bool texture_check_size(job *job, int width, int height) {
    return (MIN(width, height) >= 1 && MAX(width, height) <= TEXTURE_MAX_SIDE) ||
           job_fail(job, KNOLL_ERROR_ARGUMENT, "a texture cannot be %dx%d; its sides must be 1 to %d", width,
                    height, TEXTURE_MAX_SIDE);
}

bool texture_allocate(job *job, texture *texture) {
    if (!texture_check_size(job, texture->width, texture->height)) {
        return false;
    }
    int most_levels = texture_full_levels(texture->width, texture->height);
    if (texture->layer_count < 1 || texture->layer_count > TEXTURE_MAX_LAYERS || texture->level_count < 1 ||
        texture->level_count > most_levels) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT,
                        "a texture of this size has 1 to %d layers and 1 to %d levels", TEXTURE_MAX_LAYERS,
                        most_levels);
    }
    texture->data = ALLOC(job, uint8_t, texture_size(texture));
    return texture->data != NULL;
}

void texture_free(texture *texture) {
    memory_free(texture->data);
    texture->data = NULL;
}
