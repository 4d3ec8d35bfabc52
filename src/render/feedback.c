#include "render/feedback.h"

#include "render/pass.h"

static gpu_resource buffer;
static int32_t tags[TABLE_CELLS];
static bool is_outdated, is_reading, has_arrived;

void feedback_outdate(void) {
    is_outdated = true;
}

bool feedback_needs_frame(void) {
    return is_outdated && !is_reading;
}

bool feedback_is_current(void) {
    return !is_outdated && !is_reading;
}

bool feedback_take(tile_key pages[CACHE_MAX_WANTS], int *count) {
    if (!has_arrived) {
        return false;
    }
    has_arrived = is_reading = false;
    // From the coarsest level, which matters most should the list fill up.
    *count = 0;
    for (int cell = TABLE_CELLS - 1; cell >= 0 && *count < CACHE_MAX_WANTS; cell--) {
        if (tags[cell] > 0) {
            pages[(*count)++] = tile_of_cell(cell, tags[cell]);
        }
    }
    return true;
}

static void create(const scene *scene UNUSED) {
    buffer = gpu_buffer_create("page_feedback", sizeof tags, GPU_STORAGE);
    is_outdated = true;
    is_reading = has_arrived = false;
}

static void prepare(const frame *frame UNUSED) {
    if (feedback_needs_frame()) {
        gpu_buffer_clear(buffer);
    }
}

static void finish(const frame *frame UNUSED) {
    if (feedback_needs_frame()) {
        gpu_buffer_read(buffer, tags, sizeof tags, &has_arrived);
        is_outdated = false;
        is_reading = true;
    }
}

const render_pass pass_feedback = {.create = create, .prepare = prepare, .finish = finish};
