#include "store/snapshot.h"

#include "base/memory.h"
#include "store/baked_base.h"
#include "store/edit_folder.h"

#include <pthread.h>

struct snapshot {
    edit_folder folder;
    baked_base base;
    ledger *ledger;
    land land;
    pthread_mutex_t reading; // a read fills caches
};

static const void *read_item(void *user, item_key key) {
    snapshot *snapshot = user;
    pthread_mutex_lock(&snapshot->reading);
    const void *item = land_item(&snapshot->ledger->land, key);
    pthread_mutex_unlock(&snapshot->reading);
    return item;
}

static bool read_samples(void *user, rect samples, int32_t *heights_mm) {
    snapshot *snapshot = user;
    const land *land = &snapshot->ledger->land;
    pthread_mutex_lock(&snapshot->reading);
    bool read = land->read_samples(land->samples_user, samples, heights_mm);
    pthread_mutex_unlock(&snapshot->reading);
    return read;
}

snapshot *snapshot_open(job *job, const char *world_folder, const baked_world *world) {
    snapshot *snapshot = ALLOC(job, struct snapshot, 1);
    if (!snapshot) {
        return NULL;
    }
    pthread_mutex_init(&snapshot->reading, NULL);
    baked_base_begin(job, &snapshot->base, world_folder, world);
    if (!edit_folder_open_to_read(job, world_folder, &snapshot->folder) ||
        !(snapshot->ledger = ledger_open(job, snapshot->folder.store, &snapshot->base.base, LEDGER_READ))) {
        snapshot_close(snapshot);
        return NULL;
    }
    ledger_summarise(snapshot->ledger);
    snapshot->land =
        (land){snapshot->ledger->land.grid, read_samples, snapshot, .read = read_item, .user = snapshot};
    return snapshot;
}

void snapshot_close(snapshot *snapshot) {
    if (snapshot) {
        ledger_close(snapshot->ledger);
        edit_folder_close(&snapshot->folder);
        baked_base_free(&snapshot->base);
        pthread_mutex_destroy(&snapshot->reading);
        memory_free(snapshot);
    }
}

const land *snapshot_land(const snapshot *snapshot) {
    return &snapshot->land;
}

const layer_names *snapshot_layers(const snapshot *snapshot) {
    return &snapshot->ledger->header.layers;
}

bool snapshot_keys(const snapshot *snapshot, item_kind kind, item_key **keys, size_t *count) {
    return shelf_keys(&snapshot->ledger->shelf, kind, keys, count);
}
