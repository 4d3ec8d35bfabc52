// Drags a digging brush into a slope, and prints the median and the worst CPU seconds that a dab's
// re-meshing takes, and the stacks and triangles of an average dab.
//     mesh_caves RADIUS_M
#include "world/cave_mesh.h"
#include "world/edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DABS = 101 };

typedef struct site {
    job job;
    land land;
    key_table items, written, stacks;
    int meshes, triangles;
} site;

static bool read_slope(void *, rect samples, int32_t *heights_mm) {
    for (int i = 0; i < samples.width * samples.height; i++) {
        heights_mm[i] = (samples.x + i % samples.width) * 9000 + (samples.y + i / samples.width) % 3 * 2000;
    }
    return true;
}

static const void *read_item(void *user, item_key key) {
    return key_table_get(&((site *)user)->items, key);
}

static void *write_item(void *user, item_key key) {
    site *site = user;
    key_table_add(&site->job, &site->written, key);
    return key_table_obtain(&site->job, &site->items, key, item_size(key_kind(key)));
}

// The stacks that the client meshes before it draws the next frame.
static double remesh(site *site, cave_mesher *mesher) {
    clock_t start = clock();
    for (EACH_SLOT(slot, &site->written)) {
        cave_stacks_note(&site->job, &site->stacks, &site->land, slot->key);
    }
    for (EACH_SLOT(slot, &site->stacks)) {
        cave_stack *stack = slot->value;
        if (stack->age == STACK_CHANGED) {
            const cave_mesh *mesh =
                cave_mesh_stack(mesher, &site->land, &site->stacks, stack->x, stack->z, NULL);
            site->triangles += mesh ? mesh->index_count / 3 : 0;
            site->meshes++;
            stack->age = STACK_FRESH;
        }
    }
    key_table_free(&site->written);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static int compare_seconds(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: mesh_caves RADIUS_M\n", stderr);
        return 2;
    }
    static site site;
    job_begin(&site.job, NULL);
    site.land =
        (land){land_grid_of(33, 33, 30000000, 30000000), read_slope, NULL, read_item, write_item, &site};
    cave_mesher *mesher = cave_mesher_create(&site.job);
    double seconds[DABS];
    for (int i = 0; mesher && i < DABS; i++) {
        point_mm at = {300000 + 800 * i, 92000, 300000 + 300 * i};
        edit_apply_to_ground(&site.land,
                             &(edit){EDIT_DIG, .bore = {at, at, millimetres_of(strtod(argv[1], NULL))}});
        seconds[i] = remesh(&site, mesher);
    }
    if (!job_ok(&site.job)) {
        fprintf(stderr, "%s\n", site.job.error.message);
        return 1;
    }
    qsort(seconds, DABS, sizeof *seconds, compare_seconds);
    printf("%f %f %d %d\n", seconds[DABS / 2], seconds[DABS - 1], site.meshes / DABS, site.triangles / DABS);
    return 0;
}
