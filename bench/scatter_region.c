// Scatters a region of a world into a file of plant_instance, and prints the CPU seconds that it took.
//     scatter_region WORLD TIER WEST NORTH EAST SOUTH OUTPUT
#include "plants/world_plants.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct output {
    job *job;
    const char *name;
    FILE *file;
} output;

static bool write_plants(void *user, const plant_instance *plants, int count) {
    const output *out = user;
    return fwrite(plants, sizeof *plants, (size_t)count, out->file) == (size_t)count ||
           file_fail(out->job, KNOLL_ERROR_OUTPUT, out->name);
}

static void scatter(job *job, char **arguments, output *out) {
    static baked_world world;
    ON_EXIT(world_plants_free) world_plants plants = {0};
    scatter_region region = {strtod(arguments[3], NULL),
                             strtod(arguments[4], NULL),
                             strtod(arguments[5], NULL),
                             strtod(arguments[6], NULL),
                             (scatter_tier)strtol(arguments[2], NULL, 10),
                             .receive = write_plants,
                             .user = out};
    if (world_open(job, arguments[1], &world) && world_read_plants(job, &world, &plants)) {
        clock_t start = clock();
        world_scatter(job, &world, &plants.library, &region);
        printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 8 ? fopen(argv[7], "wb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: scatter_region WORLD TIER WEST NORTH EAST SOUTH OUTPUT\n");
        return 2;
    }
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1});
    scatter(&job, argv, &(output){&job, argv[7], file});
    fclose(file);
    knoll_error error;
    if (!job_end(&job, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
