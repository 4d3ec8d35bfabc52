#include "store/records.h"

bool record_put(records *records, record_id id, record_layout *layout, void *value) {
    records->scratch.at = 0;
    layout(&records->scratch, id, value);
    return records->store->put(records->store, id, &records->scratch);
}

bool record_find(records *records, record_id *id, record_search search, record_layout *layout, void *value) {
    records->scratch.at = 0;
    if (!records->store->find(records->store, id, search, &records->scratch)) {
        return false;
    }
    wire reader = wire_reader(records->scratch.data, records->scratch.at);
    layout(&reader, *id, value);
    return !reader.failed || record_fail_damaged(records);
}

bool record_fail_damaged(records *records) {
    return job_fail(records->job, KNOLL_ERROR_INPUT, "%s: is damaged; restore it from a backup",
                    records->store->name);
}
