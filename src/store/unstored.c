#include "store/unstored.h"

#include "base/memory.h"

#include <string.h>

static uint64_t chain_key(record_id id) {
    return (id.key + (uint64_t)id.region * 0x9e3779b97f4a7c15) ?: 1;
}

static bool is_same_key(record_id one, record_id other) {
    return one.region == other.region && one.key == other.key;
}

static void remove_record(unstored *unstored, unstored_record **place) {
    unstored_record *record = *place;
    *place = record->earlier;
    unstored->count--;
    unstored->bytes -= record->size;
    memory_free(record);
}

bool unstored_put(job *job, unstored *unstored, record_id id, uint64_t turn, const wire *contents) {
    key_slot *chain = key_table_add(job, &unstored->chains, chain_key(id));
    unstored_record *record = chain ? memory_alloc(job, 1, sizeof *record + contents->at) : NULL;
    if (!record) {
        return false;
    }
    *record = (unstored_record){chain->value, id, turn, contents->at};
    if (contents->at) {
        memcpy(record->contents, contents->data, contents->at);
    }
    chain->value = record;
    unstored->count++;
    unstored->bytes += record->size;
    for (unstored_record **place = &record->earlier; *place && (*place)->turn == turn;
         place = &(*place)->earlier) {
        if (is_same_key((*place)->id, id) && (*place)->id.version == id.version) {
            remove_record(unstored, place);
            break;
        }
    }
    return true;
}

const unstored_record *unstored_find(const unstored *unstored, record_id id, record_search search) {
    const unstored_record *nearest = NULL;
    for (const unstored_record *record = key_table_get(&unstored->chains, chain_key(id)); record;
         record = record->earlier) {
        uint64_t version = record->id.version;
        if (is_same_key(record->id, id) && !version_is_nearer(search, version, id.version) &&
            (!nearest || version_is_nearer(search, version, nearest->id.version))) {
            nearest = record;
        }
    }
    return nearest;
}

bool unstored_each(const unstored *unstored, bool (*visit)(void *user, const unstored_record *record),
                   void *user) {
    for (EACH_SLOT(chain, &unstored->chains)) {
        for (const unstored_record *record = chain->value; record; record = record->earlier) {
            if (!visit(user, record)) {
                return false;
            }
        }
    }
    return true;
}

bool unstored_drop(job *job, unstored *unstored, uint64_t turn) {
    key_table kept = {0};
    for (EACH_SLOT(chain, &unstored->chains)) {
        unstored_record **place = (unstored_record **)&chain->value;
        while (*place && (*place)->turn > turn) {
            place = &(*place)->earlier;
        }
        while (*place) {
            remove_record(unstored, place);
        }
        key_slot *slot = chain->value ? key_table_add(job, &kept, chain->key) : NULL;
        if (slot) {
            slot->value = chain->value;
        } else if (chain->value) {
            key_table_free(&kept);
            return false;
        }
    }
    key_table_free(&unstored->chains);
    unstored->chains = kept;
    return true;
}
