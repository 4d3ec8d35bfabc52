#include "formats/recipe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static recipe parsed;
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1, .memory_bytes = 1 << 26});
    recipe_set_defaults(&parsed);
    recipe_parse(&job, "fuzz.yaml", (bytes){(uint8_t *)data, size}, &parsed);
    return 0;
}
