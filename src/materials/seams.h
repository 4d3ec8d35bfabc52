// Finds the seams of a picture that does not tile, and hides them: each edge is laid over the
// opposite one and cut where the two look most alike (Efros and Freeman 2001), with broad
// differences faded across the whole overlap (Burt and Adelson 1983). Nothing is mirrored.
#pragma once

#include "materials/texture_set.h"

typedef struct seam_measure {
    float step; // across the worse seam, as a multiple of the usual step between neighbours
    bool visible;
} seam_measure;

bool seams_measure(job *job, const image *picture, seam_measure *measure);

// How much larger than `size` the maps must be before seams_repair.
static inline int seams_overlap(int size) {
    return size / 8;
}

// Makes every map tile, with the same cuts, and leaves it `size` texels square.
bool seams_repair(job *job, texture_set *set, int size);
