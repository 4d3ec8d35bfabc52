#include "kernels/run/compute.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/text.h"
#include "kernels/run/cpu.h"
#include "kernels/run/opencl.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// A constant, so that the WASM build drops every call into OpenCL.
#ifdef __wasm__
#define HAS_OPENCL false
#else
#define HAS_OPENCL true
#endif

// Starting and stopping a GPU takes a large part of a second, so shorter work stays on the CPU.
// Until its driver has compiled and cached the kernels, it takes far longer.
#define GPU_PAYS_FROM_SECONDS 1.5
#define COLD_GPU_PAYS_FROM_SECONDS 30.0

struct compute_queue {
    compute_device *device;
    int worker;
};

// Sits before each allocated buffer, and links them for freeing.
typedef struct allocation {
    alignas(64) struct allocation *next;
} allocation;

struct compute_device {
    job *job;
    instruction_set isa;
    opencl *cl; // NULL on the CPU
    _Atomic(allocation *) allocations;
    compute_queue queues[MAX_THREADS];
};

static bool on_opencl(const compute_device *device) {
    return HAS_OPENCL && device->cl;
}

static bool run_on(job *job, instruction_set isa, opencl *cl, compute_work *work, void *context) {
    compute_device device = {.job = job, .isa = isa, .cl = cl};
    for (int worker = 0; worker < job->run.threads; worker++) {
        device.queues[worker] = (compute_queue){&device, worker};
    }
    bool done = work(&device, context);
    if (on_opencl(&device)) {
        opencl_close(cl);
    }
    for (allocation *block = device.allocations, *next = NULL; block; block = next) {
        next = block->next;
        memory_free(block);
    }
    return done && job_ok(job);
}

static bool run_automatically(job *job, double core_seconds, compute_work *work, void *context) {
    double cpu_seconds = core_seconds / job->run.threads;
    opencl *gpu = NULL;
    if (HAS_OPENCL && cpu_seconds > GPU_PAYS_FROM_SECONDS &&
        (cpu_seconds > COLD_GPU_PAYS_FROM_SECONDS || opencl_gpu_has_run())) {
        gpu = opencl_open(job, OPENCL_GPU_ONLY);
        job_recover(job);
    }
    // The GPU that fails may be another rank's.
    bool done = gpu ? run_on(job, ISA_BASELINE, gpu, work, context) : compute_run_on_cpu(job, work, context);
    if (done || job->error.kind != KNOLL_ERROR_DEVICE) {
        return done;
    }
    job_note(job, KNOLL_NOTE_WARNING, "%s; continuing on the CPU", job->error.message);
    job_recover(job);
    return compute_run_on_cpu(job, work, context);
}

static bool parse_opencl_choice(const char *name, int *choice) {
    static const char prefix[] = "opencl:";
    *choice = OPENCL_ANY;
    if (strncasecmp(name, prefix, strlen(prefix)) != 0) {
        return strcasecmp(name, "opencl") == 0;
    }
    const char *digits = name + strlen(prefix);
    size_t count = strspn(digits, "0123456789");
    *choice = (int)strtol(digits, NULL, 10);
    return count > 0 && count < 5 && digits[count] == '\0';
}

static const char *const cpu_names[] = {"cpu:baseline", "cpu:avx2", "cpu:avx512", "cpu", NULL};

bool compute_is_device_name(const char *name) {
    int choice = OPENCL_ANY;
    return strcasecmp(name, "auto") == 0 || parse_opencl_choice(name, &choice) ||
           text_find(name, cpu_names) >= 0;
}

bool compute_run(job *job, double core_seconds, compute_work *work, void *context) {
    const char *name = job->run.device;
    if (!job_ok(job)) {
        return false;
    }
    if (!name || strcasecmp(name, "auto") == 0) {
        return run_automatically(job, core_seconds, work, context);
    }

    int choice = OPENCL_ANY;
    if (HAS_OPENCL && parse_opencl_choice(name, &choice)) {
        opencl *cl = opencl_open(job, choice);
        return cl && run_on(job, ISA_BASELINE, cl, work, context);
    }

    int named = text_find(name, cpu_names);
    if (named < 0) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "no device '%s'; use auto, cpu or opencl[:N]", name);
    }
    instruction_set best = cpu_best_instruction_set();
    instruction_set isa = named == ISA_COUNT ? best : (instruction_set)named;
    if (isa > best) {
        return job_fail(job, KNOLL_ERROR_DEVICE, "this processor cannot run %s; use cpu", name);
    }
    return run_on(job, isa, NULL, work, context);
}

bool compute_run_on_cpu(job *job, compute_work *work, void *context) {
    return job_ok(job) && run_on(job, cpu_best_instruction_set(), NULL, work, context);
}

bool compute_is_gpu(const compute_device *device) {
    return on_opencl(device) && opencl_is_gpu(device->cl);
}

// The twin starts as a copy of `contents`, or as zeros.
static compute_buffer with_twin(compute_device *device, compute_buffer buffer, const void *contents) {
    if (on_opencl(device)) {
        buffer.on_device = opencl_buffer(device->cl, contents, buffer.size);
        if (!buffer.on_device) {
            return (compute_buffer){0};
        }
    }
    return buffer;
}

compute_buffer compute_share(compute_device *device, const void *data, size_t size) {
    return with_twin(device, (compute_buffer){.host = (void *)data, .size = size}, data);
}

compute_buffer compute_alloc(compute_device *device, size_t size) {
    allocation *block = memory_alloc(device->job, 1, sizeof(allocation) + MIN(size, SIZE_MAX / 2));
    if (!block) {
        return (compute_buffer){0};
    }
    block->next = atomic_exchange(&device->allocations, block);
    return with_twin(device, (compute_buffer){.host = block + 1, .size = size}, NULL);
}

compute_queue *compute_queue_of(compute_device *device, int worker) {
    return &device->queues[worker];
}

void compute_upload(compute_queue *queue, compute_buffer buffer, size_t size) {
    if (queue && on_opencl(queue->device)) {
        opencl_upload(queue->device->cl, queue->worker, buffer, size);
    }
}

void compute_launch(compute_queue *queue, const kernel_launch *launch) {
    if (!queue) {
        cpu_launch(cpu_best_instruction_set(), launch);
    } else if (on_opencl(queue->device)) {
        opencl_launch(queue->device->cl, queue->worker, launch);
    } else if (job_ok(queue->device->job)) {
        cpu_launch(queue->device->isa, launch);
    }
}

bool compute_download(compute_queue *queue, compute_buffer buffer, size_t size) {
    if (queue && on_opencl(queue->device)) {
        opencl_download(queue->device->cl, queue->worker, buffer, size);
    }
    return !queue || job_ok(queue->device->job);
}
