// What a running command shows: the progress bar, notes, the table of times and the last word.
#pragma once

#include "knoll/common.h"

enum { MAX_STAGES = 32 };

typedef struct console {
    bool is_terminal; // the bar is drawn only there
    bool bar_showing;
    double start_s, last_draw_s;
    struct {
        char name[32];
        double seconds;
    } stages[MAX_STAGES];
    int stage_count;
} console;

// Points the run's callbacks here. From now until console_finish, Ctrl-C cancels the run.
// Information goes to stdout; warnings and the bar go to stderr.
void console_attach(console *console, knoll_run_desc *run);

// Prints the error unless `succeeded`, and returns the exit status.
int console_finish(console *console, bool succeeded, const knoll_error *error);

void console_print_times(const console *console);

// For commands that have no run: prints the error and returns the exit status.
int console_report(const knoll_error *error);
