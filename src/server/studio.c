#include "server/studio.h"

#include "bake/run.h"
#include "bake/specimen.h"
#include "bake/watcher.h"
#include "base/memory.h"
#include "server/tuning.h"

#include <stdlib.h>
#include <string.h>

// One download for the lab, on a thread of libuv's.
typedef struct errand {
    uv_work_t work;
    job job;
    path id;
    studio_guest *asker; // NULL once it has left
    bool is_running;
} errand;

struct studio {
    job job; // a failure is told to whoever asked, and forgotten
    knoll_server *server;
    atomic_bool is_stopping;
    studio_guest *guests[MAX_CONNECTIONS];
    int guest_count;
    errand errand;

    const char *recipe; // NULL if none is watched
    watcher *watcher;
    uv_async_t has_news;
    watch_news news;

    // What every guest is told, as of that news.
    json_t *public_news, *admin_news;
    uint8_t shown[MANIFEST_MAX_BYTES]; // the bake's manifest with the rules to show
    size_t shown_size;
};

// A file's name in a message need not be UTF-8, which JSON must be.
static json_t *json_message(const char *message) {
    path plain = path_format("%s", message);
    for (char *letter = plain.text; *letter; letter++) {
        *letter = (unsigned char)*letter < 0x80 ? *letter : '?';
    }
    return json_string(message) ?: json_string(plain.text);
}

static void send_json(studio_guest *guest, const json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT | JSON_REAL_PRECISION(15));
    guest_send(guest, (bytes){(uint8_t *)text, text ? strlen(text) : 0}, LWS_WRITE_TEXT);
    free(text);
}

static void send_answer(studio_guest *guest, const job *job) {
    json_auto_t *answer = json_pack("{ss so}", "type", "answer", "problem", json_message(job->error.message));
    send_json(guest, answer);
}

// ---- News of the recipe

static void send_news(studio *studio, studio_guest *guest) {
    if (studio->shown_size > 0) {
        guest_send(guest, (bytes){studio->shown, studio->shown_size}, LWS_WRITE_BINARY);
    }
    send_json(guest, guest_is_admin(guest) ? studio->admin_news : studio->public_news);
}

// Only admins hear of files and their names.
static void write_news(studio *studio, baked_world *world) {
    static const char *const states[] = {"baking", "ready", "failed"};
    json_decref(studio->public_news);
    json_decref(studio->admin_news);
    studio->public_news = json_pack("{ss ss ss}", "type", "news", "state", states[studio->news.state], "bake",
                                    world->name.text);
    studio->admin_news = json_copy(studio->public_news);
    json_object_set_new(studio->admin_news, "isAdmin", json_true());
    json_object_set_new(studio->admin_news, "mistake", json_message(studio->news.error.message));
    if (!studio->recipe) {
        return;
    }
    ON_EXIT(tuning_free)
    tuning *tuning = studio->news.state == WATCH_FAILED
                         ? NULL
                         : tuning_read(&studio->job, studio->recipe, studio->news.fitted_layers);
    if (tuning && tuning_apply(tuning, &world->manifest)) {
        json_object_set_new(studio->admin_news, "rules",
                            json_pack("{ss s[ff] so}", "version", tuning->version.text, "heights",
                                      world->manifest.lowest_m, world->manifest.highest_m, "dials",
                                      tuning_describe_dials(tuning)));
    }
    studio->shown_size = manifest_encode(&world->manifest, studio->shown);
}

static void take_news(studio *studio) {
    job_recover(&studio->job);
    if (studio->watcher) {
        memory_free(studio->news.fitted_layers.data);
        studio->news = watcher_news(&studio->job, studio->watcher);
    }
    baked_world world = {0};
    world_open(&studio->job, studio->server->world.text, &world);
    write_news(studio, &world);
}

static void spread_news(uv_async_t *has_news) {
    studio *studio = has_news->data;
    take_news(studio);
    if (studio->news.state == WATCH_FAILED) {
        job_note(&studio->job, KNOLL_NOTE_WARNING, "%s", studio->news.error.message);
    }
    hosting_follow_bake(&studio->server->hosting);
    hosting_schedule(&studio->server->hosting);
    for (int i = 0; i < studio->guest_count; i++) {
        send_news(studio, studio->guests[i]);
    }
}

static void wake_for_news(void *has_news) {
    uv_async_send(has_news);
}

// ---- Requests

static void try_rules(studio *studio, studio_guest *guest, const tuning *tuning) {
    baked_world world;
    if (!world_open(&studio->job, studio->server->world.text, &world)) {
        return;
    }
    uint8_t file[MANIFEST_MAX_BYTES];
    size_t size = tuning_apply(tuning, &world.manifest) ? manifest_encode(&world.manifest, file) : 0;
    if (size > 0) {
        guest_send(guest, (bytes){file, size}, LWS_WRITE_BINARY);
    } else {
        job_fail(&studio->job, KNOLL_ERROR_INPUT, "%s: its layers are not baked yet", studio->recipe);
    }
}

static void tune(studio *studio, studio_guest *guest, json_t *request, bool saves) {
    job *job = &studio->job;
    ON_EXIT(tuning_free) tuning *tuning = tuning_read(job, studio->recipe, studio->news.fitted_layers);
    if (!tuning || !tuning_turn(job, tuning, request)) {
        return;
    }
    if (saves) {
        tuning_save(job, tuning);
    } else {
        try_rules(studio, guest, tuning);
    }
}

static bool is_still_serving(void *user, const char *, double) {
    return !((const studio *)user)->is_stopping;
}

static void run_errand(uv_work_t *work) {
    studio *studio = work->data;
    specimen_bake(&studio->errand.job, studio->server->world.text, studio->errand.id.text);
}

static void end_errand(uv_work_t *work, int) {
    errand *errand = &((studio *)work->data)->errand;
    errand->is_running = false;
    if (errand->asker) {
        send_answer(errand->asker, &errand->job);
    }
}

static bool begin_errand(studio *studio, studio_guest *guest, const char *id) {
    errand *errand = &studio->errand;
    if (errand->is_running) {
        return job_fail(&studio->job, KNOLL_ERROR_INPUT, "another material is on its way; wait for that one");
    }
    *errand = (struct errand){.work.data = studio, .id = path_format("%s", id), .asker = guest};
    bake_job_begin(&errand->job, &(knoll_run_desc){.memory_bytes = studio->job.run.memory_bytes,
                                                   .progress = is_still_serving,
                                                   .user = studio});
    errand->is_running = true;
    uv_queue_work(&studio->server->loop, &errand->work, run_errand, end_errand);
    return true;
}

void studio_receive(knoll_server *server, studio_guest *guest, bytes text) {
    studio *studio = server->studio;
    job *job = &studio->job;
    job_recover(job);
    json_auto_t *request = json_loadb((const char *)text.data, text.size, 0, NULL);
    const char *type = json_string_value(json_object_get(request, "type")) ?: "";
    const char *id = json_string_value(json_object_get(request, "id"));
    if (!guest_is_admin(guest)) {
        job_fail(job, KNOLL_ERROR_ARGUMENT, "that needs an admin link");
    } else if (strcmp(type, "polyhaven") == 0 && id) {
        if (begin_errand(studio, guest, id)) {
            return;
        }
    } else if (studio->recipe && (strcmp(type, "try") == 0 || strcmp(type, "save") == 0)) {
        tune(studio, guest, request, strcmp(type, "save") == 0);
    } else {
        job_fail(job, KNOLL_ERROR_ARGUMENT, "this server does not take that request");
    }
    send_answer(guest, job);
}

// ---- Coming and going

void studio_join(knoll_server *server, studio_guest *guest) {
    studio *studio = server->studio;
    if (!studio->watcher || !studio->public_news) {
        take_news(studio);
    }
    if (studio->guest_count < COUNT_OF(studio->guests)) {
        studio->guests[studio->guest_count++] = guest;
    }
    send_news(studio, guest);
}

void studio_leave(knoll_server *server, studio_guest *guest) {
    studio *studio = server->studio;
    for (int i = 0; i < studio->guest_count; i++) {
        if (studio->guests[i] == guest) {
            studio->guests[i] = studio->guests[--studio->guest_count];
        }
    }
    if (studio->errand.asker == guest) {
        studio->errand.asker = NULL;
    }
}

static bool begin_watching(studio *studio, const knoll_serve_desc *desc) {
    job *job = &studio->server->job;
    knoll_bake_desc bake = *desc->bake;
    bake.output = desc->world;
    if (!bake.heightmap || !recipe_is_named(bake.heightmap) || !bake.output) {
        return job_fail(job, KNOLL_ERROR_ARGUMENT, "watching needs a recipe, and a folder for its world");
    }
    studio->recipe = bake.heightmap;
    studio->watcher = watcher_start(job, &bake, wake_for_news, &studio->has_news);
    if (!studio->watcher) {
        return false;
    }
    studio->news = watcher_news(&studio->job, studio->watcher);
    const knoll_error *error = &studio->news.error;
    return studio->news.state != WATCH_FAILED ||
           (error->kind != KNOLL_ERROR_CANCELLED &&
            world_open(&studio->job, desc->world, &(baked_world){0})) ||
           job_fail(job, error->kind, "%s", error->message);
}

bool studio_open(knoll_server *server, const knoll_serve_desc *desc) {
    studio *studio = server->studio = ALLOC(&server->job, struct studio, 1);
    if (!studio) {
        return false;
    }
    job_begin(&studio->job, &desc->run);
    studio->server = server;
    studio->news.state = WATCH_READY;
    uv_async_init(&server->loop, &studio->has_news, spread_news);
    studio->has_news.data = studio;
    return !desc->bake || begin_watching(studio, desc);
}

void studio_stop(knoll_server *server) {
    studio *studio = server->studio;
    if (studio) {
        studio->is_stopping = true;
        watcher_stop(studio->watcher);
        studio->watcher = NULL;
        uv_close((uv_handle_t *)&studio->has_news, NULL);
    }
}

void studio_close(knoll_server *server) {
    studio *studio = server->studio;
    if (studio) {
        json_decref(studio->public_news);
        json_decref(studio->admin_news);
        memory_free(studio->news.fitted_layers.data);
        memory_free(studio);
    }
}
