#include "server/asks.h"

#include "base/text.h"
#include "server/room_parts.h"

#include <stdarg.h>
#include <stdio.h>

enum { WORK_A_LINE = 4 };

const char *const access_role_names[] = {"view", "edit", "admin", NULL};
const char *const setting_names[] = {"wind-direction", "wind-strength", "wind-gusts", "gust-speed", NULL};

#define ASK_NAME(name, operands, role, changes) #name,
#define ASK_RULE(name, operands, role, changes) {ask_##name, role, changes},

static const char *const names[] = {ASKS(ASK_NAME) NULL};
static const struct {
    void (*run)(const ask *ask);
    access_role least_role;
    bool changes_store;
} rules[] = {ASKS(ASK_RULE)};

static void send_line(session *session, answer_line *line) {
    wire_put_tag(&session->outbox, SERVER_ANSWER);
    wire_answer(&session->outbox, line);
    session->room->ledger->work += WORK_A_LINE;
}

void ask_reply(const ask *ask, const char *format, ...) {
    answer_line line = {.part = ANSWER_LINE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.sentence.text, sizeof line.sentence.text, format, arguments);
    va_end(arguments);
    send_line(ask->session, &line);
}

static void dispatch(const ask *ask) {
    room *room = ask->session->room;
    const char *name = words_text(ask->words, "the command");
    int which = text_find(name, names);
    if (which < 0) {
        words_fail(ask->words, "no command '%s'; did you mean '%s'?", name, text_nearest(name, names));
    } else if (ask->session->link.role < rules[which].least_role) {
        words_fail(ask->words, "%s needs an %s link", name, access_role_names[rules[which].least_role]);
    } else if (rules[which].changes_store && room->trouble.text[0]) {
        words_fail(ask->words, "the server cannot save anything for now");
    } else if (room_catch_up(room) && !ask->session->is_over) {
        ledger_tidy(ask->ledger);
        rules[which].run(ask);
    }
}

void ask_run(session *session, const char *text) {
    words words;
    words_split(&words, text);
    dispatch(&(ask){session, session->room->ledger, &words});
    answer_line end = {.part = words.mistake[0] ? ANSWER_FAILED : ANSWER_DONE};
    snprintf(end.sentence.text, sizeof end.sentence.text, "%s", words.mistake);
    if (!session->is_over) {
        send_line(session, &end);
    }
}
