// Allocation that counts against a job's budget.
#pragma once

#include "base/job.h"

// Zeroed and aligned to 64 bytes. Fails the job and returns NULL on overflow or past the budget.
void *memory_alloc(job *job, size_t count, size_t size);
#define ALLOC(job, type, count) ((type *)memory_alloc(job, count, sizeof(type)))

// Makes `*array` (the address of a pointer, which may be NULL) hold at least `count` elements.
// Contents stay, new elements are zero, and repeated growth is amortised.
bool memory_reserve(job *job, void *array, size_t count, size_t size);
#define RESERVE(job, array, count) memory_reserve(job, (void *)&(array), count, sizeof *(array))

// NULL is allowed. The job must still exist, unless the block was detached.
void memory_free(void *block);

// Takes a block off its job's budget so that it can outlive the job. Returns the block.
void *memory_detach(void *block);

// `SCOPED float *row = ALLOC(...)` is freed when `row` leaves scope.
void memory_free_at(const void *address_of_pointer);
#define SCOPED ON_EXIT(memory_free_at)
