#include "materials/resample.h"

#include "base/memory.h"
#include "kernels/run/compute.h"
#include "kernels/transfer.h"

#include <math.h>

static void transfer(float *values, int count, bool to_linear) {
    compute_launch(NULL, &(kernel_launch){.kernel = &kernel_transfer,
                                          .params = &(transfer_params){to_linear},
                                          .width = count,
                                          .height = 1,
                                          .buffers = {{.host = values}}});
}

void srgb_to_linear_all(float *values, int count) {
    transfer(values, count, true);
}

static float catmull_rom(double distance) {
    double d = fabs(distance);
    if (d < 1) {
        return (float)(1 + d * d * (1.5 * d - 2.5));
    }
    return d < 2 ? (float)(2 + d * (d * (2.5 - 0.5 * d) - 4)) : 0;
}

typedef struct row_source {
    const image *image;
    int channel;
    bool decode_srgb;
} row_source;

static void read_row(row_source source, int y, float *row) {
    int width = source.image->width;
    image_row_floats(source.image, y, source.channel, row);
    for (int x = 0; source.image->type == IMAGE_F32 && x < width; x++) {
        row[x] = fabsf(row[x]) < 1e9f ? row[x] : 0;
    }
    if (source.decode_srgb) {
        srgb_to_linear_all(row, width);
    }
}

// Each row is read once and added to the rows of the result that it reaches, so a large picture is
// never held as floats. The result is transposed, ready for the other axis.
static bool resample_down(job *job, row_source source, span span, int size, field *to) {
    int width = source.image->width;
    int height = source.image->height;
    SCOPED float *row = ALLOC(job, float, (size_t)ROUND_UP(width, KERNEL_ROW_MULTIPLE));
    SCOPED float *totals = ALLOC(job, float, (size_t)size);
    if (!row || !totals || !field_create(job, to, width, size)) {
        return false;
    }
    double step = span.length * height / size;
    double scale = MAX(step, 1);
    double first_centre = span.start * height + step / 2 - 0.5;
    int last_row = (int)floor(first_centre + step * (size - 1) + 2 * scale);
    for (int y = (int)ceil(first_centre - 2 * scale); y <= last_row; y++) {
        read_row(source, (y % height + height) % height, row);
        int last = MIN((int)floor((y + 2 * scale - first_centre) / step), size - 1);
        for (int out = MAX((int)ceil((y - 2 * scale - first_centre) / step), 0); out <= last; out++) {
            float weight = catmull_rom((first_centre + out * step - y) / scale);
            field_add(&(field){width, 1, field_row(to, out)}, &(field){width, 1, row}, weight);
            totals[out] += weight;
        }
    }
    for (int out = 0; out < size; out++) {
        field_scale(&(field){width, 1, field_row(to, out)}, 0, 1 / totals[out]);
    }
    return field_transpose(job, to);
}

static image image_over(const field *field) {
    return (image){field->width, field->height, 1, IMAGE_F32, field->at};
}

static bool is_unchanged(span span, int from_size, int size) {
    return span.start == 0 && span.length == 1 && from_size == size;
}

bool resample_image(job *job, const image *from, int channel, resample_content content, framing framing,
                    field *to) {
    int size = framing.size;
    bool copy = is_unchanged(framing.x, from->width, size) && is_unchanged(framing.y, from->height, size);
    bool is_linear = content == RESAMPLE_COLOUR && (from->type == IMAGE_F32 || !copy);
    row_source source = {from, channel, .decode_srgb = is_linear && from->type != IMAGE_F32};
    if (copy && field_create(job, to, size, size)) {
        for (int y = 0; y < size; y++) {
            read_row(source, y, field_row(to, y));
        }
    } else if (!copy) {
        ON_EXIT(field_free) field halfway = {0};
        if (resample_down(job, source, framing.y, size, &halfway)) {
            image turned = image_over(&halfway);
            resample_down(job, (row_source){&turned}, framing.x, size, to);
        }
    }
    if (is_linear && job_ok(job)) {
        transfer(to->at, field_count(to), false);
    }
    return job_ok(job);
}

bool resample_field(job *job, const field *from, int size, field *to) {
    image picture = image_over(from);
    field result = {0};
    resample_image(job, &picture, 0, RESAMPLE_DATA, whole_picture(size), &result);
    field_move(&result, to);
    return job_ok(job);
}
