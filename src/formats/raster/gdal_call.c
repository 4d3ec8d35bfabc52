// A file can send GDAL to the network in many ways: a VRT's sources, a web service's description, an
// overview named in a sidecar. No setting closes them all, but the kernel does. Its filter cannot be
// lifted again, so each call gets a thread of its own.
#include "formats/raster/gdal_call.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

typedef struct call {
    job *job;
    const gdal_api *api;
    bool (*task)(void *context);
    void *context;
    bool succeeded;
} call;

static bool forbid_sockets(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}

static void *run_offline(void *context) {
    call *call = context;
    if (!forbid_sockets()) {
        job_fail(
            call->job, KNOLL_ERROR_LIBRARY,
            "GDAL cannot be kept off the network here (seccomp: %s); use a GeoTIFF, PNG, EXR or RAW file",
            strerror(errno));
        return NULL;
    }
    const gdal_api *api = call->api;
    api->CPLPushErrorHandlerEx(api->CPLQuietErrorHandler, NULL);
    // Reading must leave no index beside the user's file.
    api->CPLSetThreadLocalConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
    call->succeeded = call->task(call->context);
    api->CPLPopErrorHandler();
    return NULL;
}

bool gdal_call(job *job, const gdal_api *api, bool (*task)(void *context), void *context) {
    call call = {job, api, task, context};
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_offline, &call);
    if (error) {
        return job_fail(job, KNOLL_ERROR_MEMORY, "no thread could be started for GDAL: %s", strerror(error));
    }
    pthread_join(thread, NULL);
    return call.succeeded;
}

bool gdal_load(job *job, gdal_api *api) {
    // GDAL's list of drivers belongs to the process, and filling it twice at once is not safe.
    static pthread_once_t drivers_registered = PTHREAD_ONCE_INIT;
    if (!library_load(job, GDAL_SONAME, "reading this format", GDAL_FUNCTIONS(LIBRARY_NAME), api)) {
        return false;
    }
    pthread_once(&drivers_registered, api->GDALAllRegister);
    return true;
}

size_t byte_order_mark_size(const char *text) {
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
