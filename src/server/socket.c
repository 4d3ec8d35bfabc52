// Carries a session's frames over a WebSocket.
#include "server/gate.h"

#include <string.h>

enum { LAST_WORDS_SECONDS = 10 };

typedef struct socket_state {
    access_link link;
    session *session;
    size_t sent; // of the session's frame
    bool is_paused;
} socket_state;

static void pace_reading(struct lws *connection, socket_state *state) {
    if (state->is_paused != session_is_full(state->session)) {
        state->is_paused = !state->is_paused;
        lws_rx_flow_control(connection, LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                            (state->is_paused ? LWS_RXFLOW_REASON_APPLIES_DISABLE
                                                              : LWS_RXFLOW_REASON_APPLIES_ENABLE));
    }
}

static int write_piece(struct lws *connection, socket_state *state) {
    bytes frame = session_frame(state->session);
    size_t size = MIN(frame.size - state->sent, (size_t)WRITE_PIECE_BYTES);
    pace_reading(connection, state);
    if (size == 0) {
        return session_is_over(state->session) ? -1 : 0;
    }
    uint8_t *piece = server_of(connection)->piece + LWS_PRE;
    memcpy(piece, frame.data + state->sent, size);
    bool is_last = state->sent + size == frame.size;
    if (lws_write(connection, piece, size, lws_write_ws_flags(LWS_WRITE_BINARY, state->sent == 0, is_last)) <
        0) {
        return -1;
    }
    state->sent = is_last ? 0 : state->sent + size;
    if (is_last) {
        session_frame_sent(state->session);
    }
    if (!is_last || session_is_over(state->session)) {
        lws_callback_on_writable(connection);
    }
    return 0;
}

// Asking to be called when the socket is writable costs five system calls, as much as all else that an
// edit does. lws_issue_raw keeps whatever the socket does not take, so with nothing kept we write at once.
void socket_wake(void *connection) {
    socket_state *state = lws_wsi_user(connection);
    if (session_is_over(state->session)) { // it may have stopped reading for good
        lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, LAST_WORDS_SECONDS);
    }
    if (state->is_paused || state->sent > 0 || lws_partial_buffered(connection) ||
        session_is_over(state->session)) {
        lws_callback_on_writable(connection);
    } else if (write_piece(connection, state) != 0) {
        lws_set_timeout(connection, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
    }
}

static int handle(struct lws *connection, enum lws_callback_reasons reason, socket_state *state, void *in,
                  size_t size) {
    hosting *hosting = &server_of(connection)->hosting;
    switch (reason) {
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION:
        return gate_objection(connection, &state->link) ? -1 : 0;
    case LWS_CALLBACK_ESTABLISHED:
        hosting_follow_bake(hosting);
        state->session = room_join(hosting->room, &state->link, connection);
        return state->session ? 0 : -1;
    case LWS_CALLBACK_RECEIVE:
        session_receive(state->session, in, size,
                        lws_is_final_fragment(connection) && lws_remaining_packet_payload(connection) == 0,
                        hosting_now_ms(hosting));
        pace_reading(connection, state);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_piece(connection, state);
    default:
        if (state && state->session) {
            session_leave(state->session);
            state->session = NULL;
        }
        return 0;
    }
}

static int on_socket(struct lws *connection, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size) {
    if (reason != LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION && reason != LWS_CALLBACK_ESTABLISHED &&
        reason != LWS_CALLBACK_RECEIVE && reason != LWS_CALLBACK_SERVER_WRITEABLE &&
        reason != LWS_CALLBACK_CLOSED) {
        return 0;
    }
    int result = handle(connection, reason, user, in, size);
    hosting_schedule(&server_of(connection)->hosting);
    return result;
}

const struct lws_protocols socket_protocol = {
    .name = SOCKET_PROTOCOL,
    .callback = on_socket,
    .per_session_data_size = sizeof(socket_state),
    .rx_buffer_size = 4096,
    .tx_packet_size = WRITE_PIECE_BYTES,
};
