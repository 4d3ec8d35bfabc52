#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

// Sits directly before each block.
typedef struct header {
    alignas(ALIGNMENT) job *job;
    size_t size;
} header;

#if defined(__wasm__) || __has_feature(address_sanitizer)
// WASM has no pages to map, and the sanitizer guards only what comes from the heap.
#define MAPPED_FROM_BYTES SIZE_MAX
#define map_pages(size) NULL
#define unmap_pages(pages, size) ((void)0)
#else
#include <sys/mman.h>

// The first touch of a large block costs more than most passes over it. Huge pages cut that cost.
#define MAPPED_FROM_BYTES ((size_t)4 << 20)
#define unmap_pages munmap

static void *map_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        return NULL;
    }
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}
#endif

static header *acquire(size_t size) {
    if (size >= MAPPED_FROM_BYTES) {
        return map_pages(sizeof(header) + size);
    }
    void *block = NULL;
    if (posix_memalign(&block, ALIGNMENT, sizeof(header) + size) != 0) {
        return NULL;
    }
    return memset(block, 0, sizeof(header) + size);
}

void *memory_alloc(job *job, size_t count, size_t size) {
    double wanted_mib = (double)count * (double)size / (1 << 20);
    size_t total = 0;
    bool fits = !__builtin_mul_overflow(count, size, &total) && total <= job->run.memory_bytes &&
                total <= SIZE_MAX - sizeof(header);
    if (fits && atomic_fetch_add(&job->memory_used_bytes, total) > job->run.memory_bytes - total) {
        atomic_fetch_sub(&job->memory_used_bytes, total);
        fits = false;
    }
    if (!fits) {
        job_fail(job, KNOLL_ERROR_MEMORY,
                 "another %.1f MiB would pass the memory limit of %.0f MiB; raise --memory", wanted_mib,
                 (double)job->run.memory_bytes / (1 << 20));
        return NULL;
    }

    header *start = acquire(total);
    if (!start) {
        atomic_fetch_sub(&job->memory_used_bytes, total);
        job_fail(job, KNOLL_ERROR_MEMORY, "out of memory: the system refused %.1f MiB", wanted_mib);
        return NULL;
    }
    *start = (header){.job = job, .size = total};
    return start + 1;
}

bool memory_reserve(job *job, void *array, size_t count, size_t size) {
    void *old = NULL;
    memcpy((void *)&old, array, sizeof old);
    size_t held = old ? ((header *)old - 1)->size / size : 0;
    if (old && count <= held) {
        return true;
    }
    void *grown = memory_alloc(job, MAX(count, held + held / 2), size);
    if (!grown) {
        return false;
    }
    if (old) {
        memcpy(grown, old, held * size);
        memory_free(old);
    }
    memcpy(array, (void *)&grown, sizeof grown);
    return true;
}

void *memory_detach(void *block) {
    header *start = block ? (header *)block - 1 : NULL;
    if (start && start->job) {
        atomic_fetch_sub(&start->job->memory_used_bytes, start->size);
        start->job = NULL;
    }
    return block;
}

void memory_free(void *block) {
    if (!memory_detach(block)) {
        return;
    }
    header *start = (header *)block - 1;
    if (start->size >= MAPPED_FROM_BYTES) {
        unmap_pages(start, sizeof(header) + start->size);
    } else {
        free(start);
    }
}

void memory_free_at(const void *address_of_pointer) {
    void *block = NULL;
    memcpy((void *)&block, address_of_pointer, sizeof block);
    memory_free(block);
}
