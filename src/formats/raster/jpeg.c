#include "formats/raster/formats.h"

#include "base/memory.h"

#include <string.h>
#include <turbojpeg.h>

typedef struct jpeg_state {
    tjhandle decoder;
    uint8_t contents[];
} jpeg_state;

// Most warnings are about harmless stray bytes. Those about an early end mean that pixels are missing.
static bool check(const raster *file, int status) {
    const jpeg_state *state = file->state;
    if (status == 0) {
        return true;
    }
    const char *message = tjGetErrorStr2(state->decoder);
    return (tjGetErrorCode(state->decoder) == TJERR_WARNING && !strcasestr(message, "premature")) ||
           raster_damaged(file, message);
}

static bool read_block(raster *file, rect block, int, uint8_t *samples) {
    const jpeg_state *state = file->state;
    return check(file, tjDecompress2(state->decoder, state->contents, file->size, samples, block.width, 0,
                                     block.height, file->facts.channels == 1 ? TJPF_GRAY : TJPF_RGB,
                                     TJFLAG_LIMITSCANS));
}

static void close_jpeg(raster *file) {
    const jpeg_state *state = file->state;
    tjDestroy(state->decoder);
}

bool jpeg_open(raster *file) {
    jpeg_state *state = file->state = memory_alloc(file->job, 1, sizeof *state + file->size);
    if (!state || !(state->decoder = tjInitDecompress())) {
        return job_fail(file->job, KNOLL_ERROR_MEMORY, "%s: out of memory", file->request.name);
    }
    file->read = read_block;
    file->close = close_jpeg;
    file->takes_sidecars = true;
    raster_read_bytes(file, 0, state->contents, file->size);

    int width = 0, height = 0, subsampling = 0, colours = 0;
    if (!check(file, tjDecompressHeader3(state->decoder, state->contents, file->size, &width, &height,
                                         &subsampling, &colours)) ||
        !raster_set_size(file, width, height)) {
        return false;
    }
    if (colours == TJCS_CMYK || colours == TJCS_YCCK) {
        return job_fail(file->job, KNOLL_ERROR_INPUT, "%s: is in CMYK, for print; save it as RGB",
                        file->request.name);
    }
    strcpy(file->facts.format, "JPEG");
    file->facts.channels = colours == TJCS_GRAY ? 1 : 3;
    file->facts.type = SAMPLE_U8;
    raster_use_strips(file, height, 0);
    return true;
}
