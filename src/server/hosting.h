// Runs the room on the server's loop, over the world folder's bake and store.
#pragma once

#include "server/room.h"
#include "store/baked_base.h"
#include "store/edit_folder.h"

#include <uv.h>

typedef struct hosting {
    job *job;
    const char *world;
    edit_folder folder;
    baked_base base;
    room *room;

    uv_timer_t timer;
    bool has_timer;
    // Milliseconds since 1970: when the machine started, and when the loop's steady clock read 0.
    int64_t booted_at_ms, clock_origin_ms;
} hosting;

// `store_url` may be NULL. `desc` gives `wake` and `url`. The strings must outlive the hosting.
bool hosting_open(job *job, hosting *hosting, uv_loop_t *loop, const char *world, const char *store_url,
                  room_desc desc);

// Stop it before the loop's last run, and close it after. Both take a zeroed or failed one.
void hosting_stop(hosting *hosting);
void hosting_close(hosting *hosting);

int64_t hosting_now_ms(const hosting *hosting);

// Call this after any call into the room.
void hosting_schedule(hosting *hosting);

// Reopens the room if a bake has since changed the heights or the layers.
void hosting_follow_bake(hosting *hosting);
