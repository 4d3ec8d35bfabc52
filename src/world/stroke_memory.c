#include "world/stroke_memory.h"

#include "base/memory.h"

#include <string.h>

// 32 MiB of chunks. Past this the oldest strokes are left to the server.
enum { MAX_KEPT_ITEMS = 1024 };

typedef struct change {
    bool is_being_written;
    uint32_t *before, *after;
    uint64_t storage[];
} change;

struct footprint {
    key_table changes; // by item
    int holders;       // the stack, and pending steps
};

static void release(footprint *footprint) {
    if (footprint && --footprint->holders == 0) {
        key_table_free_all(&footprint->changes);
        memory_free(footprint);
    }
}

static void drop_redoable(stroke_memory *memory) {
    while (memory->redoable > 0) {
        release(memory->strokes[memory->undoable + --memory->redoable]);
    }
}

static void drop_oldest(stroke_memory *memory) {
    release(memory->strokes[0]);
    memory->undoable--;
    for (int i = 0; i < memory->undoable; i++) {
        memory->strokes[i] = memory->strokes[i + 1];
    }
}

void stroke_memory_end_stroke(stroke_memory *memory) {
    memory->is_open = false;
}

void stroke_memory_forget(stroke_memory *memory) {
    drop_redoable(memory);
    while (memory->undoable > 0) {
        release(memory->strokes[--memory->undoable]);
    }
    memory->is_open = false;
}

void stroke_memory_free(stroke_memory *memory) {
    stroke_memory_forget(memory);
    for (EACH_SLOT(step, &memory->steps)) {
        release(step->value);
    }
    key_table_free(&memory->steps);
}

// Wherever `item` is as in `from`, makes it as in `to`. An object is all or nothing.
static void replace_matching(item_kind kind, uint32_t *item, const uint32_t *from, const uint32_t *to) {
    if (kind_is_object(kind)) {
        if (items_equal(kind, item, from)) {
            item_copy(kind, item, to);
        }
        return;
    }
    for (int i = 0; i < CHUNK_NODES; i++) {
        item[i] = item[i] == from[i] ? to[i] : item[i];
    }
}

// ---- Recording

typedef struct recording {
    job *job;
    const land *shown;
    footprint *footprint;
} recording;

static const void *read_through(void *user, item_key key) {
    return land_item(((const recording *)user)->shown, key);
}

static void *write_and_note(void *user, item_key key) {
    const recording *recording = user;
    key_table *changes = &recording->footprint->changes;
    void *item = recording->shown->write(recording->shown->user, key);
    size_t size = item_size(key_kind(key));
    change *change = item && changes->count < MAX_KEPT_ITEMS
                         ? key_table_obtain(recording->job, changes, key, sizeof *change + 2 * size)
                         : key_table_get(changes, key);
    if (item && change && !change->is_being_written) {
        change->is_being_written = true;
        change->before = (uint32_t *)change->storage;
        change->after = (uint32_t *)((uint8_t *)change->storage + size);
        // What the stroke has not yet touched is taken as it is now, with others' edits.
        replace_matching(key_kind(key), change->before, change->after, item);
    }
    return item;
}

static footprint *open_footprint(stroke_memory *memory) {
    if (!memory->is_open) {
        footprint *opened = ALLOC(memory->job, footprint, 1);
        if (!opened) {
            return NULL;
        }
        drop_redoable(memory);
        if (memory->undoable == UNDO_DEPTH) {
            drop_oldest(memory);
        }
        opened->holders = 1;
        memory->strokes[memory->undoable++] = opened;
        memory->is_open = true;
    }
    return memory->strokes[memory->undoable - 1];
}

static size_t kept_items(const stroke_memory *memory) {
    size_t count = 0;
    for (int i = 0; i < memory->undoable; i++) {
        count += memory->strokes[i]->changes.count;
    }
    return count;
}

void stroke_memory_apply(stroke_memory *memory, const land *shown, edit *edit, uint64_t person) {
    recording recording = {memory->job, shown, open_footprint(memory)};
    if (!recording.footprint) {
        return;
    }
    land noting = {shown->grid,  shown->read_samples, shown->samples_user,
                   read_through, write_and_note,      &recording};
    edit_predict(&noting, edit, person);
    for (EACH_SLOT(slot, &recording.footprint->changes)) {
        change *change = slot->value;
        if (change && change->is_being_written) {
            change->is_being_written = false;
            item_copy(key_kind(slot->key), change->after, land_item(shown, slot->key));
        }
    }
    while (kept_items(memory) > MAX_KEPT_ITEMS) {
        drop_oldest(memory);
    }
}

// ---- Undoing and redoing

void stroke_memory_add_step(stroke_memory *memory, uint64_t number, edit_kind kind) {
    bool undoes = kind == EDIT_UNDO;
    if ((undoes ? memory->undoable : memory->redoable) == 0) { // the server may know of more strokes
        stroke_memory_forget(memory);
        return;
    }
    key_slot *step = key_table_add(memory->job, &memory->steps, number);
    if (step) {
        footprint *footprint = step->value = memory->strokes[memory->undoable - undoes];
        footprint->holders++;
    }
    memory->undoable += undoes ? -1 : 1;
    memory->redoable += undoes ? 1 : -1;
    memory->is_open = false;
}

void stroke_memory_show_step(const stroke_memory *memory, uint64_t number, edit_kind kind,
                             const land *shown) {
    const footprint *footprint = key_table_get(&memory->steps, number);
    if (!footprint) {
        return;
    }
    for (EACH_SLOT(slot, &footprint->changes)) {
        const change *change = slot->value;
        void *item = change ? shown->write(shown->user, slot->key) : NULL;
        if (item) {
            replace_matching(key_kind(slot->key), item, kind == EDIT_UNDO ? change->after : change->before,
                             kind == EDIT_UNDO ? change->before : change->after);
        }
    }
}

void stroke_memory_drop_step(stroke_memory *memory, uint64_t number) {
    release(key_table_remove(&memory->steps, number));
}
