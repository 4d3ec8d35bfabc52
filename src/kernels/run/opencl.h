// The OpenCL side of compute.h.
#pragma once

#include "kernels/run/compute.h"

typedef struct opencl opencl;

enum {
    OPENCL_GPU_ONLY = -2,
    OPENCL_ANY = -1, // a GPU if there is one
};

// `choice` is one of the above, or a device's number: GPUs come first, then the rest.
opencl *opencl_open(job *job, int choice);
void opencl_close(opencl *cl);
bool opencl_is_gpu(const opencl *cl);

// Whether this version of Knoll has run kernels on a GPU for this user, so that its driver has them cached.
bool opencl_gpu_has_run(void);

// A device buffer with a copy of `data`, or zeros if that is NULL, freed on closing. NULL once the job has
// failed.
void *opencl_buffer(opencl *cl, const void *data, size_t size);

void opencl_upload(opencl *cl, int worker, compute_buffer buffer, size_t size);
void opencl_launch(opencl *cl, int worker, const kernel_launch *launch);
void opencl_download(opencl *cl, int worker, compute_buffer buffer, size_t size);
