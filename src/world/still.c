#include "world/still.h"

#include "base/memory.h"
#include "world/protocol.h"

#include <string.h>

#define MAGIC "KNOLLEDT"
enum { STILL_VERSION = 1 };

static void wire_beginning(wire *wire, land_grid *grid, layer_names *layers) {
    char magic[] = MAGIC;
    int32_t version = STILL_VERSION;
    wire_bytes(wire, magic, strlen(MAGIC));
    wire->failed |= strcmp(magic, MAGIC) != 0;
    wire_int(wire, &version, STILL_VERSION, STILL_VERSION);
    wire_land_grid(wire, grid);
    wire_layer_names(wire, layers);
}

void still_write_beginning(wire *writer, const land_grid *grid, const layer_names *layers) {
    land_grid grid_copy = *grid;
    layer_names layers_copy = *layers;
    wire_beginning(writer, &grid_copy, &layers_copy);
}

void still_write_item(wire *writer, item_key key, const void *item) {
    item_kind kind = key_kind(key);
    if (kind == ITEM_ANCHORS || kind == ITEM_COARSE || kind == ITEM_ROAD || items_equal(kind, item, NULL)) {
        return;
    }
    any_item copy;
    item_copy(kind, &copy, item);
    if (kind == ITEM_PROP) {
        copy.prop.locker = 0;
    }
    wire_key(writer, &key);
    wire_item(writer, kind, &copy);
}

static const void *read_item(void *user, item_key key) {
    const still *still = user;
    return key_table_get(&still->items, key);
}

bool still_read(job *job, bytes file, still *still) {
    *still = (struct still){.land = {.read = read_item, .user = still}};
    wire reader = wire_reader(file.data, file.size);
    wire_beginning(&reader, &still->land.grid, &still->layers);
    while (wire_has_more(&reader) && job_ok(job)) {
        item_key key = 0;
        wire_key(&reader, &key);
        void *item =
            reader.failed ? NULL : key_table_obtain(job, &still->items, key, item_size(key_kind(key)));
        if (item) {
            wire_item(&reader, key_kind(key), item);
        }
    }
    return reader.failed ? job_fail(job, KNOLL_ERROR_INPUT,
                                    STILL_FILE " is damaged, or from a newer Knoll; export the world again")
                         : job_ok(job);
}

void still_free(still *still) {
    key_table_free_all(&still->items);
}
