// Uncompressed scan lines, which every reader takes and none rounds.
#include "base/files.h"
#include "base/library.h"
#include "formats/image.h"

#include <assert.h>
#include <openexr.h>

// clang-format off
#define EXR_FUNCTIONS(X) \
    X(exr_start_write) X(exr_add_part) X(exr_initialize_required_attr_simple) X(exr_add_channel) \
    X(exr_write_header) X(exr_write_scanline_chunk) X(exr_finish)
// clang-format on

static void stay_quiet(exr_const_context_t, exr_result_t, const char *) {
}

bool image_write_exr(job *job, const char *name, const image *image) {
    assert(image->type == IMAGE_F32 && image->channels == 1);
    struct {
        EXR_FUNCTIONS(LIBRARY_POINTER)
    } api;
    if (!library_load(job, OPENEXR_SONAME, "writing EXR files", EXR_FUNCTIONS(LIBRARY_NAME), &api)) {
        return false;
    }
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = stay_quiet;
    exr_context_t file = NULL;
    int part = 0;
    bool failed = api.exr_start_write(&file, name, EXR_WRITE_FILE_DIRECTLY, &options) ||
                  api.exr_add_part(file, NULL, EXR_STORAGE_SCANLINE, &part) ||
                  api.exr_initialize_required_attr_simple(file, part, image->width, image->height,
                                                          EXR_COMPRESSION_NONE) ||
                  api.exr_add_channel(file, part, "R", EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LINEAR, 1, 1) ||
                  api.exr_write_header(file);
    for (int y = 0; !failed && y < image->height; y++) {
        failed = api.exr_write_scanline_chunk(file, part, y, image_row(image, y), image_row_size(image));
    }
    if (failed) {
        file_fail(job, KNOLL_ERROR_OUTPUT, name);
    }
    return (api.exr_finish(&file) == EXR_ERR_SUCCESS || file_fail(job, KNOLL_ERROR_OUTPUT, name)) && !failed;
}
