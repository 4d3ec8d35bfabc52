#include "world/items.h"

#include <string.h>

enum { KIND_SHIFT = 60, AXIS_BITS = 20, AXIS_MASK = (1 << AXIS_BITS) - 1, Y_BIAS = 1 << (AXIS_BITS - 1) };

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "nodes travel as little-endian words");

static const any_item zeros;

item_key object_key(item_kind kind, uint64_t id) {
    return (uint64_t)kind << KIND_SHIFT | id;
}

item_key chunk_key(item_kind kind, chunk_place place) {
    uint64_t y = (uint64_t)(place.y + Y_BIAS) & AXIS_MASK;
    return object_key(kind, (y << AXIS_BITS | (place.z & AXIS_MASK)) << AXIS_BITS | (place.x & AXIS_MASK));
}

item_kind key_kind(item_key key) {
    return (item_kind)(key >> KIND_SHIFT);
}

uint64_t key_id(item_key key) {
    return key & MAX_OBJECT_ID;
}

chunk_place key_place(item_key key) {
    return (chunk_place){.x = (int)(key & AXIS_MASK),
                         .y = (int)(key >> 2 * AXIS_BITS & AXIS_MASK) - Y_BIAS,
                         .z = (int)(key >> AXIS_BITS & AXIS_MASK)};
}

rect key_column(item_key key) {
    chunk_place place = key_place(key);
    int across = key_kind(key) == ITEM_CAVE ? CHUNK_SIDE / CAVE_SIDE : 1;
    return (rect){place.x / across, place.z / across, 1, 1};
}

size_t item_size(item_kind kind) {
    switch (kind) {
    case ITEM_COARSE:
        return sizeof(coarse_chunk);
    case ITEM_PROP:
        return sizeof(prop);
    case ITEM_ROAD:
        return sizeof(road);
    case ITEM_SETTING:
        return sizeof(setting);
    default:
        return sizeof zeros.words;
    }
}

static bool props_equal(const prop *one, const prop *other) {
    const prop_pose *a = &one->pose;
    const prop_pose *b = &other->pose;
    return strcmp(one->model, other->model) == 0 && one->locker == other->locker &&
           memcmp(&a->at, &b->at, sizeof a->at) == 0 && a->yaw_millideg == b->yaw_millideg &&
           a->scale == b->scale && a->grounded == b->grounded;
}

bool items_equal(item_kind kind, const void *one, const void *other) {
    const any_item *a = one ? one : &zeros;
    const any_item *b = other ? other : &zeros;
    switch (kind) { // these two have padding
    case ITEM_PROP:
        return props_equal(&a->prop, &b->prop);
    case ITEM_SETTING:
        return a->setting.is_set == b->setting.is_set && a->setting.value == b->setting.value;
    default:
        return memcmp(a, b, item_size(kind)) == 0;
    }
}

void item_copy(item_kind kind, void *to, const void *from) {
    memcpy(to, from ? from : &zeros, item_size(kind));
}

coarse_chunk coarse_chunk_of(const int32_t *heights, const paint_node *paint, const int32_t *plants) {
    coarse_chunk coarse;
    for (int i = 0; i < COARSE_SIDE * COARSE_SIDE; i++) {
        int node = (i / COARSE_SIDE * CHUNK_SIDE + i % COARSE_SIDE) * COARSE_STEP;
        coarse.heights[i] = heights ? heights[node] : 0;
        coarse.paint[i] = paint ? paint[node] : (paint_node){0};
        coarse.plants[i] = plants ? plants[node] : 0;
    }
    return coarse;
}

void wire_point(wire *wire, point_mm *point) {
    wire_int(wire, &point->x, -MAX_COORDINATE_MM, MAX_COORDINATE_MM);
    wire_int(wire, &point->y, -MAX_HEIGHT_MM, MAX_HEIGHT_MM);
    wire_int(wire, &point->z, -MAX_COORDINATE_MM, MAX_COORDINATE_MM);
}

void wire_pose(wire *wire, prop_pose *pose) {
    wire_point(wire, &pose->at);
    wire_int(wire, &pose->yaw_millideg, -360 * 1000, 360 * 1000);
    wire_int(wire, &pose->scale, 0, 100 * FULL);
    wire_bool(wire, &pose->grounded);
}

void wire_road(wire *wire, road *road) {
    if (wire_is_reading(wire)) {
        memset(road, 0, sizeof *road);
    }
    wire_int(wire, &road->point_count, 0, MAX_ROAD_POINTS);
    wire_int(wire, &road->half_width_mm, 0, MAX_HEIGHT_MM);
    wire_int(wire, &road->shoulder_mm, 0, MAX_HEIGHT_MM);
    wire_int(wire, &road->layer, 0, UINT8_MAX);
    wire_u64(wire, &road->version);
    for (int i = 0; i < MIN(road->point_count, MAX_ROAD_POINTS); i++) {
        wire_point(wire, &road->points[i]);
    }
}

void wire_key(wire *wire, item_key *key) {
    wire_u64(wire, key);
    if (key_kind(*key) < ITEM_HEIGHTS || key_kind(*key) >= ITEM_KINDS) {
        wire->failed = true;
        *key = object_key(ITEM_SETTING, 0);
    }
}

void wire_item(wire *wire, item_kind kind, void *item) {
    any_item *any = item;
    switch (kind) {
    case ITEM_COARSE:
        wire_grid(wire, item, COARSE_SIDE, 3 * COARSE_SIDE);
        break;
    case ITEM_CAVE:
        wire_grid(wire, item, CAVE_SIDE, CAVE_SIDE * CAVE_SIDE);
        break;
    case ITEM_PROP:
        wire_text(wire, any->prop.model, sizeof any->prop.model);
        wire_pose(wire, &any->prop.pose);
        wire_u64(wire, &any->prop.locker);
        break;
    case ITEM_ROAD:
        wire_road(wire, &any->road);
        break;
    case ITEM_SETTING:
        wire_bool(wire, &any->setting.is_set);
        wire_int(wire, &any->setting.value, INT32_MIN, INT32_MAX);
        break;
    default:
        wire_grid(wire, item, CHUNK_SIDE, CHUNK_SIDE);
    }
}
