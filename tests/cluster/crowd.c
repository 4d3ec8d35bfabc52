// People who walk, sculpt and undo round a corner of four regions, on whichever node will have them. Each is
// a real replica that reconnects as a browser does. It records what they did and were told, for history.py.
//     crowd WORLD HISTORY SEED PEOPLE URL...
// It obeys a line of stdin at a time, and answers with the seconds that it took:
//     work         edit from now on, until everyone has had some new edits saved
//     company N    until everyone sees N others
//     finish       stop editing, and record what everyone sees and what the store holds
#include "../unit/support/plain_world.h"
#include "base/machine.h"
#include "base/memory.h"
#include "cli/remote.h"
#include "store/baked_base.h"
#include "store/edit_folder.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_PEOPLE = 16,
    CORNER_MM = REGION_SIDE * CHUNK_SIDE * 1000,
    WANDER_MM = 12000,
    EDITS_A_STROKE = 6,
    EDITS_OF_WORK = 12,
    MAX_PENDING = 40,
    TICK_MS = 10,
    TICKS_AN_EDIT = 3,
    TICKS_A_SLOW_EDIT = 40,
};

#define FIRST_PATIENCE_S 1.5

static const rect around_corner = {REGION_SIDE - 1, REGION_SIDE - 1, 2, 2}; // columns

typedef struct person {
    job job, line; // the second fails with each connection
    replica *replica;
    remote *remote;
    int number, node;
    unsigned seed;
    uint64_t saved, goal;
    double heard_s, patience_s;
    edit_kind last_kind;
    bool has_asked, has_answer;
} person;

static struct {
    job job;
    baked_base base;
    person people[MAX_PEOPLE];
    int count, url_count;
    char **urls;
    FILE *history;
    bool is_editing;
    int company;
} crowd;

static const replica_status *status_of(const person *person) {
    return replica_status_of(person->replica);
}

static digest_text fingerprint_of(edit edit) {
    job job;
    job_begin(&job, NULL);
    ON_EXIT(wire_free) wire encoded = wire_writer(&job);
    if (edit.kind == EDIT_ROAD) {
        edit.road.version = 0;
    }
    wire_edit(&encoded, &edit);
    digest sum = {0};
    digest_add(&sum, encoded.data, encoded.at);
    return digest_format(sum);
}

// ---- One person

static int32_t between(person *person, int low, int high) {
    return low + rand_r(&person->seed) % (high - low + 1);
}

static point_mm somewhere(person *person) {
    return (point_mm){CORNER_MM + between(person, -WANDER_MM, WANDER_MM), between(person, 90000, 110000),
                      CORNER_MM + between(person, -WANDER_MM, WANDER_MM)};
}

// None of these can be refused, so each must be in the history. All but raising depend on their order.
static edit invent(person *person) {
    uint64_t id = 1 + person->number;
    point_mm at = somewhere(person);
    dab dab = {at.x, at.z, between(person, 2000, 6000), FULL / 4, FULL / 2};
    prop prop = {"pine", {at, .scale = FULL}};
    int choice = between(person, 0, 39);
    if (status_of(person)->made == 0) {
        return (edit){EDIT_PLACE, id, .prop = prop};
    }
    if (person->last_kind == EDIT_UNDO && choice < 20) {
        return (edit){EDIT_REDO};
    }
    if (choice == 0 && person->last_kind != EDIT_PLACE && person->last_kind != EDIT_UNDO) {
        return (edit){EDIT_UNDO};
    }
    if (choice < 6) {
        return (edit){EDIT_MOVE, id, .prop = prop};
    }
    static const edit_kind brushes[] = {EDIT_RAISE, EDIT_RAISE, EDIT_FLATTEN, EDIT_SMOOTH, EDIT_PAINT};
    edit_kind kind = brushes[choice % COUNT_OF(brushes)];
    dab.value = kind == EDIT_PAINT     ? between(person, 0, 2)
                : kind == EDIT_FLATTEN ? at.y
                                       : between(person, -900, 900);
    return (edit){kind, .dab = dab};
}

static void act(person *person) {
    if (status_of(person)->made % EDITS_A_STROKE == 1 || person->last_kind >= EDIT_UNDO) {
        replica_begin_stroke(person->replica);
    }
    edit edit = invent(person);
    person->last_kind = edit.kind;
    if (replica_edit(person->replica, &edit)) {
        fprintf(crowd.history, "refused %d 0\n", person->number);
    }
    fprintf(crowd.history, "made %d %" PRIu64 " %f %s\n", person->number, status_of(person)->made,
            machine_seconds(), fingerprint_of(edit).text);
    replica_set_presence(person->replica, &(presence){somewhere(person)});
}

static void note_refusal(void *user, refused_edit refused) {
    fprintf(crowd.history, "refused %d %" PRIu64 "\n", ((person *)user)->number, refused.number);
}

static void note_answer(void *user, const answer_line *) {
    ((person *)user)->has_answer = true;
}

// With the base, replicas apply every edit themselves, and no fresh copy from a node hides a difference.
static bool read_samples(void *, rect samples, int32_t *heights_mm) {
    return crowd.base.base.read_samples(&crowd.base, samples, heights_mm);
}

static void connect_to_next_node(person *person) {
    remote_close(person->remote);
    replica_disconnect(person->replica);
    job_begin(&person->line, NULL);
    person->remote =
        remote_open(&person->line, person->replica, crowd.urls[person->node++ % crowd.url_count], NULL);
    person->heard_s = machine_seconds();
    person->has_asked = false;
}

// A node that is frozen or cut off keeps its sockets open, so it is left as a load balancer would have it.
static void serve(person *person) {
    const replica_status *status = status_of(person);
    double now_s = machine_seconds();
    bool is_up = person->remote && remote_service(person->remote, false);
    if (status->progress.saved > person->saved) {
        person->saved = status->progress.saved;
        person->patience_s = FIRST_PATIENCE_S;
        person->heard_s = now_s;
        fprintf(crowd.history, "saved %d %" PRIu64 " %f\n", person->number, person->saved, machine_seconds());
    }
    if (status->state == REPLICA_ONLINE && person->saved == status->made) {
        person->heard_s = now_s;
    }
    bool has_waited = now_s - person->heard_s > person->patience_s;
    if (has_waited || (!is_up && now_s - person->heard_s > 0.2)) {
        person->patience_s *= has_waited ? 1.5 : 1;
        connect_to_next_node(person);
    }
}

static void arrive(person *person, int number, unsigned seed) {
    *person = (struct person){
        .number = number, .node = number, .seed = seed * MAX_PEOPLE + number, .patience_s = FIRST_PATIENCE_S};
    job_begin(&person->job, NULL);
    person->replica = replica_create(&person->job, &(replica_desc){.read_samples = read_samples,
                                                                   .refused = note_refusal,
                                                                   .answered = note_answer,
                                                                   .user = person});
    replica_watch(person->replica, (watch){{around_corner}, .wants_far = true});
    replica_set_presence(person->replica, &(presence){somewhere(person)});
    connect_to_next_node(person);
}

// ---- The record of the end

static digest_text digest_of(const land *land) {
    static const any_item nothing;
    digest sum = {0};
    for (int i = 0; i < crowd.count; i++) {
        const prop *found = land_item(land, object_key(ITEM_PROP, 1 + i)) ?: &nothing;
        DIGEST_ADD(&sum, found->pose.at);
    }
    for (rect column = {0}; area_next_piece(around_corner, 1, &column);) {
        for (item_kind kind = ITEM_HEIGHTS; kind <= ITEM_PAINT; kind++) {
            item_key key = chunk_key(kind, (chunk_place){.x = column.x, .z = column.y});
            digest_add(&sum, land_item(land, key) ?: &nothing, item_size(kind));
        }
    }
    return digest_format(sum);
}

static void gather_deeds(ledger *ledger, const rect *columns, deed *deeds) {
    ON_EXIT(deed_list_free) deed_list list = {0};
    history_gather(&ledger->history, 0, columns, &list);
    for (size_t i = 0; i < list.count; i++) {
        deed_list_get(&list, i, &deeds[list.places[i].sequence - 1]);
    }
}

static void record_ledger(ledger *ledger) {
    SCOPED deed *deeds = ALLOC(ledger->job, deed, ledger->sequence);
    gather_deeds(ledger, NULL, deeds);
    gather_deeds(ledger, &around_corner, deeds);
    for (const deed *deed = deeds; deed < deeds + ledger->sequence; deed++) {
        edit toggle = {deed->kind == DEED_UNDO ? EDIT_UNDO : EDIT_REDO};
        fprintf(crowd.history, "deed %" PRIx64 " %s\n", deed->person,
                fingerprint_of(deed->kind == DEED_EDIT ? deed->edit : toggle).text);
    }
    plain_world plain;
    plain_world_begin(&plain, ledger->job, &ledger->land);
    plain_world_live_through(&plain, deeds, ledger->sequence);
    fprintf(crowd.history, "view definition %s\n", digest_of(&plain.land).text);
    fprintf(crowd.history, "view store %s\n", digest_of(&ledger->land).text);
    plain_world_free(&plain);
}

static void record_end(void) {
    for (const person *person = crowd.people; person < crowd.people + crowd.count; person++) {
        fprintf(crowd.history, "person %d %" PRIx64 " %" PRIu64 "\nview %d %s\n", person->number,
                replica_welcome(person->replica)->author.person, status_of(person)->forgotten, person->number,
                digest_of(replica_land(person->replica)).text);
    }
    ON_EXIT(edit_folder_close) edit_folder folder = {0};
    ledger *ledger = edit_folder_open_to_read(&crowd.job, crowd.base.world_folder.text, &folder)
                         ? ledger_open(&crowd.job, folder.store, &crowd.base.base, LEDGER_READ)
                         : NULL;
    if (ledger) {
        record_ledger(ledger);
    }
    ledger_close(ledger);
    fprintf(stderr, "%s", crowd.job.error.message);
    fflush(crowd.history);
}

// ---- Obeying

static void tick(void) {
    static int ticks;
    ticks++;
    for (person *person = crowd.people; person < crowd.people + crowd.count; person++) {
        // Well past its goal it slows down, so that a slow machine is not given ever more to do.
        uint64_t made = status_of(person)->made;
        int pace = made < person->goal + EDITS_OF_WORK ? TICKS_AN_EDIT : TICKS_A_SLOW_EDIT;
        if (crowd.is_editing && replica_welcome(person->replica) && (ticks + person->number) % pace == 0 &&
            made - person->saved < MAX_PENDING) {
            act(person);
        }
        serve(person);
    }
    usleep(TICK_MS * 1000);
}

static void until_everyone(bool (*is_done)(person *person)) {
    for (int done = 0; done < crowd.count; tick()) {
        done = 0;
        for (int i = 0; i < crowd.count; i++) {
            done += is_done(&crowd.people[i]);
        }
    }
}

static bool has_reached_goal(person *person) {
    return person->saved >= person->goal;
}

static bool has_company(person *person) {
    int count = 0;
    for (const visitor *other = NULL; (other = replica_next_visitor(person->replica, other));) {
        count++;
    }
    return status_of(person)->is_synced && count == crowd.company;
}

// An answer comes after all that any node had acknowledged when the question was put.
static bool has_caught_up(person *person) {
    person->has_asked = person->has_asked || replica_ask(person->replica, "whoami");
    return person->has_answer && status_of(person)->is_synced;
}

static void work(bool goes_on) {
    crowd.is_editing = goes_on;
    for (person *person = crowd.people; person < crowd.people + crowd.count; person++) {
        person->goal = status_of(person)->made + (goes_on ? EDITS_OF_WORK : 0);
    }
    until_everyone(has_reached_goal);
}

static void obey(const char *line) {
    double start_s = machine_seconds();
    if (strncmp(line, "company ", strlen("company ")) == 0) {
        crowd.company = (int)strtol(line + strlen("company "), NULL, 10);
        until_everyone(has_company);
    } else if (strcmp(line, "work\n") == 0) {
        work(true);
    } else {
        work(false);
        until_everyone(has_caught_up);
        record_end();
    }
    printf("%f\n", machine_seconds() - start_s);
    fflush(stdout);
}

int main(int argc, char **argv) {
    enum { WORLD = 1, HISTORY, SEED, PEOPLE, URLS };
    baked_world baked;
    job_begin(&crowd.job, NULL);
    if (argc <= URLS || !world_open(&crowd.job, argv[WORLD], &baked) ||
        !(crowd.history = fopen(argv[HISTORY], "w"))) {
        fputs("see the top of crowd.c\n", stderr);
        return EXIT_FAILURE;
    }
    baked_base_begin(&crowd.job, &crowd.base, argv[WORLD], &baked);
    crowd.count = (int)MIN(strtol(argv[PEOPLE], NULL, 10), MAX_PEOPLE);
    crowd.urls = argv + URLS;
    crowd.url_count = argc - URLS;
    for (int i = 0; i < crowd.count; i++) {
        arrive(&crowd.people[i], i, (unsigned)strtol(argv[SEED], NULL, 10));
    }
    for (char line[32];; obey(line)) {
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0) {
            tick();
        }
        if (!fgets(line, sizeof line, stdin)) {
            return EXIT_SUCCESS;
        }
    }
}
