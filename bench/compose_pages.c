// Prints the texels a second at which pages are composed, compressed and read back, but not written.
//     compose_pages RECIPE WORLD DEVICE TEXELS
// WORLD is the recipe's bake with --no-pages, and TEXELS the side of the pages' finest level.
#include "bake/pages.h"
#include "bake/plan.h"
#include "base/machine.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct race {
    job *job;
    const site *site;
    baked_world world;
    double seconds;
} race;

static bool discard(job *, const baked_world *, shard_id, region_blocks) {
    return true;
}

static bool run_race(compute_device *device, void *context) {
    race *race = context;
    // A coarser level first, so that the device has built its kernels.
    if (!pages_compose_level(race->job, device, race->site, &race->world, 2, discard)) {
        return false;
    }
    double start_s = machine_seconds();
    bool composed = pages_compose_level(race->job, device, race->site, &race->world, 0, discard);
    race->seconds = machine_seconds() - start_s;
    return composed;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: compose_pages RECIPE WORLD DEVICE TEXELS\n", stderr);
        return 2;
    }
    job job;
    job_begin(&job, &(knoll_run_desc){.device = argv[3]});
    ON_EXIT(plan_free) plan *plan = plan_make(&job, &(plan_desc){.input = argv[1]});
    static race race;
    int side = (int)strtol(argv[4], NULL, 10);
    if (plan && world_open(&job, argv[2], &race.world)) {
        race.job = &job;
        race.site = &plan->site;
        race.world.manifest.page_texels = (grid_size){side, side};
        compute_run(&job, 0, run_race, &race);
    }
    if (!job_ok(&job)) {
        fprintf(stderr, "%s\n", job.error.message);
        return 1;
    }
    printf("%.0f\n", (double)side * side / race.seconds);
    return 0;
}
