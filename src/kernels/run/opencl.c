#include "kernels/run/opencl.h"

#include "base/files.h"
#include "base/library.h"
#include "base/machine.h"
#include "base/memory.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <string.h>

// clang-format off
#define OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) X(clReleaseContext) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFinish) X(clCreateBuffer) X(clReleaseMemObject) \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clSetKernelArg) X(clReleaseKernel) X(clEnqueueNDRangeKernel) \
    X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueFillBuffer)
// clang-format on

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, MAX_KERNELS = 128, GROUP_ROWS = 4 };

typedef struct built_kernel {
    const kernel *kernel;
    cl_program program;
    bool owns_program; // kernels of one file share it
    cl_kernel handle;
} built_kernel;

struct opencl {
    struct {
        OPENCL_FUNCTIONS(LIBRARY_POINTER)
    } api;
    job *job;
    cl_device_id device;
    char name[128];
    bool is_gpu;
    cl_context context;
    cl_command_queue queues[MAX_THREADS];

    pthread_mutex_t lock; // guards what follows, and a kernel's arguments until it is enqueued
    built_kernel kernels[MAX_KERNELS];
    int kernel_count;
    cl_mem *buffers;
    size_t buffer_count;
};

static bool check(opencl *cl, cl_int status, const char *action) {
    return status == CL_SUCCESS ||
           job_fail(cl->job, KNOLL_ERROR_DEVICE, "%s: OpenCL error %d in %s", cl->name, status, action);
}

// Without denormals and correctly rounded division, a device would not give the CPU's bytes.
static bool is_exact(opencl *cl, cl_device_id device) {
    const cl_device_fp_config needed = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    cl_device_fp_config config = 0;
    cl->api.clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, NULL);
    return (config & needed) == needed;
}

// Appends every platform's usable devices of a type, and returns the new count.
static int add_devices(opencl *cl, cl_device_type type, cl_device_id *devices, int count) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl->api.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint p = 0; p < MIN(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id found[MAX_DEVICES];
        cl_uint found_count = 0;
        cl->api.clGetDeviceIDs(platforms[p], type, MAX_DEVICES, found, &found_count);
        for (cl_uint d = 0; d < MIN(found_count, MAX_DEVICES) && count < MAX_DEVICES; d++) {
            if (is_exact(cl, found[d])) {
                devices[count++] = found[d];
            }
        }
    }
    return count;
}

static bool pick_device(opencl *cl, int choice) {
    cl_device_id devices[MAX_DEVICES];
    int gpu_count = add_devices(cl, CL_DEVICE_TYPE_GPU, devices, 0);
    int index = choice >= 0 ? choice : cl->job->rank_on_host % MAX(gpu_count, 1);
    int count = gpu_count;
    if (choice != OPENCL_GPU_ONLY && index >= gpu_count) {
        count = add_devices(cl, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR, devices, count);
    }
    if (index >= count) {
        return job_fail(cl->job, KNOLL_ERROR_DEVICE,
                        "no OpenCL device %d: this machine has %d with exact float arithmetic; "
                        "install a driver or use --device cpu",
                        index, count);
    }
    cl->device = devices[index];
    cl->is_gpu = index < gpu_count;
    cl->api.clGetDeviceInfo(cl->device, CL_DEVICE_NAME, sizeof cl->name - 1, cl->name, NULL);
    return true;
}

static bool start_device(opencl *cl) {
    cl_int status = CL_SUCCESS;
    cl->context = cl->api.clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status);
    for (int worker = 0; worker < cl->job->run.threads && status == CL_SUCCESS; worker++) {
        cl->queues[worker] = cl->api.clCreateCommandQueue(cl->context, cl->device, 0, &status);
    }
    return check(cl, status, "starting the device");
}

opencl *opencl_open(job *job, int choice) {
    opencl *cl = ALLOC(job, opencl, 1);
    if (!cl) {
        return NULL;
    }
    cl->job = job;
    pthread_mutex_init(&cl->lock, NULL);
    if (!library_load(job, "libOpenCL.so.1", "--device opencl", OPENCL_FUNCTIONS(LIBRARY_NAME), &cl->api) ||
        !pick_device(cl, choice) || !start_device(cl)) {
        opencl_close(cl);
        return NULL;
    }
    return cl;
}

// An empty file, as no driver tells what it has cached.
static path gpu_run_mark(void) {
    path cache = path_of_user(USER_CACHE);
    return cache.text[0] ? path_format("%s/gpu-ran-%s", cache.text, knoll_version()) : cache;
}

bool opencl_gpu_has_run(void) {
    return path_exists(gpu_run_mark().text);
}

// In a job of its own, as a cache that cannot be written is no failure.
static void mark_gpu_run(void) {
    job marking;
    job_begin(&marking, NULL);
    path mark = gpu_run_mark();
    if (folder_create(&marking, path_folder(mark.text).text)) {
        file_write(&marking, mark.text, "", 0);
    }
}

void opencl_close(opencl *cl) {
    if (cl->is_gpu && cl->kernel_count > 0 && job_ok(cl->job)) {
        mark_gpu_run();
    }
    for (int worker = 0; worker < MAX_THREADS && cl->queues[worker]; worker++) {
        cl->api.clFinish(cl->queues[worker]);
        cl->api.clReleaseCommandQueue(cl->queues[worker]);
    }
    for (int i = 0; i < cl->kernel_count; i++) {
        if (cl->kernels[i].handle) {
            cl->api.clReleaseKernel(cl->kernels[i].handle);
        }
        if (cl->kernels[i].owns_program) {
            cl->api.clReleaseProgram(cl->kernels[i].program);
        }
    }
    for (size_t i = 0; i < cl->buffer_count; i++) {
        cl->api.clReleaseMemObject(cl->buffers[i]);
    }
    if (cl->context) {
        cl->api.clReleaseContext(cl->context);
    }
    pthread_mutex_destroy(&cl->lock);
    memory_free((void *)cl->buffers);
    memory_free(cl);
}

bool opencl_is_gpu(const opencl *cl) {
    return cl->is_gpu;
}

// Any queue will do, as this waits for it.
static cl_int clear_buffer(opencl *cl, cl_mem buffer, size_t size) {
    const uint8_t zero = 0;
    cl_int status = cl->api.clEnqueueFillBuffer(cl->queues[0], buffer, &zero, 1, 0, size, 0, NULL, NULL);
    return status == CL_SUCCESS ? cl->api.clFinish(cl->queues[0]) : status;
}

void *opencl_buffer(opencl *cl, const void *data, size_t size) {
    cl_int status = CL_SUCCESS;
    void *contents = size > 0 ? (void *)data : NULL;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = cl->api.clCreateBuffer(cl->context, flags, MAX(size, 1), contents, &status);
    if (!check(cl, status, "allocating memory")) {
        return NULL;
    }
    pthread_mutex_lock(&cl->lock);
    if (memory_reserve(cl->job, (void *)&cl->buffers, cl->buffer_count + 1, sizeof(cl_mem))) {
        cl->buffers[cl->buffer_count++] = buffer;
    } else {
        cl->api.clReleaseMemObject(buffer);
        buffer = NULL;
    }
    pthread_mutex_unlock(&cl->lock);
    bool ready = !buffer || contents || check(cl, clear_buffer(cl, buffer, MAX(size, 1)), "clearing memory");
    return ready ? buffer : NULL;
}

// Drivers cache what they compile, so only a machine's first run waits here.
static bool build_program(opencl *cl, built_kernel *built) {
    const char *source = built->kernel->opencl_source;
    cl_int status = CL_SUCCESS;
    built->program = cl->api.clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    built->owns_program = check(cl, status, built->kernel->name);
    if (!built->owns_program) {
        return false;
    }
    const char *options = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w";
    if (cl->api.clBuildProgram(built->program, 1, &cl->device, options, NULL, NULL) == CL_SUCCESS) {
        return true;
    }
    size_t size = 0;
    cl->api.clGetProgramBuildInfo(built->program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    SCOPED char *log = ALLOC(cl->job, char, size + 1);
    if (!log) {
        return false;
    }
    cl->api.clGetProgramBuildInfo(built->program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return job_fail(cl->job, KNOLL_ERROR_DEVICE, "%s cannot compile %s: %.*s", cl->name, built->kernel->name,
                    (int)strcspn(log, "\n"), log);
}

static cl_kernel find_or_build(opencl *cl, const kernel *kernel) {
    cl_program program = NULL;
    for (int i = 0; i < cl->kernel_count; i++) {
        if (cl->kernels[i].kernel == kernel) {
            return cl->kernels[i].handle;
        }
        if (cl->kernels[i].kernel->opencl_source == kernel->opencl_source) {
            program = cl->kernels[i].program;
        }
    }
    if (cl->kernel_count == MAX_KERNELS) {
        check(cl, CL_OUT_OF_RESOURCES, kernel->name);
        return NULL;
    }
    built_kernel *built = &cl->kernels[cl->kernel_count++];
    *built = (built_kernel){.kernel = kernel, .program = program};
    if (program || build_program(cl, built)) {
        cl_int status = CL_SUCCESS;
        built->handle = cl->api.clCreateKernel(built->program, kernel->name, &status);
        check(cl, status, kernel->name);
    }
    return built->handle;
}

static cl_int enqueue(opencl *cl, int worker, cl_kernel handle, const kernel_launch *launch) {
    cl_int status = cl->api.clSetKernelArg(handle, 0, launch->kernel->params_size, launch->params);
    for (cl_uint i = 0; i < KERNEL_BUFFERS && status == CL_SUCCESS; i++) {
        status = cl->api.clSetKernelArg(handle, 1 + i, sizeof(cl_mem), (void *)&launch->buffers[i].on_device);
    }
    if (status == CL_SUCCESS) {
        status = cl->api.clSetKernelArg(handle, 1 + KERNEL_BUFFERS, sizeof launch->height, &launch->height);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    // One group shape for all launches: PoCL compiles a kernel again for each new one.
    const size_t group[2] = {KERNEL_ROW_MULTIPLE, GROUP_ROWS};
    const size_t items[2] = {ROUND_UP((size_t)launch->width, group[0]),
                             ROUND_UP((size_t)launch->height, group[1])};
    return cl->api.clEnqueueNDRangeKernel(cl->queues[worker], handle, 2, NULL, items, group, 0, NULL, NULL);
}

void opencl_launch(opencl *cl, int worker, const kernel_launch *launch) {
    if (launch->width <= 0 || launch->height <= 0) {
        return;
    }
    pthread_mutex_lock(&cl->lock);
    cl_kernel handle = job_ok(cl->job) ? find_or_build(cl, launch->kernel) : NULL;
    if (handle) {
        check(cl, enqueue(cl, worker, handle, launch), launch->kernel->name);
    }
    pthread_mutex_unlock(&cl->lock);
}

void opencl_upload(opencl *cl, int worker, compute_buffer buffer, size_t size) {
    if (size > 0 && job_ok(cl->job)) {
        cl_int status = cl->api.clEnqueueWriteBuffer(cl->queues[worker], buffer.on_device, CL_TRUE, 0, size,
                                                     buffer.host, 0, NULL, NULL);
        check(cl, status, "an upload");
    }
}

void opencl_download(opencl *cl, int worker, compute_buffer buffer, size_t size) {
    if (size > 0 && job_ok(cl->job)) {
        cl_int status = cl->api.clEnqueueReadBuffer(cl->queues[worker], buffer.on_device, CL_TRUE, 0, size,
                                                    buffer.host, 0, NULL, NULL);
        check(cl, status, "a download");
    }
}
