// The headers of KTX2, DDS and ASTC files.
#include "formats/texture_containers.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t start[TEXTURE_HEAD_BYTES] = {0};
    memcpy(start, data, MIN(size, sizeof start));
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 1});
    texture_info info;
    if (texture_parse_head(&job, "a", start, size, &info)) {
        assert(info.width > 0 && info.height > 0 && info.layer_count > 0 && info.level_count > 0);
        assert(memchr(info.format, '\0', sizeof info.format));
    }
    return 0;
}
