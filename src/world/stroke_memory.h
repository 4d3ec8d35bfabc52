// What a peer's own strokes changed, so that it can show an undo or redo before the server has answered.
//
// A node or object goes back only while it is just as the stroke left it. Whatever someone else has changed
// since stays, until the server's exact result replaces the whole prediction.
#pragma once

#include "world/edit.h"
#include "world/key_table.h"

typedef struct footprint footprint;

// The top of the server's stack of this peer's strokes, as it will be once the pending edits are in.
typedef struct stroke_memory {
    job *job;
    footprint *strokes[UNDO_DEPTH];
    int undoable, redoable;
    bool is_open;    // the last stroke takes further edits
    key_table steps; // the number of a pending undo or redo, to its footprint
} stroke_memory;

void stroke_memory_free(stroke_memory *memory);

// For when the server's stack may differ, as after a refusal. Pending steps are still shown.
void stroke_memory_forget(stroke_memory *memory);

void stroke_memory_end_stroke(stroke_memory *memory);

// Applies a new edit to `shown`, as part of the last stroke unless that has ended, and notes what it changes.
void stroke_memory_apply(stroke_memory *memory, const land *shown, edit *edit, uint64_t person);

// Notes a new undo or redo. It can then be shown, as often as needed, until it is saved.
void stroke_memory_add_step(stroke_memory *memory, uint64_t number, edit_kind kind);
void stroke_memory_show_step(const stroke_memory *memory, uint64_t number, edit_kind kind, const land *shown);
void stroke_memory_drop_step(stroke_memory *memory, uint64_t number);
