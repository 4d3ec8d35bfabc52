// Asks are the commands that are not edits: queries, and an admin's work. They travel as text.
#pragma once

#include "server/room.h"
#include "server/words.h"

// clang-format off
// Name, operands, the least role, and whether it changes the store.
#define ASKS(X) \
    X(height, "X Z", ACCESS_VIEW, false) \
    X(layers, "[X Z]", ACCESS_VIEW, false) \
    X(density, "X Z", ACCESS_VIEW, false) \
    X(rock, "X Y Z", ACCESS_VIEW, false) \
    X(props, "", ACCESS_VIEW, false) \
    X(roads, "", ACCESS_VIEW, false) \
    X(settings, "", ACCESS_VIEW, false) \
    X(whoami, "", ACCESS_VIEW, false) \
    X(checkpoints, "", ACCESS_EDIT, false) \
    X(checkpoint, "NAME", ACCESS_EDIT, true) \
    X(restore, "CHECKPOINT [WEST NORTH EAST SOUTH]", ACCESS_ADMIN, true) \
    X(people, "", ACCESS_ADMIN, false) \
    X(revert, "PERSON SINCE", ACCESS_ADMIN, true) \
    X(links, "", ACCESS_ADMIN, false) \
    X(invite, "LABEL view|edit|admin", ACCESS_ADMIN, true) \
    X(revoke, "LINK", ACCESS_ADMIN, true)
// clang-format on

#define FARTHEST_M (MAX_COORDINATE_MM / 1000.0)
#define HIGHEST_M (MAX_HEIGHT_MM / 1000.0)

// NULL-terminated: by access_role, and by setting from SETTING_WIND_MILLIDEG.
extern const char *const access_role_names[];
extern const char *const setting_names[];

// An ask fails by failing its words.
typedef struct ask {
    session *session;
    ledger *ledger;
    words *words;
} ask;

void ask_run(session *session, const char *text);

// One line of the answer.
void ask_reply(const ask *ask, const char *format, ...) PRINTF_LIKE(2);

// They are in queries.c and admin.c.
#define DECLARE_ASK(name, operands, role, changes) void ask_##name(const ask *ask);
ASKS(DECLARE_ASK)
