#include "bake/watcher.h"

#include "bake/run.h"
#include "base/machine.h"
#include "base/memory.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { NICENESS = 5 };

#define LOOK_EVERY_S 0.05
// Many inputs, or a slow drive, are looked at less often: for no more than this share of the time.
#define LOOKING_SHARE 0.05

struct watcher {
    knoll_bake_desc desc;
    watch_listener *listener;
    void *user;
    pthread_t thread;
    sem_t first_bake_ended;
    atomic_bool is_stopping;

    // The thread's own.
    job job;
    plan *plan;
    bool is_first, is_outdated;
    double next_look_s;

    pthread_mutex_t lock;
    watch_news news;
};

static bytes copy_text(job *job, bytes text) {
    uint8_t *copy = text.data ? ALLOC(job, uint8_t, text.size + 1) : NULL;
    return copy ? (bytes){memcpy(copy, text.data, text.size), text.size} : (bytes){0};
}

static void announce(watcher *watcher, watch_state state) {
    pthread_mutex_lock(&watcher->lock);
    watcher->news.state = state;
    watcher->news.error = watcher->job.error;
    if (state == WATCH_READY) {
        memory_free(watcher->news.fitted_layers.data);
        watcher->news.fitted_layers = copy_text(&watcher->job, watcher->plan->fitted_layers);
    }
    pthread_mutex_unlock(&watcher->lock);
    watcher->listener(watcher->user);
}

watch_news watcher_news(job *job, watcher *watcher) {
    pthread_mutex_lock(&watcher->lock);
    watch_news news = watcher->news;
    news.fitted_layers = copy_text(job, news.fitted_layers);
    pthread_mutex_unlock(&watcher->lock);
    return news;
}

static bool sees_change(watcher *watcher) {
    double start_s = machine_seconds();
    bool has_changed = inputs_restamp(&watcher->plan->inputs);
    double took_s = machine_seconds() - start_s;
    watcher->next_look_s = start_s + MAX(LOOK_EVERY_S, took_s / LOOKING_SHARE);
    return has_changed;
}

// False once the watcher is stopping.
static bool wait_to_look(const watcher *watcher) {
    while (!watcher->is_stopping && machine_seconds() < watcher->next_look_s) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(LOOK_EVERY_S * 1e9)}, NULL);
    }
    return !watcher->is_stopping;
}

// A bake whose inputs change is of no use. Stages begin only once the plan has listed those.
static bool is_worth_going_on(void *user, const char *stage, double fraction) {
    watcher *watcher = user;
    const knoll_run_desc *run = &watcher->desc.run;
    if (watcher->is_first) {
        return !run->progress || run->progress(run->user, stage, fraction);
    }
    if (machine_seconds() >= watcher->next_look_s) {
        watcher->is_outdated |= sees_change(watcher);
    }
    return !watcher->is_outdated && !watcher->is_stopping;
}

static void tell(const watcher *watcher, knoll_note_kind kind, const char *text) {
    const knoll_run_desc *run = &watcher->desc.run;
    if (run->note) {
        run->note(run->user, kind, text);
    }
}

// What the first bake guessed need not be said again.
static void pass_note(void *user, knoll_note_kind kind, const char *text) {
    const watcher *watcher = user;
    if (watcher->is_first || kind == KNOLL_NOTE_WARNING) {
        tell(watcher, kind, text);
    }
}

static void bake(watcher *watcher) {
    job *job = &watcher->job;
    double start_s = machine_seconds();
    job_recover(job);
    watcher->is_outdated = false;
    announce(watcher, WATCH_BAKING);
    inputs_add(job, &watcher->plan->inputs, watcher->desc.heightmap); // even if the world cannot be opened
    bake_run(job, &watcher->desc, watcher->plan);
    if (job_end(job, NULL)) {
        tell(watcher, KNOLL_NOTE_INFO,
             path_format("baked %s in %.1f s%s", watcher->desc.output, machine_seconds() - start_s,
                         watcher->plan->kept_site ? ", on the terrain in memory" : "")
                 .text);
        announce(watcher, WATCH_READY);
    } else if (watcher->is_first || job->error.kind != KNOLL_ERROR_CANCELLED) {
        announce(watcher, WATCH_FAILED);
    }
}

static void *watch(void *user) {
    watcher *watcher = user;
    // Edits, and a viewer on the same machine, come first. On Linux this is the thread's own, and its
    // workers'.
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    bake(watcher);
    watcher->is_first = watcher->desc.fresh = false;
    sem_post(&watcher->first_bake_ended);
    while (wait_to_look(watcher)) {
        // A file that is being written changes again before the next look.
        if (sees_change(watcher)) {
            watcher->is_outdated = true;
        } else if (watcher->is_outdated) {
            bake(watcher);
        }
    }
    return NULL;
}

static void watcher_free(watcher *watcher) {
    plan_free(&watcher->plan);
    memory_free(watcher->news.fitted_layers.data);
    sem_destroy(&watcher->first_bake_ended);
    memory_free(watcher);
}

watcher *watcher_start(job *job, const knoll_bake_desc *desc, watch_listener *listener, void *user) {
    watcher *watcher = ALLOC(job, struct watcher, 1);
    if (!watcher) {
        return NULL;
    }
    *watcher = (struct watcher){*desc, listener, user, .is_first = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    watcher->desc.rebase = false;
    sem_init(&watcher->first_bake_ended, 0, 0);
    knoll_run_desc run = desc->run;
    run.progress = is_worth_going_on;
    run.stage_done = NULL;
    run.note = pass_note;
    run.user = watcher;
    bake_job_begin(&watcher->job, &run);
    watcher->plan = ALLOC(job, plan, 1);
    if (!watcher->plan || pthread_create(&watcher->thread, NULL, watch, watcher) != 0) {
        job_fail(job, KNOLL_ERROR_MEMORY, "no thread could be started to watch %s", desc->heightmap);
        watcher_free(watcher);
        return NULL;
    }
    while (sem_wait(&watcher->first_bake_ended) != 0) {
    }
    return watcher;
}

void watcher_stop(watcher *watcher) {
    if (watcher) {
        watcher->is_stopping = true;
        pthread_join(watcher->thread, NULL);
        watcher_free(watcher);
    }
}
