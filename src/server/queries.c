// Asks that read the world. Lengths are in metres.
#include "base/memory.h"
#include "server/asks.h"
#include "server/room_parts.h"

#include <inttypes.h>

static double from_thousandths(int32_t value) {
    return value / 1000.0;
}

// Takes X Z, or X Y Z, as the last words.
static bool take_point(const ask *ask, bool has_y, point_mm *point) {
    const land_grid *grid = &ask->ledger->land.grid;
    point->x = words_thousandths(ask->words, "X", 0, from_thousandths(grid->extent_x_mm));
    point->y = has_y ? words_thousandths(ask->words, "Y", -HIGHEST_M, HIGHEST_M) : 0;
    point->z = words_thousandths(ask->words, "Z", 0, from_thousandths(grid->extent_z_mm));
    return words_end(ask->words);
}

static int nearest_node(const ask *ask, int32_t position_mm) {
    int cell_mm = ask->ledger->land.grid.cell_mm;
    return (int)divide_down((int64_t)position_mm + cell_mm / 2, cell_mm);
}

static rect node_at(const ask *ask, point_mm point) {
    return (rect){nearest_node(ask, point.x), nearest_node(ask, point.z), 1, 1};
}

void ask_height(const ask *ask) {
    point_mm at;
    if (take_point(ask, false, &at) && land_exact_height_at(&ask->ledger->land, at.x, at.z, &at.y)) {
        ask_reply(ask, "%.3f", from_thousandths(at.y));
    }
}

void ask_layers(const ask *ask) {
    const layer_names *layers = &ask->ledger->header.layers;
    point_mm at;
    if (!words_remain(ask->words)) {
        for (int number = 1; number <= layers->count; number++) {
            ask_reply(ask, "%s", layer_name(layers, number));
        }
    } else if (take_point(ask, false, &at)) {
        paint_node node;
        land_nodes(&ask->ledger->land, ITEM_PAINT, node_at(ask, at), &node);
        for (int i = 0; i < COUNT_OF(node.layers) && layer_name(layers, node.layers[i]); i++) {
            ask_reply(ask, "%.3f %s", node.weights[i] / (double)UINT8_MAX,
                      layer_name(layers, node.layers[i]));
        }
        ask_reply(ask, "%.3f (rules)", (UINT8_MAX - node.weights[0] - node.weights[1]) / (double)UINT8_MAX);
    }
}

void ask_density(const ask *ask) {
    point_mm at;
    if (take_point(ask, false, &at)) {
        int32_t density = 0;
        land_nodes(&ask->ledger->land, ITEM_PLANTS, node_at(ask, at), &density);
        ask_reply(ask, "%.3f", from_thousandths(density));
    }
}

void ask_rock(const ask *ask) {
    const land *land = &ask->ledger->land;
    point_mm at;
    int32_t ground_mm = 0;
    if (take_point(ask, true, &at) && land_heights(land, node_at(ask, at), &ground_mm)) {
        rect node = node_at(ask, at);
        int y = nearest_node(ask, at.y);
        int32_t distance =
            land_rock_distance(&land->grid, land_cave_node(land, node.x, y, node.y), y, ground_mm);
        ask_reply(ask, "%.3f", from_thousandths(distance * land->grid.cell_mm / CAVE_CELL));
    }
}

static void list_objects(const ask *ask, item_kind kind,
                         void (*describe)(const struct ask *, uint64_t id, const void *)) {
    SCOPED item_key *keys = NULL;
    size_t count = 0;
    if (words_end(ask->words) && shelf_keys(&ask->ledger->shelf, kind, &keys, &count)) {
        for (size_t i = 0; i < count; i++) {
            const void *object = land_item(&ask->ledger->land, keys[i]);
            if (!items_equal(kind, object, NULL)) {
                describe(ask, key_id(keys[i]), object);
            }
        }
    }
}

static void describe_prop(const ask *ask, uint64_t id, const void *object) {
    const prop *prop = object;
    point_mm at = prop->pose.at;
    int32_t ground_mm = 0;
    if (prop->pose.grounded) {
        land_height_at(&ask->ledger->land, at.x, at.z, &ground_mm);
    }
    ask_reply(ask, "%" PRIu64 " %.3f %.3f %.3f %.3f %.3f %s %s", id, from_thousandths(at.x),
              from_thousandths(ground_mm + at.y), from_thousandths(at.z),
              from_thousandths(prop->pose.yaw_millideg), from_thousandths(prop->pose.scale),
              prop->locker ? "locked" : "free", prop->model);
}

static void describe_road(const ask *ask, uint64_t id, const void *object) {
    const road *road = object;
    for (const point_mm *point = road->points; point < road->points + road->point_count; point++) {
        ask_reply(ask, "%" PRIu64 " %.3f %.3f %.3f", id, from_thousandths(point->x),
                  from_thousandths(point->y), from_thousandths(point->z));
    }
}

static void describe_setting(const ask *ask, uint64_t id, const void *object) {
    if (id <= SETTING_WIND_GUST_SPEED) {
        ask_reply(ask, "%s %.3f", setting_names[id - SETTING_WIND_MILLIDEG],
                  from_thousandths(((const setting *)object)->value));
    }
}

void ask_props(const ask *ask) {
    list_objects(ask, ITEM_PROP, describe_prop);
}

void ask_roads(const ask *ask) {
    list_objects(ask, ITEM_ROAD, describe_road);
}

void ask_settings(const ask *ask) {
    list_objects(ask, ITEM_SETTING, describe_setting);
}

void ask_whoami(const ask *ask) {
    if (words_end(ask->words)) {
        ask_reply(ask, "%016" PRIx64 " %s", ask->session->visitor.person,
                  access_role_names[ask->session->link.role]);
    }
}
