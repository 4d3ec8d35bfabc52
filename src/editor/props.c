#include "editor/props.h"

#include "base/memory.h"
#include "client/caves.h"
#include "client/pace.h"
#include "editor/room.h"

typedef struct standing_prop {
    plant_instance instance;
    bool is_current, is_shown;
} standing_prop;

static struct {
    key_table standing;
    bool is_due;
} props;

void props_changed(item_key key) {
    const prop *prop = land_item(room_land(), key);
    memory_free(key_table_remove(&props.standing, key));
    if (prop && prop->model[0]) {
        key_table_obtain(room_job(), &props.standing, key, sizeof(standing_prop));
    }
    props.is_due = true;
}

void props_ground_changed(map_area area) {
    for (EACH_SLOT(slot, &props.standing)) {
        standing_prop *prop = slot->value;
        const float *at_m = prop->instance.position_m;
        if (areas_overlap(area, (map_area){at_m[0], at_m[2], at_m[0], at_m[2]})) {
            prop->is_current = false;
            props.is_due = true;
        }
    }
}

bool prop_instance(int model, const prop_pose *pose, plant_instance *instance) {
    int32_t ground_mm = 0;
    if (model < 0 || (pose->grounded && !land_height_at(room_land(), pose->at.x, pose->at.z, &ground_mm))) {
        return false;
    }
    // A cell above its foot, which may be sunk in the floor.
    float daylight = caves_daylight_at(
        (point_mm){pose->at.x, pose->at.y + ground_mm + room_land()->grid.cell_mm, pose->at.z});
    if (daylight < 0) {
        return false;
    }
    world_point at = point_in_m(pose->at);
    float half_turn = glm_rad((float)-pose->yaw_millideg / 1000) / 2; // yaw runs clockwise
    *instance = (plant_instance){
        .position_m = {(float)at.x, (float)(at.y + ground_mm * 1e-3), (float)at.z},
        .scale = (float)pose->scale / FULL,
        .rotation = {0, (int16_t)(sinf(half_turn) * INT16_MAX), 0, (int16_t)(cosf(half_turn) * INT16_MAX)},
        .model = (uint16_t)model,
        .shelter = (uint16_t)lroundf(UINT8_MAX * (1 - daylight))};
    return true;
}

const plant_instance *prop_shown(uint64_t id) {
    const standing_prop *prop = id ? key_table_get(&props.standing, object_key(ITEM_PROP, id)) : NULL;
    return prop && prop->is_shown && vegetation_library() ? &prop->instance : NULL;
}

static versors rotation_of(const plant_instance *instance) {
    const int16_t *parts = instance->rotation;
    return glms_quat_normalize((versors){{parts[0], parts[1], parts[2], parts[3]}});
}

static world_point foot_of(const plant_instance *instance) {
    return (world_point){instance->position_m[0], instance->position_m[1], instance->position_m[2]};
}

// In lengths of the direction; INFINITY for a miss, or from inside.
static float entry_into_box(const plant_instance *instance, world_point origin, vec3s direction) {
    const plant_model *model = &vegetation_library()->models[instance->model];
    versors unturn = glms_quat_conjugate(rotation_of(instance));
    vec3s from = glms_quat_rotatev(unturn, point_minus(origin, foot_of(instance)));
    vec3s along = glms_quat_rotatev(unturn, direction);
    float entry = -INFINITY;
    float exit = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float to_low_m = model->low_m[axis] * instance->scale - from.raw[axis];
        float low = to_low_m / along.raw[axis];
        float high = (to_low_m + model->size_m[axis] * instance->scale) / along.raw[axis];
        entry = fmaxf(entry, fminf(low, high));
        exit = fminf(exit, fmaxf(low, high));
    }
    return entry > 0 && entry <= exit ? entry : INFINITY;
}

uint64_t prop_hit(world_point origin, vec3s direction, float reach_m) {
    uint64_t nearest = 0;
    for (EACH_SLOT(slot, &props.standing)) {
        const standing_prop *prop = slot->value;
        bool is_shown = prop->is_shown && vegetation_library();
        float entry_m = is_shown ? entry_into_box(&prop->instance, origin, direction) : INFINITY;
        if (entry_m < reach_m) {
            reach_m = entry_m;
            nearest = key_id(slot->key);
        }
    }
    return nearest;
}

void prop_corners(const plant_instance *instance, world_point corners[8]) {
    const plant_model *model = &vegetation_library()->models[instance->model];
    for (int corner = 0; corner < 8; corner++) {
        vec3s offset;
        for (int axis = 0; axis < 3; axis++) {
            offset.raw[axis] =
                (model->low_m[axis] + (corner >> axis & 1 ? model->size_m[axis] : 0)) * instance->scale;
        }
        corners[corner] = point_plus(foot_of(instance), glms_quat_rotatev(rotation_of(instance), offset));
    }
}

// A new bake may number its models anew.
static void start(scene *scene UNUSED) {
    for (EACH_SLOT(slot, &props.standing)) {
        *(standing_prop *)slot->value = (standing_prop){0};
        props.is_due = true;
    }
    vegetation_place(GROUP_PROPS, NULL, 0);
}

// A prop whose model the bake lacks is kept, and not shown.
static void stand(item_key key, standing_prop *standing) {
    const prop *prop = land_item(room_land(), key);
    int model = vegetation_model(prop->model);
    standing->is_shown = prop_instance(model, &prop->pose, &standing->instance);
    standing->instance.random = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    standing->is_current = standing->is_shown || model < 0;
}

static int update(scene *scene UNUSED, float elapsed_s UNUSED) {
    if (!props.is_due || !vegetation_library()) {
        return 0;
    }
    SCOPED plant_instance *instances = ALLOC(room_job(), plant_instance, props.standing.count);
    int count = 0;
    int activity = 0;
    props.is_due = false;
    for (EACH_SLOT(slot, &props.standing)) {
        standing_prop *prop = slot->value;
        if (!prop->is_current && pace_has_time(true)) {
            stand(slot->key, prop);
            activity |= prop->is_current ? 0 : ACTIVITY_WAITING;
        } else if (!prop->is_current) {
            activity |= ACTIVITY_WORKING;
        }
        props.is_due |= !prop->is_current;
        if (instances && prop->is_shown) {
            instances[count++] = prop->instance;
        }
    }
    vegetation_place(GROUP_PROPS, instances, count);
    return activity;
}

const client_part part_props = {.start = start, .update = update};
