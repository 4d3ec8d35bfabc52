#include "render/plant_pool.h"

#include "render/gpu.h"

static struct {
    gpu_resource plants, list;
    int next_page[POOL_PAGES]; // in a batch, or among the free ones
    int first_free, free_count;
    listed_page listed[POOL_PAGES];
    pool_listing listing;
    bool is_uploaded;
} pool;

void plant_pool_create(void) {
    pool.plants =
        gpu_buffer_create("pooled_plants", sizeof(plant_instance[POOL_PAGES][POOL_PAGE_PLANTS]), GPU_STORAGE);
    pool.list = gpu_buffer_create("listed_pages", sizeof pool.listed, GPU_STORAGE);
    for (int page = 0; page < POOL_PAGES; page++) {
        pool.next_page[page] = page + 1;
    }
    pool.first_free = 0;
    pool.free_count = POOL_PAGES;
    plant_pool_clear_list();
}

void plant_pool_free(plant_batch *batch) {
    int pages = DIVIDE_UP(batch->count, POOL_PAGE_PLANTS);
    int last = batch->first_page;
    for (int i = 1; i < pages; i++) {
        last = pool.next_page[last];
    }
    if (pages > 0) {
        pool.next_page[last] = pool.first_free;
        pool.first_free = batch->first_page;
        pool.free_count += pages;
    }
    *batch = (plant_batch){0};
}

bool plant_pool_store(plant_batch *batch, const plant_instance *plants, int count) {
    plant_pool_free(batch);
    if (count > pool.free_count * POOL_PAGE_PLANTS) {
        return false;
    }
    // The first free pages are already linked to each other. Each run of neighbours is one upload.
    *batch = (plant_batch){pool.first_free, count};
    for (int done = 0, uploaded = 0, run_page = pool.first_free; done < count; pool.free_count--) {
        int page = pool.first_free;
        pool.first_free = pool.next_page[page];
        done = MIN(done + POOL_PAGE_PLANTS, count);
        if (done == count || pool.first_free != page + 1) {
            gpu_buffer_write(pool.plants, run_page * sizeof(plant_instance[POOL_PAGE_PLANTS]),
                             plants + uploaded, (done - uploaded) * sizeof *plants);
            uploaded = done;
            run_page = pool.first_free;
        }
    }
    return true;
}

float plant_pool_fullness(void) {
    return 1 - (float)pool.free_count / POOL_PAGES;
}

void plant_pool_clear_list(void) {
    pool.listing = (pool_listing){0};
    pool.is_uploaded = false;
}

void plant_pool_list(const plant_batch *batch, int reach) {
    for (int done = 0, page = batch->first_page; done < batch->count; done += POOL_PAGE_PLANTS) {
        pool.listed[pool.listing.pages++] = (listed_page){
            page * POOL_PAGE_PLANTS, MIN(batch->count - done, POOL_PAGE_PLANTS), .reach = reach};
        page = pool.next_page[page];
    }
    pool.listing.plants += batch->count;
}

pool_listing plant_pool_flush(void) {
    if (!pool.is_uploaded) {
        gpu_buffer_write(pool.list, 0, pool.listed, pool.listing.pages * sizeof(listed_page));
        pool.is_uploaded = true;
    }
    return pool.listing;
}
