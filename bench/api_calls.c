// For bench/wide.py: times the calls that work in memory, through the public headers alone. Prints a name
// and its seconds on each line.
//
//     api_calls SIDE HEIGHTS_FILE RGBA_FILE
#include <knoll/knoll.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now_s(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void *read_words(const char *name, size_t count) {
    FILE *file = fopen(name, "rb");
    void *words = malloc(4 * count);
    if (!file || !words || fread(words, 4, count, file) != count) {
        perror(name);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return words;
}

static void report(const char *name, double start_s, bool done, const knoll_error *error) {
    if (!done) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
    printf("%s: %.6f\n", name, now_s() - start_s);
}

static void time_mask(const char *name, knoll_mask mask, const float *heights_m, int side) {
    knoll_mask_arrays_desc desc = knoll_mask_arrays_defaults();
    desc.heights_m = heights_m;
    desc.width = desc.height = side;
    desc.masks[mask] = malloc(sizeof(float) * side * side);
    knoll_error error;
    double start_s = now_s();
    report(name, start_s, knoll_mask_arrays(&desc, &error), &error);
    free(desc.masks[mask]);
}

static void time_compression(const char *name, knoll_quality quality, knoll_pixels pixels) {
    knoll_compress_desc desc = knoll_compress_defaults();
    desc.quality = quality;
    knoll_texture_file file;
    knoll_error error;
    double start_s = now_s();
    report(name, start_s, knoll_compress_pixels(&desc, pixels, KNOLL_CONTAINER_KTX2, &file, &error), &error);
    knoll_texture_file_free(&file);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("api_calls is run by bench/wide.py\n", stderr);
        return EXIT_FAILURE;
    }
    int side = (int)strtol(argv[1], NULL, 10);
    float *heights_m = read_words(argv[2], (size_t)side * side);
    uint8_t *rgba = read_words(argv[3], (size_t)side * side);
    time_mask("`knoll_mask_arrays`, slope", KNOLL_MASK_SLOPE, heights_m, side);
    time_mask("`knoll_mask_arrays`, flow", KNOLL_MASK_FLOW, heights_m, side);
    time_compression("`knoll_compress_pixels`, fast", KNOLL_QUALITY_FAST, (knoll_pixels){rgba, side, side});
    time_compression("`knoll_compress_pixels`, default", KNOLL_QUALITY_DEFAULT,
                     (knoll_pixels){rgba, side, side});
    free(heights_m);
    free(rgba);
    return EXIT_SUCCESS;
}
