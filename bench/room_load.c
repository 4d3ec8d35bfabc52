// Many clients editing at once, for bench/server.py. It prints one line of JSON.
//     room_load PORT CLIENTS HZ raise|move spread|hill EDITS_A_FRAME SECONDS      (HZ 0 is flat out)
//     room_load PORT join
// It frames its own messages, so that many go in one write and it is not what is measured.
#include "base/machine.h"
#include "base/memory.h"
#include "world/protocol.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    IN_FLIGHT = 256, // a client
    EDITS_READ_IN_FULL = 10,
    EDITS_A_STROKE = 20,
    BRUSH_MM = 8000,
    WANDER_MM = 30000,
    HILL_MM = 1000000,
    APART_MM = 400000,
    CLIENTS_A_ROW = 23,
    COLUMN_MM = CHUNK_SIDE * 1000,
    WATCH_COLUMNS = 9,
    LATENCY_BINS = 100000, // of 0.1 ms
};
enum { LAST_FRAGMENT = 0x80, BINARY = 2, MASKED = 0x80, SHORT_LENGTH = 126, LONG_LENGTH = 127 };

#define WARM_UP_S 1.0

typedef struct client {
    int socket;
    point_mm home;
    wire in, message, out;
    bool is_synced;
    uint64_t made, saved;
    double due_s, sent_s[IN_FLIGHT];
} client;

static job load_job;
static wire frame;
static struct {
    bool counts; // after the warm-up
    uint64_t saved_in_all, saved, latencies[LATENCY_BINS];
} tally;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "room_load: %s (%s)\n", what, strerror(errno));
        exit(EXIT_FAILURE);
    }
}

static void queue_frame(client *client) {
    uint8_t header[8] = {LAST_FRAGMENT | BINARY,
                         MASKED | MIN(frame.at, SHORT_LENGTH)}; // with a mask of zeros
    bool is_tiny = frame.at < SHORT_LENGTH;
    if (!is_tiny) {
        header[2] = frame.at >> 8;
        header[3] = frame.at;
    }
    wire_append(&client->out, header, is_tiny ? 6 : 8);
    wire_append(&client->out, frame.data, frame.at);
    frame.at = 0;
}

static void flush(client *client) {
    require(write(client->socket, client->out.data, client->out.at) == (ssize_t)client->out.at,
            "a write failed");
    client->out.at = 0;
}

static void take_saved(client *client, wire *reader) {
    peer_progress progress;
    wire_progress(reader, &progress);
    double now_s = machine_seconds();
    for (; client->saved < progress.saved; client->saved++) {
        double late_s = now_s - client->sent_s[client->saved % IN_FLIGHT];
        tally.latencies[CLAMP((int)(late_s * 10000), 0, LATENCY_BINS - 1)] += tally.counts;
        tally.saved += tally.counts;
        tally.saved_in_all++;
    }
}

// Reading everyone's edits for hundreds of clients would make this program the bottleneck. Both servers
// end a frame with SAVED, which is four numbers, and nothing else in these loads ends the same way.
static size_t start_of_saved(const wire *message) {
    size_t at = message->at;
    for (int numbers = 0; numbers < 4 && at > 0;) {
        at--;
        numbers += at == 0 || message->data[at - 1] < 0x80;
    }
    return message->data[at] == 2 * SERVER_SAVED ? at : message->at;
}

static void take_message(client *client) {
    static union {
        welcome welcome;
        watch watch;
        any_item item;
        edit edit;
    } body;
    wire reader = wire_reader(client->message.data, client->message.at);
    reader.at = client->made > EDITS_READ_IN_FULL ? start_of_saved(&client->message) : 0;
    while (reader.at < reader.end) {
        server_tag tag = SERVER_BYE;
        item_key key = 0;
        wire_enum(&reader, &tag, SERVER_TAGS);

        if (tag == SERVER_EDIT) {
            wire_edit(&reader, &body.edit);
        } else if (tag == SERVER_ITEM) {
            wire_key(&reader, &key);
            wire_item(&reader, key_kind(key), &body.item);
        } else if (tag == SERVER_SAVED) {
            take_saved(client, &reader);
        } else if (tag == SERVER_WELCOME) {
            wire_welcome(&reader, &body.welcome);
        } else if (tag == SERVER_WATCHING) {
            wire_watch(&reader, &body.watch);
        } else {
            require(tag == SERVER_SYNCED, "an edit was refused, or the server gave up");
            client->is_synced = true;
        }
        require(!reader.failed, "a message made no sense");
    }
    client->message.at = 0;
}

static void receive(client *client) {
    static uint8_t buffer[1 << 20];
    ssize_t size = read(client->socket, buffer, sizeof buffer);
    require(size > 0, "the server hung up");
    wire_append(&client->in, buffer, (size_t)size);
    size_t taken = 0;
    while (client->in.at - taken >= 2) {
        const uint8_t *at = client->in.data + taken;
        size_t header = at[1] == LONG_LENGTH ? 10 : at[1] == SHORT_LENGTH ? 4 : 2;
        size_t length = header == 2 ? at[1] : 0;
        for (size_t i = 2; i < MIN(header, client->in.at - taken); i++) {
            length = length << 8 | at[i];
        }
        if (client->in.at - taken < header + length) {
            break;
        }
        wire_append(&client->message, at + header, length);
        if (at[0] & LAST_FRAGMENT) {
            take_message(client);
        }
        taken += header + length;
    }
    wire_drop(&client->in, taken);
}

static void join(client *client, int port, point_mm home) {
    wire empty = wire_writer(&load_job);
    *client = (struct client){socket(AF_INET, SOCK_STREAM, 0), home, empty, empty, empty};
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    require(connect(client->socket, (struct sockaddr *)&address, sizeof address) == 0, "cannot connect");
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    dprintf(client->socket,
            "GET /" SOCKET_PATH " HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: " SOCKET_PROTOCOL
            "\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    char reply[1024] = {0};
    require(read(client->socket, reply, sizeof reply - 1) > 0 && strstr(reply, " 101 "),
            "the upgrade was refused");

    hello hello = {PROTOCOL_VERSION};
    getentropy(&hello.nonce, sizeof hello.nonce);
    int reach = WATCH_COLUMNS / 2;
    wire_put_tag(&frame, CLIENT_HELLO);
    wire_hello(&frame, &hello);
    wire_put_tag(&frame, CLIENT_WATCH);
    wire_watch(&frame, &(watch){{{home.x / COLUMN_MM - reach, home.z / COLUMN_MM - reach, WATCH_COLUMNS,
                                  WATCH_COLUMNS}}});
    queue_frame(client);
    flush(client);
    while (!client->is_synced) {
        receive(client);
    }
}

// Each client walks a circle around its home.
static void put_edit(client *client, uint64_t id, bool raises, double sent_s) {
    double angle = (double)(client->made + id * 17) / 50;
    point_mm at = {client->home.x + WANDER_MM * cos(angle), 0, client->home.z + WANDER_MM * sin(angle)};
    numbered_edit numbered = {client->made + 1, 1 + client->made / EDITS_A_STROKE};
    if (raises) {
        numbered.edit = (edit){EDIT_RAISE, .dab = {at.x, at.z, BRUSH_MM, FULL / 4, FULL, 20}};
    } else {
        numbered.edit =
            (edit){client->made ? EDIT_MOVE : EDIT_PLACE, id, .prop = {"pine", {at, .scale = FULL}}};
    }
    wire_put_tag(&frame, CLIENT_EDIT);
    wire_numbered_edit(&frame, &numbered);
    client->sent_s[client->made++ % IN_FLIGHT] = sent_s;
}

typedef struct load {
    int clients, hertz, edits_a_frame;
    bool raises, is_spread;
    double seconds;
} load;

// An edit's latency counts from when it was due, so a stall cannot hide by delaying the edits after it.
static void send_due(client *client, uint64_t id, const load *load, double now_s) {
    while (client->made - client->saved + load->edits_a_frame <= IN_FLIGHT && client->due_s <= now_s) {
        for (int i = 0; i < load->edits_a_frame; i++) {
            put_edit(client, id, load->raises, load->hertz ? client->due_s : now_s);
        }
        queue_frame(client);
        client->due_s += load->hertz ? 1.0 / load->hertz : 0;
    }
    if (client->out.at) {
        flush(client);
    }
}

static void run(int port, const load *load) {
    client *clients = ALLOC(&load_job, client, load->clients);
    int poller = epoll_create1(0);
    for (int i = 0; i < load->clients; i++) {
        int apart_mm = load->is_spread ? APART_MM : 0;
        join(&clients[i], port,
             (point_mm){HILL_MM + i % CLIENTS_A_ROW * apart_mm, 0, HILL_MM + i / CLIENTS_A_ROW * apart_mm});
        epoll_ctl(poller, EPOLL_CTL_ADD, clients[i].socket,
                  &(struct epoll_event){EPOLLIN, {.ptr = &clients[i]}});
    }
    double start_s = machine_seconds();
    for (int i = 0; i < load->clients; i++) {
        clients[i].due_s = start_s + (load->hertz ? (double)i / load->clients / load->hertz : 0);
    }
    for (double now_s; (now_s = machine_seconds()) < start_s + WARM_UP_S + load->seconds;) {
        tally.counts = now_s >= start_s + WARM_UP_S;
        for (int i = 0; i < load->clients; i++) {
            send_due(&clients[i], i + 1, load, now_s);
        }
        struct epoll_event events[16];
        for (int i = 0, count = epoll_wait(poller, events, COUNT_OF(events), 1); i < count; i++) {
            receive(events[i].data.ptr);
        }
    }
    int bin = 0;
    for (uint64_t below = 0; (below += tally.latencies[bin]) < tally.saved * 99 / 100;) {
        bin++;
    }
    printf("{\"edits\": %.0f, \"edits_s\": %f, \"p99_ms\": %f}\n", (double)tally.saved_in_all,
           (double)tally.saved / load->seconds, (bin + 1) / 10.0);
}

int main(int argc, char **argv) {
    require(argc == 3 || argc == 8, "see the top of room_load.c");
    job_begin(&load_job, NULL);
    frame = wire_writer(&load_job);
    int port = (int)strtol(argv[1], NULL, 10);
    if (argc == 8) {
        run(port, &(load){(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10),
                          (int)strtol(argv[6], NULL, 10), strcmp(argv[4], "raise") == 0,
                          strcmp(argv[5], "spread") == 0, strtod(argv[7], NULL)});
    } else {
        static client joiner;
        double start_s = machine_seconds();
        join(&joiner, port, (point_mm){HILL_MM, 0, HILL_MM});
        printf("{\"seconds\": %f}\n", machine_seconds() - start_s);
    }
    return EXIT_SUCCESS;
}
