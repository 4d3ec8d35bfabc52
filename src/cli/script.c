#include "cli/script.h"

#include "base/text.h"
#include "server/asks.h"

#include <string.h>

#define LEAST_LENGTH_M 0.001

static int32_t take_coordinate(script *script, const char *what) {
    return words_thousandths(&script->words, what, -FARTHEST_M, FARTHEST_M);
}

static int32_t take_height(script *script, const char *what) {
    return words_thousandths(&script->words, what, -HIGHEST_M, HIGHEST_M);
}

static bool take_if(script *script, const char *word) {
    words *words = &script->words;
    bool is_next = words_remain(words) && strcmp(words->list[words->taken], word) == 0;
    words->taken += is_next;
    return is_next;
}

// True if Y is "ground", and then it is 0.
static bool take_loose_point(script *script, point_mm *point) {
    point->x = take_coordinate(script, "X");
    bool is_grounded = take_if(script, "ground");
    point->y = is_grounded ? 0 : take_height(script, "Y, unless it is 'ground',");
    point->z = take_coordinate(script, "Z");
    return is_grounded;
}

static point_mm take_point(script *script) {
    point_mm point;
    if (take_loose_point(script, &point) && !script->words.mistake[0]) {
        point.y = script->ground_at(script->user, point.x, point.z);
    }
    return point;
}

static int take_layer(script *script) {
    const char *name = words_text(&script->words, "LAYER");
    int number = layer_number(script->layers, name);
    if (!number) {
        const char *names[UINT8_MAX + 1] = {0};
        for (int i = 0; i < script->layers->count; i++) {
            names[i] = script->layers->names[i];
        }
        words_fail(&script->words, "there is no layer '%s'; choose %s", name, text_list(names).text);
    }
    return number;
}

static void read_nothing(script *, edit *) {
}

static void read_dab(script *script, edit *edit) {
    edit->dab.x_mm = take_coordinate(script, "X");
    edit->dab.z_mm = take_coordinate(script, "Z");
    edit->dab.radius_mm = words_thousandths(&script->words, "RADIUS", LEAST_LENGTH_M, FARTHEST_M);
    edit->dab.strength = script->strength;
    edit->dab.hardness = script->hardness;
}

static void read_amount(script *script, edit *edit) {
    read_dab(script, edit);
    edit->dab.value = take_height(script, edit->kind == EDIT_FLATTEN ? "HEIGHT" : "METRES");
}

static void read_depth(script *script, edit *edit) {
    read_amount(script, edit);
    edit->dab.value = -edit->dab.value;
}

static void read_paint(script *script, edit *edit) {
    read_dab(script, edit);
    edit->dab.value = take_layer(script);
}

static void read_density(script *script, edit *edit) {
    read_dab(script, edit);
    edit->dab.value = words_thousandths(&script->words, "DENSITY", -1, 1);
}

static void read_bore(script *script, edit *edit) {
    edit->bore.from = take_point(script);
    edit->bore.radius_mm = words_thousandths(&script->words, "RADIUS", LEAST_LENGTH_M, FARTHEST_M);
    edit->bore.to = words_remain(&script->words) ? take_point(script) : edit->bore.from;
}

static void read_id(script *script, edit *edit) {
    edit->id = words_id(&script->words, "ID", 10);
}

static void read_road(script *script, edit *edit) {
    road *road = &edit->road;
    read_id(script, edit);
    road->half_width_mm = words_thousandths(&script->words, "WIDTH", LEAST_LENGTH_M, HIGHEST_M) / 2;
    road->shoulder_mm = words_thousandths(&script->words, "SHOULDER", 0, HIGHEST_M);
    road->layer = take_if(script, "-") ? 0 : take_layer(script);
    while (road->point_count < 2 || (words_remain(&script->words) && road->point_count < MAX_ROAD_POINTS)) {
        road->points[road->point_count++] = take_point(script);
    }
    if (words_remain(&script->words)) {
        words_fail(&script->words, "a road has at most %d points", MAX_ROAD_POINTS);
    }
}

static void read_pose(script *script, prop_pose *pose) {
    words *words = &script->words;
    pose->grounded = take_loose_point(script, &pose->at);
    pose->yaw_millideg = words_remain(words) ? words_thousandths(words, "YAW", -360, 360) : 0;
    pose->scale = words_remain(words) ? words_thousandths(words, "SCALE", LEAST_LENGTH_M, 100) : FULL;
}

static void read_place(script *script, edit *edit) {
    read_id(script, edit);
    words_name(&script->words, "MODEL", edit->prop.model, sizeof edit->prop.model);
    read_pose(script, &edit->prop.pose);
}

static void read_move(script *script, edit *edit) {
    read_id(script, edit);
    read_pose(script, &edit->prop.pose);
}

static void read_setting(script *script, edit *edit) {
    int which = text_find(words_text(&script->words, "the setting"), setting_names);
    if (which < 0) {
        words_fail(&script->words, "the setting must be %s", text_list(setting_names).text);
    }
    edit->id = SETTING_WIND_MILLIDEG + which;
    bool is_angle = edit->id == SETTING_WIND_MILLIDEG;
    edit->value = words_thousandths(&script->words, "VALUE", is_angle ? -360 : 0, is_angle ? 360 : 100);
}

#define EDIT_READER(name, operands, kind, read) {kind, read},

bool script_read_edit(script *script, int index, edit *edit) {
    static const struct {
        edit_kind kind;
        void (*read)(struct script *script, struct edit *edit);
    } readers[] = {SCRIPT_EDITS(EDIT_READER)};
    memset(edit, 0, sizeof *edit);
    edit->kind = readers[index].kind;
    readers[index].read(script, edit);
    return words_end(&script->words);
}
