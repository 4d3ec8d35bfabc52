// Runs kernels on the CPU or an OpenCL device, through one interface.
//
// Work is cut into tiles and spread with parallel_for. Each worker owns a queue and tile-sized
// buffers, and runs a tile's kernels one after another: on a CPU the data stays in cache, and on
// a GPU it stays on the card. Upload and download cost nothing on a CPU.
#pragma once

#include "base/job.h"
#include "kernels/types.h"

typedef struct compute_device compute_device;
typedef struct compute_queue compute_queue;

// Host memory, and on OpenCL its twin on the device. For the CPU, `{.host = array}` will do.
typedef struct compute_buffer {
    void *host;
    size_t size;
    void *on_device;
} compute_buffer;

typedef struct kernel_launch {
    const kernel *kernel;
    const void *params;
    int width, height; // the width is rounded up to KERNEL_ROW_MULTIPLE
    compute_buffer buffers[KERNEL_BUFFERS];
} kernel_launch;

// Returns false only after failing the job. It must be safe to run again from the start.
typedef bool compute_work(compute_device *device, void *context);

// Calls `work` on the job's device. "auto" takes a GPU when that should beat `core_seconds`, the
// estimated time of the kernels on one core, and runs `work` again on the CPU if the GPU fails.
// Every buffer made on the device is freed when this returns. Not for use inside parallel_for.
bool compute_run(job *job, double core_seconds, compute_work *work, void *context);

// Whether compute_run understands a name. The device itself may still be missing.
bool compute_is_device_name(const char *name);

// compute_run on the CPU, whatever the job's device: for work too small to be worth starting another.
bool compute_run_on_cpu(job *job, compute_work *work, void *context);

// A GPU wants tiles of about a million items; a CPU wants them to fit in its cache.
bool compute_is_gpu(const compute_device *device);

// A zeroed buffer. On failure the job has failed and `host` is NULL. Safe on any thread.
compute_buffer compute_alloc(compute_device *device, size_t size);

// A buffer that kernels only read, over the caller's memory, already uploaded.
compute_buffer compute_share(compute_device *device, const void *data, size_t size);

// The queue of a parallel_for worker. Its operations run in order.
compute_queue *compute_queue_of(compute_device *device, int worker);

// Sends the first `size` bytes of `host` to the device. `host` may be reused at once.
void compute_upload(compute_queue *queue, compute_buffer buffer, size_t size);

// A NULL queue runs the kernel here and now, on this CPU's best instruction set.
void compute_launch(compute_queue *queue, const kernel_launch *launch);

// Waits for the queue and brings the first `size` bytes back to `host`.
// False if the job has failed, which is how earlier uploads and launches report.
bool compute_download(compute_queue *queue, compute_buffer buffer, size_t size);
