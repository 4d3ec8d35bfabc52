#include "server/hosting.h"

#include <malloc.h>
#include <time.h>

static ledger *open_ledger(void *user) {
    hosting *hosting = user;
    baked_world world;
    if (!world_open(hosting->job, hosting->world, &world)) {
        return NULL;
    }
    baked_base_free(&hosting->base);
    baked_base_begin(hosting->job, &hosting->base, hosting->world, &world);
    return edit_folder_serve_ledger(hosting->job, hosting->world, &hosting->folder, &hosting->base.base);
}

static void give_back_memory(void *user) {
    hosting *hosting = user;
    baked_base_free(&hosting->base);
    malloc_trim(0);
}

// Steady, so that setting the system's clock neither stalls the room nor disorders its history.
int64_t hosting_now_ms(const hosting *hosting) {
    return hosting->clock_origin_ms + (int64_t)uv_now(hosting->timer.loop);
}

static int64_t clock_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// The loop's clock stops while the machine sleeps, but a revert must find edits by when they were made.
static void catch_up_with_sleep(hosting *hosting) {
    uv_update_time(hosting->timer.loop);
    int64_t behind_ms = hosting->booted_at_ms + clock_ms(CLOCK_BOOTTIME) - hosting_now_ms(hosting);
    hosting->clock_origin_ms += MAX(behind_ms, 0);
}

static void step(uv_timer_t *timer) {
    hosting *hosting = timer->data;
    catch_up_with_sleep(hosting);
    // A bake may replace the heights of an unedited world, and the first edit must not go onto the old ones.
    const ledger *ledger = room_ledger(hosting->room);
    if (ledger && ledger->sequence == 0) {
        hosting_follow_bake(hosting);
    }
    room_step(hosting->room, hosting_now_ms(hosting));
    uv_update_time(timer->loop);
    hosting_schedule(hosting);
}

void hosting_schedule(hosting *hosting) {
    int64_t wait_ms = room_next_step_ms(hosting->room, hosting_now_ms(hosting));
    uv_timer_t *timer = &hosting->timer;
    if (hosting->has_timer && wait_ms >= 0 &&
        (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > (uint64_t)wait_ms)) {
        uv_timer_start(timer, step, (uint64_t)wait_ms, 0);
    }
}

void hosting_follow_bake(hosting *hosting) {
    job look;
    job_begin(&look, &(knoll_run_desc){.threads = 1, .memory_bytes = hosting->job->run.memory_bytes});
    baked_world world;
    if (world_open(&look, hosting->world, &world) &&
        !manifests_take_same_edits(&world.manifest, &hosting->base.world.manifest)) {
        room_reopen(hosting->room, hosting_now_ms(hosting));
    }
}

bool hosting_open(job *job, hosting *hosting, uv_loop_t *loop, const char *world, const char *store_url,
                  room_desc desc) {
    hosting->job = job;
    hosting->world = world;
    hosting->has_timer = uv_timer_init(loop, &hosting->timer) == 0;
    hosting->timer.data = hosting;
    hosting->booted_at_ms = clock_ms(CLOCK_REALTIME) - clock_ms(CLOCK_BOOTTIME);
    catch_up_with_sleep(hosting);

    desc.open_ledger = open_ledger;
    desc.rested = give_back_memory;
    desc.user = hosting;
    if (!edit_folder_open_to_serve(job, world, store_url, &hosting->folder) ||
        !(hosting->room = room_open(job, &desc, hosting_now_ms(hosting)))) {
        return false;
    }
    hosting_schedule(hosting);
    return true;
}

void hosting_stop(hosting *hosting) {
    if (hosting->has_timer) {
        uv_close((uv_handle_t *)&hosting->timer, NULL);
        hosting->has_timer = false;
    }
}

void hosting_close(hosting *hosting) {
    room_close(hosting->room);
    edit_folder_close(&hosting->folder);
    baked_base_free(&hosting->base);
}
