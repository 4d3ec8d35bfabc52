// Asks that take back mistakes, and that let people in and out.
#include "base/text.h"
#include "server/asks.h"
#include "server/room_parts.h"
#include "store/checkpoints.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

typedef struct time_text {
    char text[32];
} time_text;

static time_text format_time(int64_t time_ms) {
    time_text result = {0};
    struct tm parts;
    if (gmtime_r(&(time_t){time_ms / 1000}, &parts)) {
        strftime(result.text, sizeof result.text, TIME_FORMAT, &parts);
    }
    return result;
}

// A UTC time, or a span before now.
static int64_t take_since(const ask *ask) {
    static const char *const units[] = {"s", "m", "h", "d", NULL};
    static const double unit_seconds[] = {1, 60, 60 * 60, 24 * 60 * 60};
    int64_t now_ms = MAX(ask->ledger->time_ms, ask->session->room->now_ms);
    const char *word = words_text(ask->words, "SINCE");
    struct tm parts = {0};
    const char *after_time = strptime(word, TIME_FORMAT, &parts);
    if (after_time && !*after_time) {
        return (int64_t)timegm(&parts) * 1000;
    }
    char *unit_name = NULL;
    double count = strtod(word, &unit_name);
    int unit = text_find(unit_name, units);
    if (unit < 0 || !(count > 0)) {
        return words_fail(ask->words, "SINCE must be a span such as 90s, 20m, 2h or 1d, or a time such as %s",
                          format_time(now_ms).text);
    }
    return (int64_t)MAX((double)now_ms - count * unit_seconds[unit] * 1000, 0);
}

static bool is_number(const char *word) {
    return word[strspn(word, "0123456789")] == '\0';
}

void ask_checkpoints(const ask *ask) {
    checkpoint each;
    if (!words_end(ask->words) || !checkpoint_find(ask->ledger, LATEST_VERSION, &each)) {
        return;
    }
    for (uint64_t number = 1, last = each.number;
         number <= last && checkpoint_find(ask->ledger, number, &each); number++) {
        ask_reply(ask, "%" PRIu64 " %s %s", number, format_time(each.time_ms).text,
                  each.name[0] ? each.name : "(automatic)");
    }
}

void ask_checkpoint(const ask *ask) {
    order order = {ORDER_CHECKPOINT};
    words_name(ask->words, "NAME", order.checkpoint_name, sizeof order.checkpoint_name);
    if (is_number(order.checkpoint_name)) {
        words_fail(ask->words, "NAME must not be a number, since checkpoints have those");
    }
    if (words_end(ask->words)) {
        room_carry_out(ask->session->room, &order);
    }
}

// By its number, or the latest of that name.
static bool take_checkpoint(const ask *ask, checkpoint *found) {
    const char *word = words_text(ask->words, "CHECKPOINT");
    if (is_number(word)) {
        uint64_t number = strtoull(word, NULL, 10);
        if (checkpoint_find(ask->ledger, number, found) && found->number == number) {
            return true;
        }
    }
    for (uint64_t number = LATEST_VERSION; word[0] && checkpoint_find(ask->ledger, number, found);
         number = found->number - 1) {
        if (strcmp(found->name, word) == 0) {
            return true;
        }
    }
    return words_fail(ask->words, "there is no checkpoint '%s'; 'checkpoints' lists them", word);
}

void ask_restore(const ask *ask) {
    static const char *const sides[] = {"WEST", "NORTH", "EAST", "SOUTH"};
    const land_grid *grid = &ask->ledger->land.grid;
    checkpoint checkpoint;
    bool is_found = take_checkpoint(ask, &checkpoint);
    rect nodes = grid->nodes;
    if (words_remain(ask->words)) {
        int32_t at_mm[COUNT_OF(sides)];
        for (int i = 0; i < COUNT_OF(sides); i++) {
            at_mm[i] = words_thousandths(ask->words, sides[i], -FARTHEST_M, FARTHEST_M);
        }
        nodes = land_nodes_over(grid, at_mm[0], at_mm[1], at_mm[2], at_mm[3]);
    }
    if (area_is_empty(nodes)) {
        words_fail(ask->words, "that area holds none of the world");
    }
    if (is_found && words_end(ask->words)) {
        room_carry_out(ask->session->room, &(order){ORDER_RESTORE, .restore = {checkpoint.sequence, nodes}});
    }
}

static void describe_person(void *ask, const person *person) {
    ask_reply(ask, "%016" PRIx64 " %s %" PRIu64 " %s", person->id, format_time(person->time_ms).text,
              person->link, person->name);
}

void ask_people(const ask *ask) {
    if (words_end(ask->words)) {
        people_each(ask->ledger, describe_person, (void *)ask);
    }
}

void ask_revert(const ask *ask) {
    uint64_t person = words_id(ask->words, "PERSON, the id that 'people' gives,", 16);
    int64_t since_ms = take_since(ask);
    order order = {ORDER_REVERT, .revert = {person, since_ms}};
    if (words_end(ask->words) && room_carry_out(ask->session->room, &order) && order.changed_nothing) {
        words_fail(ask->words, "%016" PRIx64 " has changed nothing since %s", person,
                   format_time(since_ms).text);
    }
}

static bool uses_links(const ask *ask) {
    return ask->session->room->desc.url ||
           words_fail(ask->words,
                      "this server is for this machine alone and has no links; see --listen and --proxy");
}

static void describe_link(const ask *ask, const access_link *link) {
    const char *url = ask->session->room->desc.url;
    ask_reply(ask, "%" PRIu64 " %s %s%s%s %s", link->number, access_role_names[link->role],
              link->is_revoked ? "" : url, link->is_revoked ? "" : LINK_PATH,
              link->is_revoked ? "revoked" : link_token_of(ask->ledger, link->number).text, link->label);
}

void ask_links(const ask *ask) {
    access_link link;
    for (uint64_t number = 1;
         words_end(ask->words) && uses_links(ask) && link_find(ask->ledger, number, &link); number++) {
        describe_link(ask, &link);
    }
}

void ask_invite(const ask *ask) {
    order order = {ORDER_LINK, .link = {0}};
    words_name(ask->words, "LABEL", order.link.label, sizeof order.link.label);
    int role = text_find(words_text(ask->words, "the role"), access_role_names);
    if (role < 0) {
        words_fail(ask->words, "the role must be %s", text_list(access_role_names).text);
    }
    order.link.role = (access_role)role;
    if (words_end(ask->words) && uses_links(ask) && room_carry_out(ask->session->room, &order)) {
        describe_link(ask, &order.link);
    }
}

void ask_revoke(const ask *ask) {
    access_link link;
    uint64_t number = words_id(ask->words, "LINK", 10);
    if (!words_end(ask->words) || !uses_links(ask)) {
        return;
    }
    if (!link_find(ask->ledger, number, &link)) {
        words_fail(ask->words, "there is no link %" PRIu64 "; 'links' lists them", number);
        return;
    }
    link.is_revoked = true;
    room_carry_out(ask->session->room, &(order){ORDER_LINK, .link = link});
}
