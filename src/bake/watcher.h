// Bakes a recipe again whenever it, or anything that it names, changes. It works on a thread of its own,
// and keeps the terrain and its drainage in memory between bakes. It never rebases edits.
#pragma once

#include "base/job.h"
#include "knoll/bake.h"

typedef struct watcher watcher;

typedef enum watch_state { WATCH_BAKING, WATCH_READY, WATCH_FAILED } watch_state;

typedef struct watch_news {
    watch_state state;
    knoll_error error;
    bytes fitted_layers; // as the last good bake's plan has them; free it with memory_free
} watch_news;

// Called on the watcher's thread when there is news.
typedef void watch_listener(void *user);

// Returns once the first bake has ended, well or not; only that one calls the desc's `progress`.
// The desc's strings and `job` must outlive the watcher. NULL after failing the job.
watcher *watcher_start(job *job, const knoll_bake_desc *desc, watch_listener *listener, void *user);

// Cancels any bake. NULL is allowed.
void watcher_stop(watcher *watcher);

watch_news watcher_news(job *job, watcher *watcher);
