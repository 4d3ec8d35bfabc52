#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/line_reader.h"
#include "cli/options.h"
#include "cli/remote.h"
#include "cli/script.h"
#include "server/asks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EDITS_IN_FLIGHT = 8192, EDITS_A_SERVICE = 512, IDLE_SERVICE_MS = 1000, USUAL_HARDNESS = FULL / 4 };

#define NAME_OF(name, ...) #name,
#define HELP_FOR(name, operands, ...) "  " #name " " operands "\n"
#define CHANGES_STORE(name, operands, role, changes) changes,

static const char *const edit_names[] = {SCRIPT_EDITS(NAME_OF) NULL};
static const char *const ask_names[] = {ASKS(NAME_OF) NULL};
static const char *const all_names[] = {SCRIPT_EDITS(NAME_OF) ASKS(NAME_OF) "brush", "begin", "end", NULL};

static const char about[] =
    "Runs a script, from FILE or stdin, on a served world. Lengths are metres; a Y may be 'ground'.\n"
    "It prints 'ok' and the line's number once an edit is durable, and stops at the first "
    "mistake.\n\n" SCRIPT_EDITS(HELP_FOR) "  brush STRENGTH HARDNESS\n  begin, end (around edits that are "
                                          "undone together)\n\n" ASKS(HELP_FOR);

typedef struct editor {
    job job;
    replica *replica;
    remote *remote;
    line_reader lines;
    script script;
    bool is_in_stroke;

    uint64_t reported;                    // the number of the last edit whose ok is out
    uint64_t edit_lines[EDITS_IN_FLIGHT]; // by edit number
    refused_edit refused;

    bool awaits_answer, keeps_answer;
    sentence answer; // its last line, if it is kept rather than printed
} editor;

static void note_refusal(void *user, refused_edit refused) {
    editor *editor = user;
    editor->refused = refused;
    words_fail(&editor->script.words, "%s", refusal_text(refused.why));
}

static void note_answer(void *user, const answer_line *line) {
    editor *editor = user;
    editor->awaits_answer = line->part == ANSWER_LINE;
    if (line->part == ANSWER_FAILED) {
        words_fail(&editor->script.words, "%s", line->sentence.text);
    } else if (line->part == ANSWER_LINE && editor->keeps_answer) {
        editor->answer = line->sentence;
    } else if (line->part == ANSWER_LINE) {
        puts(line->sentence.text);
    }
}

static bool service(editor *editor, bool waits) {
    bool goes_on = remote_service(editor->remote, waits);
    while (editor->reported < replica_status_of(editor->replica)->progress.saved) {
        if (++editor->reported != editor->refused.number) {
            printf("ok %" PRIu64 "\n", editor->edit_lines[editor->reported % EDITS_IN_FLIGHT]);
        }
    }
    return (fflush(stdout) == 0 || file_fail(&editor->job, KNOLL_ERROR_OUTPUT, "standard output")) && goes_on;
}

static bool wait_until_pending(editor *editor, uint64_t at_most) {
    while (replica_status_of(editor->replica)->made - editor->reported > at_most && service(editor, true)) {
    }
    return job_ok(&editor->job);
}

static bool ask_and_wait(editor *editor, const char *text) {
    if (!wait_until_pending(editor, 0)) {
        return false;
    }
    editor->awaits_answer = replica_ask(editor->replica, text) ||
                            words_fail(&editor->script.words, "the line is too long, or is not UTF-8 text");
    while (editor->awaits_answer && service(editor, true)) {
    }
    return job_ok(&editor->job) && !editor->script.words.mistake[0];
}

static int32_t ground_at(void *user, int32_t x_mm, int32_t z_mm) {
    editor *editor = user;
    editor->keeps_answer = true;
    bool is_known = ask_and_wait(editor, path_format("height %.3f %.3f", x_mm / 1000.0, z_mm / 1000.0).text);
    editor->keeps_answer = false;
    return is_known ? millimetres_of(strtod(editor->answer.text, NULL)) : 0;
}

static void explain_refusal(editor *editor, refusal why) {
    const land_grid *grid = &replica_welcome(editor->replica)->grid;
    words *words = &editor->script.words;
    double cell_m = grid->cell_mm / 1000.0;
    if (why == REFUSED_OUTSIDE) {
        words_fail(words, "%s, where X runs from 0 to %.10g and Z from 0 to %.10g", refusal_text(why),
                   grid->extent_x_mm / 1000.0, grid->extent_z_mm / 1000.0);
    } else if (why == REFUSED_TOO_LARGE) {
        words_fail(words,
                   "%s; a brush's radius may be %g m, a cave's %g m and its length %g m, and a road %g m "
                   "long and %g m across",
                   refusal_text(why), MAX_BRUSH_RADIUS_CELLS * cell_m, MAX_CAVE_RADIUS_CELLS * cell_m,
                   MAX_CAVE_LENGTH_CELLS * cell_m, MAX_ROAD_LENGTH_CELLS * cell_m,
                   2 * MAX_ROAD_REACH_CELLS * cell_m);
    } else {
        words_fail(words, "%s", refusal_text(why));
    }
}

static void run_edit(editor *editor, int index) {
    edit edit;
    if (!script_read_edit(&editor->script, index, &edit) ||
        !wait_until_pending(editor, EDITS_IN_FLIGHT - 1)) {
        return;
    }
    if (!editor->is_in_stroke) {
        replica_begin_stroke(editor->replica);
    }
    refusal why = replica_edit(editor->replica, &edit);
    if (why) {
        explain_refusal(editor, why);
        return;
    }
    uint64_t number = replica_status_of(editor->replica)->made;
    editor->edit_lines[number % EDITS_IN_FLIGHT] = editor->lines.line_number;
    // Brushes cannot be refused once the replica has taken them. After anything else no line may run ahead.
    if (edit_object(&edit) || edit.kind == EDIT_UNDO || edit.kind == EDIT_REDO) {
        wait_until_pending(editor, 0);
    } else if (number % EDITS_A_SERVICE == 0) {
        service(editor, false);
    }
}

static void run_ask(editor *editor, int index) {
    static const bool changes_store[] = {ASKS(CHANGES_STORE)};
    const words *words = &editor->script.words;
    path text = {0}; // without its comment and tabs
    for (int i = 0; i < words->count; i++) {
        const char *quote = strchr(words->list[i], '"') ? "" : "\"";
        text = path_format("%s%s%s%s ", text.text, quote, words->list[i], quote);
    }
    if (ask_and_wait(editor, text.text) && changes_store[index]) {
        printf("ok %" PRIu64 "\n", editor->lines.line_number);
        fflush(stdout);
    }
}

static void run_line(editor *editor, const char *line) {
    script *script = &editor->script;
    words *words = &script->words;
    words_split(words, line);
    if (!words_remain(words)) {
        return;
    }
    const char *name = words_text(words, "the command");
    int index = text_find(name, edit_names);
    if (index >= 0) {
        run_edit(editor, index);
    } else if ((index = text_find(name, ask_names)) >= 0) {
        run_ask(editor, index);
    } else if (strcmp(name, "brush") == 0) {
        script->strength = words_thousandths(words, "STRENGTH", 0, 1);
        script->hardness = words_thousandths(words, "HARDNESS", 0, 1);
        words_end(words);
    } else if (strcmp(name, "begin") == 0 || strcmp(name, "end") == 0) {
        editor->is_in_stroke = words_end(words) && strcmp(name, "begin") == 0;
        replica_begin_stroke(editor->replica);
    } else {
        words_fail(words, "no command '%s'; did you mean '%s'?", name, text_nearest(name, all_names));
    }
}

static void run_script(editor *editor) {
    const char *mistake = editor->script.words.mistake;
    // The reader has a job of its own, so that what came before a bad byte is still saved and reported.
    job reading;
    job_begin(&reading, NULL);
    editor->lines.job = &reading;
    while (!mistake[0] && job_ok(&editor->job) && !line_reader_is_done(&editor->lines)) {
        bool is_waiting = replica_status_of(editor->replica)->made > editor->reported;
        const char *line = line_reader_next(&editor->lines, is_waiting ? 0 : IDLE_SERVICE_MS);
        if (line) {
            run_line(editor, line);
        } else if (is_waiting || !line_reader_is_done(&editor->lines)) {
            service(editor, is_waiting);
        }
    }
    line_reader_close(&editor->lines);
    wait_until_pending(editor, 0);
    if (mistake[0]) {
        job_fail(&editor->job, KNOLL_ERROR_INPUT, "%s:%" PRIu64 ": %s", editor->lines.name,
                 editor->lines.line_number, mistake);
    } else if (!job_ok(&reading)) {
        job_fail(&editor->job, reading.error.kind, "%s", reading.error.message);
    }
}

// ---- Setting up

typedef struct identity {
    char mark[8];
    secret secret;
    uint64_t nonce;
} identity;

static const identity blank_identity = {.mark = "KNOLLID1"};

// Without a file, or with one that is not there yet, the server is asked for a secret.
static bool read_identity(job *job, const char *file, identity *identity) {
    *identity = blank_identity;
    randombytes_buf(&identity->nonce, sizeof identity->nonce);
    bytes contents;
    if (!file || !path_exists(file) || !file_read(job, file, 1 << 20, &contents)) {
        return job_ok(job);
    }
    if (contents.size == sizeof *identity &&
        memcmp(contents.data, identity->mark, sizeof identity->mark) == 0) {
        memcpy(identity, contents.data, sizeof *identity);
    } else {
        job_fail(job, KNOLL_ERROR_INPUT, "%s: is not an identity; name a file that does not exist yet", file);
    }
    memory_free(contents.data);
    return job_ok(job);
}

static bool keep_identity(job *job, const char *file, const identity *identity) {
    int created = file ? open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (created < 0) {
        return !file || errno == EEXIST || file_fail(job, KNOLL_ERROR_OUTPUT, file);
    }
    close(created);
    return file_write(job, file, identity, sizeof *identity);
}

typedef struct edit_options {
    const char *url, *script, *name, *identity, *authority;
} edit_options;

static bool open_script(editor *editor, const char *file) {
    bool is_stdin = !file || strcmp(file, "-") == 0;
    editor->lines.name = is_stdin ? "stdin" : file;
    editor->lines.file = is_stdin ? STDIN_FILENO : open(file, O_RDONLY | O_CLOEXEC);
    return editor->lines.file >= 0 || file_fail(&editor->job, KNOLL_ERROR_INPUT, file);
}

static bool join(editor *editor, const edit_options *options) {
    job *job = &editor->job;
    identity identity;
    if (sodium_init() < 0) {
        return job_fail(job, KNOLL_ERROR_LIBRARY, "libsodium did not start");
    }
    if (!read_identity(job, options->identity, &identity)) {
        return false;
    }
    editor->replica = replica_create(job, &(replica_desc){.secret = identity.secret,
                                                          .nonce = identity.nonce,
                                                          .refused = note_refusal,
                                                          .answered = note_answer,
                                                          .user = editor});
    if (editor->replica && !replica_set_name(editor->replica, options->name)) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "--name must be text of at most %d bytes", NAME_BYTES - 1);
    }
    if (!editor->replica ||
        !(editor->remote = remote_open(job, editor->replica, options->url, options->authority))) {
        return false;
    }
    const welcome *welcome = replica_welcome(editor->replica);
    editor->reported = welcome->progress.saved;
    editor->script = (script){.layers = &welcome->layers,
                              .strength = FULL,
                              .hardness = USUAL_HARDNESS,
                              .ground_at = ground_at,
                              .user = editor};
    identity.secret = welcome->secret;
    return keep_identity(job, options->identity, &identity);
}

int command_edit(int argc, char **argv) {
    edit_options options = {.name = "script"};
    cli_parser parser = {.usage = "edit URL [FILE]", .about = about, .min_operands = 1, .max_operands = 2};
    cli_add(&parser, (cli_option){"name", 0, "NAME", "what admins see you as", option_text, &options.name});
    cli_add(&parser, (cli_option){"identity", 0, "FILE", "keeps your locks and undo history between runs",
                                  option_text, &options.identity});
    cli_add(&parser, (cli_option){"authority", 0, "FILE", "a certificate to trust, as PEM", option_text,
                                  &options.authority});
    cli_parse(&parser, argc, argv);
    options.url = parser.operands[0];
    options.script = parser.operands[1];

    static editor editor;
    job_begin(&editor.job, NULL);
    if (open_script(&editor, options.script) && join(&editor, &options)) {
        run_script(&editor);
    }
    remote_close(editor.remote);
    replica_destroy(editor.replica);
    knoll_error error;
    return job_end(&editor.job, &error) ? EXIT_SUCCESS : console_report(&error);
}
