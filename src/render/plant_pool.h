// Plants on the GPU, in pages of one buffer, and the list of the pages that are culled.
#pragma once

#include "plants/scatter.h"
#include "render/plant_buffers.h"

// Zeros are an empty one.
typedef struct plant_batch {
    int first_page, count;
} plant_batch;

// Every earlier batch is lost.
void plant_pool_create(void);

// Replaces a batch's plants. If there is no room, it leaves the batch empty and is false.
bool plant_pool_store(plant_batch *batch, const plant_instance *plants, int count);
void plant_pool_free(plant_batch *batch);

// The share of the pages that are in use.
float plant_pool_fullness(void);

// After any change, list every batch anew. Nearer ones should come first: they hide the rest.
void plant_pool_clear_list(void);
void plant_pool_list(const plant_batch *batch, int reach);

typedef struct pool_listing {
    int pages, plants;
} pool_listing;

// Uploads the list if it has changed.
pool_listing plant_pool_flush(void);
