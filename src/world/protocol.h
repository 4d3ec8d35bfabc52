// The messages between a replica and the server. See docs/protocol.md.
// A frame is any number of messages, each a tag and then the fields that its comment names.
#pragma once

#include "base/hash.h"
#include "world/edit.h"

enum {
    PROTOCOL_VERSION = 1,
    MAX_CLIENT_FRAME_BYTES = 64 << 10,
    SECRET_BYTES = 32,
    SENTENCE_BYTES = 512,
    WATCH_AREAS = 2,
    MAX_WATCH_SIDE = 33, // columns
};

// The WebSocket's path, relative to the page, and the subprotocol that a client must ask for.
#define SOCKET_PATH "socket"
#define SOCKET_PROTOCOL "knoll"

typedef enum client_tag {
    CLIENT_HELLO,    // hello
    CLIENT_EDIT,     // numbered_edit
    CLIENT_WATCH,    // watch
    CLIENT_FETCH,    // an area of columns, whose heights are wanted again
    CLIENT_PRESENCE, // presence
    CLIENT_NAME,     // text of NAME_BYTES
    CLIENT_ASK,      // sentence: a query or an admin's command
    CLIENT_TAGS,
} client_tag;

typedef enum server_tag {
    SERVER_BYE,      // sentence: why there is no use in connecting again
    SERVER_WELCOME,  // welcome
    SERVER_WATCHING, // watch: what later messages cover
    SERVER_SYNCED,   // nothing: every item under the watch has been sent
    SERVER_ITEM,     // a key, and the whole item
    SERVER_EDIT,     // a surveyed edit of the ground
    SERVER_REFUSED,  // refused_edit
    SERVER_SAVED,    // peer_progress
    SERVER_VISITOR,  // visitor
    SERVER_LEFT,     // a visitor's id
    SERVER_ANSWER,   // answer_line
    SERVER_TROUBLE,  // sentence: why edits cannot be saved for now
    SERVER_TAGS,
} server_tag;

// Whoever shows it is the same person. All zeros asks the server for one.
typedef struct secret {
    uint8_t bytes[SECRET_BYTES];
} secret;

typedef struct sentence {
    char text[SENTENCE_BYTES];
} sentence;

typedef struct hello {
    int32_t version; // if it is not ours, nothing after it is read
    secret secret;
    uint64_t nonce; // tells this person's peers apart
    char name[NAME_BYTES];
} hello;

typedef struct numbered_edit {
    uint64_t number; // counts this peer's edits from 1
    uint64_t stroke; // edits in a row that share it are undone together
    edit edit;
} numbered_edit;

typedef struct watch {
    rect columns[WATCH_AREAS];
    bool wants_far; // coarse chunks of the whole world, and visitors
} watch;

typedef struct presence {
    point_mm eye;
    int32_t yaw_millideg, pitch_millideg;
    point_mm brush;
    int32_t brush_radius_mm; // 0 for none
    int32_t tool;            // from 0 to 255, with whatever meaning clients give it
} presence;

typedef struct visitor {
    uint64_t id; // a peer
    uint64_t person;
    char name[NAME_BYTES];
    presence presence;
} visitor;

typedef struct refused_edit {
    uint64_t number;
    refusal why;
} refused_edit;

typedef struct peer_progress {
    uint64_t saved; // every edit up to this number is durable, or was refused
    int32_t undoable, redoable;
} peer_progress;

typedef struct welcome {
    secret secret;
    uint64_t peer;
    author author;
    peer_progress progress;
    refused_edit last_refused;
    digest base_hash;
    land_grid grid;
    layer_names layers;
} welcome;

typedef enum answer_part { ANSWER_LINE, ANSWER_DONE, ANSWER_FAILED, ANSWER_PARTS } answer_part;

// An answer is any number of lines, and then its end. A failure's end holds the reason.
typedef struct answer_line {
    answer_part part;
    sentence sentence;
} answer_line;

void wire_put_tag(wire *writer, int tag);
void wire_area(wire *wire, rect *area);
void wire_land_grid(wire *wire, land_grid *grid);
void wire_sentence(wire *wire, sentence *sentence);
void wire_hello(wire *wire, hello *hello);
void wire_numbered_edit(wire *wire, numbered_edit *numbered);
void wire_surveyed_edit(wire *wire, edit *edit);
void wire_watch(wire *wire, watch *watch);
void wire_presence(wire *wire, presence *presence);
void wire_visitor(wire *wire, visitor *visitor);
void wire_refused(wire *wire, refused_edit *refused);
void wire_progress(wire *wire, peer_progress *progress);
void wire_welcome(wire *wire, welcome *welcome);
void wire_answer(wire *wire, answer_line *answer);

static inline bool watch_meets(const watch *watch, rect columns) {
    return areas_meet(watch->columns[0], columns) || areas_meet(watch->columns[1], columns);
}

// Whether a peer with this watch keeps the item. A prop is kept where it stands; `item` is read for that
// alone.
bool watch_keeps(const watch *watch, const land_grid *grid, item_key key, const void *item);
