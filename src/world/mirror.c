#include "world/mirror.h"

#include "base/memory.h"

static const void *read_confirmed(void *user, item_key key) {
    const mirror *mirror = user;
    return key_table_get(&mirror->confirmed_items, key);
}

static const void *read_shown(void *user, item_key key) {
    const mirror *mirror = user;
    const void *predicted = key_table_get(&mirror->predicted_items, key);
    return predicted ? predicted : read_confirmed(user, key);
}

// A change under a prediction is noticed when that is made again.
static void note_confirmed(mirror *mirror, item_key key) {
    if (!key_table_find(&mirror->predicted_items, key)) {
        key_table_add(mirror->job, &mirror->changed, key);
    }
}

static bool keeps_chunk(const mirror *mirror, item_key key) {
    return watch_keeps(&mirror->watch, &mirror->confirmed.grid, key, NULL);
}

static void *obtain_confirmed(mirror *mirror, item_key key) {
    note_confirmed(mirror, key);
    return key_table_obtain(mirror->job, &mirror->confirmed_items, key, item_size(key_kind(key)));
}

static void *write_confirmed(void *user, item_key key) {
    return keeps_chunk(user, key) ? obtain_confirmed(user, key) : NULL;
}

static void *write_shown(void *user, item_key key) {
    mirror *mirror = user;
    item_kind kind = key_kind(key);
    if (!kind_is_object(kind) && !keeps_chunk(mirror, key)) {
        return NULL;
    }
    if (!mirror->is_repredicting) {
        key_table_add(mirror->job, &mirror->changed, key);
    }
    void *item = key_table_get(&mirror->predicted_items, key);
    if (!item && (item = key_table_obtain(mirror->job, &mirror->predicted_items, key, item_size(kind)))) {
        item_copy(kind, item, read_confirmed(mirror, key));
    }
    return item;
}

void mirror_begin(mirror *mirror, job *job, sample_reader *read_samples, void *samples_user) {
    land common = {.read_samples = read_samples, .samples_user = samples_user, .user = mirror};
    *mirror = (struct mirror){.job = job, .confirmed = common, .shown = common};
    mirror->confirmed.read = read_confirmed;
    mirror->confirmed.write = write_confirmed;
    mirror->shown.read = read_shown;
    mirror->shown.write = write_shown;
}

void mirror_free(mirror *mirror) {
    key_table_free_all(&mirror->confirmed_items);
    key_table_free_all(&mirror->predicted_items);
    key_table_free(&mirror->changed);
}

void mirror_reset(mirror *mirror, land_grid grid) {
    for (EACH_SLOT(slot, &mirror->confirmed_items)) {
        note_confirmed(mirror, slot->key);
    }
    key_table_free_all(&mirror->confirmed_items);
    mirror->confirmed.grid = mirror->shown.grid = grid;
    mirror->watch = (watch){0};
}

void mirror_watch(mirror *mirror, watch watch) {
    mirror->watch = watch;
    key_table kept = {0};
    for (EACH_SLOT(slot, &mirror->confirmed_items)) {
        key_slot *copy = watch_keeps(&watch, &mirror->confirmed.grid, slot->key, slot->value)
                             ? key_table_add(mirror->job, &kept, slot->key)
                             : NULL;
        if (copy) {
            copy->value = slot->value;
        } else {
            note_confirmed(mirror, slot->key);
            memory_free(slot->value);
        }
    }
    key_table_free(&mirror->confirmed_items);
    mirror->confirmed_items = kept;
}

void mirror_put(mirror *mirror, item_key key, const void *item) {
    if (!watch_keeps(&mirror->watch, &mirror->confirmed.grid, key, item)) {
        note_confirmed(mirror, key);
        memory_free(key_table_remove(&mirror->confirmed_items, key));
        return;
    }
    void *kept = obtain_confirmed(mirror, key);
    if (kept) {
        item_copy(key_kind(key), kept, item);
    }
}

void mirror_repredict(mirror *mirror, void (*predict)(void *user), void *user) {
    key_table before = mirror->predicted_items;
    mirror->predicted_items = (key_table){0};
    mirror->is_repredicting = true;
    predict(user);
    mirror->is_repredicting = false;

    for (EACH_SLOT(slot, &before)) {
        if (!items_equal(key_kind(slot->key), slot->value, read_shown(mirror, slot->key))) {
            key_table_add(mirror->job, &mirror->changed, slot->key);
        }
    }
    for (EACH_SLOT(slot, &mirror->predicted_items)) {
        if (!key_table_find(&before, slot->key)) {
            key_table_add(mirror->job, &mirror->changed, slot->key);
        }
    }
    key_table_free_all(&before);
}
