// Carries the studio's messages over a WebSocket.
#include "base/memory.h"
#include "server/gate.h"
#include "server/studio.h"

#include <string.h>

enum { MAX_WAITING = 16, MAX_REQUEST_BYTES = 128 << 10 };

typedef struct outgoing {
    uint8_t *frame; // the message starts at LWS_PRE
    size_t size;
    enum lws_write_protocol kind;
} outgoing;

struct studio_guest {
    struct lws *connection; // NULL until it has joined
    access_link link;
    bytes request; // so far
    outgoing waiting[MAX_WAITING];
    int waiting_count;
};

// A link may be revoked while its socket is open.
bool guest_is_admin(const studio_guest *guest) {
    access_link link = guest->link;
    ledger *ledger = link.number ? room_ledger(server_of(guest->connection)->hosting.room) : NULL;
    return link.role == ACCESS_ADMIN &&
           (!link.number || (ledger && link_find(ledger, link.number, &link) && !link.is_revoked));
}

// Off the server's job, whose failures are the room's to recover from.
static uint8_t *allocate(size_t size) {
    job own;
    job_begin(&own, &(knoll_run_desc){.threads = 1, .memory_bytes = UINT32_MAX});
    return memory_detach(ALLOC(&own, uint8_t, size));
}

void guest_send(studio_guest *guest, bytes message, enum lws_write_protocol kind) {
    uint8_t *frame =
        message.data && guest->waiting_count < MAX_WAITING ? allocate(LWS_PRE + message.size) : NULL;
    if (!frame) {
        lws_set_timeout(guest->connection, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
        return;
    }
    memcpy(frame + LWS_PRE, message.data, message.size);
    guest->waiting[guest->waiting_count++] = (outgoing){frame, message.size, kind};
    lws_callback_on_writable(guest->connection);
}

static int write_next(studio_guest *guest) {
    if (guest->waiting_count == 0) {
        return 0;
    }
    outgoing next = guest->waiting[0];
    memmove(guest->waiting, guest->waiting + 1, (size_t)--guest->waiting_count * sizeof next);
    int written = lws_write(guest->connection, next.frame + LWS_PRE, next.size, next.kind);
    memory_free(next.frame);
    lws_callback_on_writable(guest->connection);
    return written < 0 ? -1 : 0;
}

static int receive(studio_guest *guest, const void *data, size_t size) {
    bytes *request = &guest->request;
    request->data = request->data ?: allocate(MAX_REQUEST_BYTES);
    if (!request->data || request->size + size > MAX_REQUEST_BYTES) {
        return -1;
    }
    if (size > 0) {
        memcpy(request->data + request->size, data, size);
        request->size += size;
    }
    if (lws_is_final_fragment(guest->connection) && lws_remaining_packet_payload(guest->connection) == 0) {
        studio_receive(server_of(guest->connection), guest, *request);
        request->size = 0;
    }
    return 0;
}

static void leave(studio_guest *guest) {
    studio_leave(server_of(guest->connection), guest);
    for (int i = 0; i < guest->waiting_count; i++) {
        memory_free(guest->waiting[i].frame);
    }
    memory_free(guest->request.data);
}

static int on_studio(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size) {
    studio_guest *guest = user;
    switch (reason) {
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION:
        return gate_objection(connection, &guest->link) ? -1 : 0;
    case LWS_CALLBACK_ESTABLISHED:
        guest->connection = connection;
        studio_join(server_of(connection), guest);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        return receive(guest, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_next(guest);
    case LWS_CALLBACK_CLOSED:
        if (guest && guest->connection) {
            leave(guest);
        }
        return 0;
    default:
        return 0;
    }
}

const struct lws_protocols studio_protocol = {
    .name = STUDIO_PROTOCOL,
    .callback = on_studio,
    .per_session_data_size = sizeof(studio_guest),
    .rx_buffer_size = 4096,
    .tx_packet_size = WRITE_PIECE_BYTES,
};
