#include "cli/console.h"

#include "base/machine.h"
#include "cli/commands.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_CELLS = 30 };
#define REDRAW_SECONDS 0.05

static atomic_bool interrupted;

static void note_interrupt(int) {
    interrupted = true;
}

static void handle_interrupts(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void clear_bar(console *console) {
    if (console->bar_showing) {
        fputs("\r\033[K", stderr);
        console->bar_showing = false;
    }
}

static bool show_progress(void *user, const char *stage, double fraction) {
    console *console = user;
    double now_s = machine_seconds();
    if (console->is_terminal && now_s - console->last_draw_s >= REDRAW_SECONDS) {
        char bar[BAR_CELLS + 1] = {0};
        memset(bar, '.', BAR_CELLS);
        memset(bar, '#', (size_t)(fraction * BAR_CELLS));
        fprintf(stderr, "\r%-14s [%s] %3.0f%%\033[K", stage, bar, fraction * 100.0);
        console->bar_showing = true;
        console->last_draw_s = now_s;
    }
    return !interrupted;
}

static void record_stage(void *user, const char *stage, double seconds) {
    console *console = user;
    int row = 0;
    while (row < console->stage_count && strcmp(console->stages[row].name, stage) != 0) {
        row++;
    }
    if (row == MAX_STAGES) {
        return;
    }
    if (row == console->stage_count) {
        snprintf(console->stages[row].name, sizeof console->stages[row].name, "%s", stage);
        console->stage_count++;
    }
    console->stages[row].seconds += seconds;
}

static void show_note(void *user, knoll_note_kind kind, const char *text) {
    clear_bar(user);
    if (kind == KNOLL_NOTE_WARNING) {
        fprintf(stderr, "knoll: warning: %s\n", text);
    } else {
        puts(text);
    }
}

void console_attach(console *console, knoll_run_desc *run) {
    *console = (struct console){.is_terminal = isatty(STDERR_FILENO), .start_s = machine_seconds()};
    run->progress = show_progress;
    run->stage_done = record_stage;
    run->note = show_note;
    run->user = console;
    handle_interrupts(note_interrupt);
}

int console_report(const knoll_error *error) {
    fflush(stdout);
    fprintf(stderr, "knoll: %s\n", error->message);
    return error->kind == KNOLL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

int console_finish(console *console, bool succeeded, const knoll_error *error) {
    clear_bar(console);
    handle_interrupts(SIG_DFL);
    return succeeded ? EXIT_SUCCESS : console_report(error);
}

void console_print_times(const console *console) {
    printf("\n%-16s %8s\n", "stage", "seconds");
    for (int row = 0; row < console->stage_count; row++) {
        printf("%-16s %8.3f\n", console->stages[row].name, console->stages[row].seconds);
    }
    printf("%-16s %8.3f\n", "total", machine_seconds() - console->start_s);
}
