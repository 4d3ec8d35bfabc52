#include "world/still.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 64 << 20});
    static still still;
    still_read(&job, (bytes){(uint8_t *)data, size}, &still);
    still_free(&still);
    return 0;
}
