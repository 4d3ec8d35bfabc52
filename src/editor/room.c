#include "editor/room.h"

#include "client/bake_reader.h"
#include "client/caves.h"
#include "client/downloads.h"
#include "editor/edited_ground.h"
#include "editor/exports.h"
#include "editor/json.h"
#include "editor/props.h"
#include "world/still.h"

#include <string.h>

static struct {
    job job;
    const manifest *world;
    const land *land;
    const layer_names *layers;
    key_table roads;
    printer news; // JSON objects

    replica *replica;
    bool has_lost_socket; // since the last one opened
    bytes sending;

    bool wants_still;
    still still;
} room;

__attribute__((constructor)) static void initialise(void) {
    job_begin(&room.job, NULL);
    room.news.job = &room.job;
}

job *room_job(void) {
    return &room.job;
}

const land *room_land(void) {
    return room.land;
}

const layer_names *room_layers(void) {
    return room.layers;
}

replica *room_replica(void) {
    return room.land ? room.replica : NULL;
}

const key_table *room_roads(void) {
    return &room.roads;
}

// ---- What the user is told

static void add_news(const char *kind, const char *text) {
    json_next(&room.news);
    print(&room.news, "{");
    json_text_field(&room.news, "kind", kind);
    json_text_field(&room.news, "text", text);
    print(&room.news, "}");
}

void room_tell(const char *text) {
    add_news("notice", text);
}

static void refused(void *user UNUSED, refused_edit edit) {
    room_tell(refusal_text(edit.why));
}

static void answered(void *user UNUSED, const answer_line *answer) {
    static const char *const kinds[ANSWER_PARTS] = {"line", "done", "failed"};
    add_news(kinds[answer->part], answer->sentence.text);
}

void room_report(printer *out) {
    static const char *const states[] = {"offline", "joining", "online", "ended"};
    static const char *const roles[ACCESS_ROLES] = {"view", "edit", "admin"};
    const replica_status *status = room.replica ? replica_status_of(room.replica) : &(replica_status){0};
    bool is_trying = status->state == REPLICA_OFFLINE && !room.has_lost_socket;
    json_text_field(out, "connection", states[is_trying ? REPLICA_JOINING : status->state]);
    json_text_field(out, "role", room_replica() ? roles[replica_welcome(room.replica)->author.role] : "");
    json_text_field(out, "trouble", status->trouble.text);
    json_number_field(out, "unsaved", (double)(status->made - status->progress.saved));
    json_number_field(out, "forgotten", (double)status->forgotten);
    json_number_field(out, "undoable", status->progress.undoable);
    json_number_field(out, "redoable", status->progress.redoable);
    json_array_field(out, "news");
    print(out, "%s]", room.news.text.size ? (const char *)room.news.text.data : "");
    room.news.text.size = 0;
}

// ---- The socket

static bool read_samples(void *user UNUSED, rect samples, int32_t *heights_mm) {
    return room.land && source_samples(edited_ground_source(), 0, samples, heights_mm);
}

void editor_join(const uint8_t *identity) {
    replica_desc desc = {.read_samples = read_samples, .refused = refused, .answered = answered};
    memcpy(&desc.secret, identity, sizeof desc.secret);
    memcpy(&desc.nonce, identity + sizeof desc.secret, sizeof desc.nonce);
    room.replica = replica_create(&room.job, &desc);
}

void editor_show_still(void) {
    room.wants_still = true;
}

void editor_socket_opened(void) {
    if (room.has_lost_socket) {
        bake_refresh(); // the server may have been away for a new bake
    }
    room.has_lost_socket = false;
    replica_connect(room.replica);
}

void editor_socket_closed(void) {
    room.has_lost_socket = true;
    replica_disconnect(room.replica);
}

bool editor_socket_received(const uint8_t *frame, size_t size) {
    return replica_receive(room.replica, frame, size);
}

const bytes *editor_next_to_send(void) {
    room.sending = replica_next_frame(room.replica);
    return &room.sending;
}

const uint8_t *editor_secret(void) {
    const welcome *welcome = replica_welcome(room.replica);
    return welcome ? welcome->secret.bytes : NULL;
}

bool editor_rename(const char *name) {
    return replica_set_name(room.replica, name);
}

bool editor_ask(const char *text) {
    return replica_ask(room.replica, text);
}

// ---- Editing

bool room_may_edit(void) {
    return room_replica() && replica_welcome(room.replica)->author.role != ACCESS_VIEW &&
           replica_status_of(room.replica)->state != REPLICA_ENDED;
}

bool room_edit(const edit *edit) {
    refusal why = room_replica() ? replica_edit(room.replica, edit) : REFUSED_BACKLOG;
    if (why) {
        room_tell(refusal_text(why));
    }
    return !why;
}

// A peer's id is a hash, so peers that count their edits on from their own never meet.
uint64_t room_new_id(void) {
    return (replica_welcome(room.replica)->peer + replica_status_of(room.replica)->made) % MAX_OBJECT_ID + 1;
}

// ---- Keeping the view up to date

static void item_changed(void *user UNUSED, item_key key) {
    if (key_kind(key) == ITEM_ROAD) {
        const road *road = land_item(room.land, key);
        if (road && road->point_count > 0) {
            key_table_add(&room.job, &room.roads, key);
        } else {
            key_table_remove(&room.roads, key);
        }
    } else if (key_kind(key) == ITEM_PROP) {
        props_changed(key);
    } else if (!kind_is_object(key_kind(key))) {
        edited_ground_changed(key);
        caves_changed(key);
    }
}

static void show(const land *land, const layer_names *layers) {
    room.land = land;
    room.layers = layers;
    edited_ground_begin(room.world, land, layers);
    caves_show(land);
}

static int open_still(void) {
    bytes file = download_file(STILL_FILE);
    if (!file.data) {
        return ACTIVITY_WAITING | ACTIVITY_BLOCKED;
    }
    room.wants_still = false;
    if (!still_read(&room.job, file, &room.still)) {
        return 0;
    }
    room.still.land.read_samples = read_samples;
    show(&room.still.land, &room.still.layers);
    for (EACH_SLOT(slot, &room.still.items)) {
        item_changed(NULL, slot->key);
    }
    return ACTIVITY_CHANGED;
}

static int follow_replica(void) {
    const welcome *welcome = replica_welcome(room.replica);
    // After a change of heightmap, nothing is edited until the bake and the server agree again.
    bool agrees = welcome && digest_equal(welcome->base_hash, room.world->base_hash);
    if (room.land && !agrees) {
        editor_choose_tool("look");
        room.land = NULL;
    } else if (!room.land && agrees) {
        show(replica_land(room.replica), &welcome->layers);
    }
    if (room.land) {
        replica_update(room.replica, item_changed, NULL);
    }
    const replica_status *status = replica_status_of(room.replica);
    bool is_awaited = !room.has_lost_socket && status->state != REPLICA_ENDED && !status->trouble.text[0];
    return is_awaited && (!status->is_synced || status->made > status->progress.saved) ? ACTIVITY_WAITING : 0;
}

static void start(scene *scene) {
    room.world = scene->world;
    if (room.land) {
        edited_ground_begin(room.world, room.land, room.layers);
    }
}

static int update(scene *scene, float elapsed_s) {
    int activity = room.replica ? follow_replica() : room.wants_still ? open_still() : 0;
    activity |= room.land ? edited_ground_update(scene, elapsed_s) : 0;
    if (!job_ok(&room.job)) {
        host_failed(room.job.error.message);
        return ACTIVITY_BLOCKED;
    }
    return activity;
}

const client_part part_room = {.start = start, .restyle = start, .update = update};
