// The wind is the room's. A link or a viewer may set another for itself, until the room's next changes.
#include "client/host.h"
#include "client/settings.h"
#include "editor/room.h"

#include <string.h>

// The room stores thousandths.
static const char *const names[] = {[SETTING_WIND_MILLIDEG] = "wind_from",
                                    [SETTING_WIND_STRENGTH] = "wind",
                                    [SETTING_WIND_GUSTS] = "gusts",
                                    [SETTING_WIND_GUST_SPEED] = "gust_speed"};

static setting seen[COUNT_OF(names)];
static bool has_joined;

// For the controls in web/page/wind_panel.ts.
EXPORT(shareWind) void share_wind(const char *name, float value);

void share_wind(const char *name, float value) {
    for (int id = SETTING_WIND_MILLIDEG; id < COUNT_OF(names); id++) {
        if (strcmp(name, names[id]) == 0 && room_may_edit()) {
            room_edit(&(edit){EDIT_SETTING, id, .value = (int32_t)lroundf(value * FULL)});
        }
    }
}

static int update(scene *scene, float elapsed_s UNUSED) {
    int activity = 0;
    for (int id = SETTING_WIND_MILLIDEG; room_land() && id < COUNT_OF(names); id++) {
        const setting *shared = land_item(room_land(), object_key(ITEM_SETTING, id));
        if (!shared || !shared->is_set || (seen[id].is_set && seen[id].value == shared->value)) {
            continue;
        }
        settings usual = settings_defaults();
        bool is_linked =
            !has_joined && setting_get(&scene->settings, names[id]) != setting_get(&usual, names[id]);
        if (!is_linked) {
            setting_set(&scene->settings, names[id], (float)shared->value / FULL);
            activity = ACTIVITY_MOVED;
        }
        seen[id] = *shared;
    }
    has_joined |= room_land() && (!room_replica() || replica_status_of(room_replica())->is_synced);
    return activity;
}

const client_part part_room_wind = {.update = update};
