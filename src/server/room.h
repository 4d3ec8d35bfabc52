// The server's side of the protocol, without sockets or clocks. Its owner hands it frames as they come,
// calls room_step when room_next_step_ms says, and carries away what each session has to send.
//
// Nothing leaves a room until the edits before it are durable. If the store fails, the room forgets all
// that is not, closes every session and opens its ledger again; the clients then send again.
#pragma once

#include "store/orders.h"

#define LINK_PATH "join/" // between the world's URL and a token

typedef struct room room;
typedef struct session session;

typedef struct room_desc {
    ledger *(*open_ledger)(void *user); // on the room's job

    // The session has a frame to send, or can take input again, or is over. It must not leave from here.
    void (*wake)(void *session_user);

    void (*rested)(void *user); // optional: the room has gone idle
    const char *url;            // what links begin with; NULL where none are needed
    void *user;
} room_desc;

typedef struct room_counts {
    uint64_t edits, refusals, commits, store_failures, sent_bytes, slow_readers;
    uint64_t sessions, cached_chunks; // as of now
    cluster_status cluster;           // zeros unless it is in one
} room_counts;

// Any failure of `job` from then on is the room's to recover from. Times are milliseconds since 1970.
room *room_open(job *job, const room_desc *desc, int64_t now_ms);

// Settles the ledger. Every session must have left.
void room_close(room *room);

// Applies what has arrived, commits, and releases what waited for that.
void room_step(room *room, int64_t now_ms);

// How long until the next step is due: 0 for now, or -1 if only a session can make it so.
int64_t room_next_step_ms(const room *room, int64_t now_ms);

// Closes every session and opens the ledger again, as after a new bake.
void room_reopen(room *room, int64_t now_ms);

// Gives an order outside a session, and fills in what became of it. Like the next, it needs the ledger to be
// open.
bool room_carry_out(room *room, order *order);

// Takes in what other nodes have done so far.
bool room_catch_up(room *room);

// Makes durable what has been carried out.
bool room_commit(room *room);

ledger *room_ledger(const room *room);      // NULL while it cannot be opened
const char *room_trouble(const room *room); // empty while edits are being saved
room_counts room_counts_of(const room *room);

// `link` gives the role; its number is 0 where links are not needed. NULL if memory has run out.
session *room_join(room *room, const access_link *link, void *session_user);
void session_leave(session *session);

// Takes all or part of a frame, which the next step reads.
void session_receive(session *session, const void *data, size_t size, bool ends_frame, int64_t now_ms);

// True while the session is over its rate and should be given no more.
bool session_is_full(const session *session);

// The frame to send, or nothing. It stays until session_frame_sent.
bytes session_frame(const session *session);
void session_frame_sent(session *session);

// Close the connection once its frame, if any, is sent.
bool session_is_over(const session *session);
