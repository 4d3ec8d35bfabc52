// The round brushes. They work like an airbrush: dabs follow the pointer closely, and keep coming while
// it rests.
#include "client/heights.h"
#include "editor/hand.h"

// How long a brush is taken to rest in each kind of dab.
#define PRESS_S 0.1f
#define PASSING_S 0.06f
#define LEAST_RESTING_S 0.03f
// A wide dab is much work for every peer, so a resting brush covers no more than this many nodes a second.
#define RESTING_NODES_PER_S 4e6f

#define DAB_SPACING 0.25f     // of the radius
#define RISE_RADII_PER_S 0.8f // at full strength
enum { MOST_DABS_A_MOVE = 48 };

static struct {
    bool is_begun;
    world_point last;
    float rested_s;
} stroke;

// In thousandths. In the time of a press, a brush goes as much of the way as its strength.
static int32_t blended(const brush *brush, float seconds) {
    return (int32_t)ceilf(FULL * (1 - powf(1 - brush->strength, seconds / PRESS_S)));
}

static void dab_at(hand *hand, world_point place, float seconds) {
    static const edit_kind kinds[TOOL_COUNT] = {[TOOL_raise] = EDIT_RAISE,   [TOOL_lower] = EDIT_RAISE,
                                                [TOOL_smooth] = EDIT_SMOOTH, [TOOL_flatten] = EDIT_FLATTEN,
                                                [TOOL_paint] = EDIT_PAINT,   [TOOL_plant] = EDIT_PLANTS,
                                                [TOOL_clear] = EDIT_PLANTS};
    const brush *brush = hand->brush;
    int32_t rise_mm = MAX(millimetres_of(RISE_RADII_PER_S * brush->radius_m * brush->strength * seconds), 1);
    const int32_t values[TOOL_COUNT] = {[TOOL_raise] = rise_mm,
                                        [TOOL_lower] = -rise_mm,
                                        [TOOL_flatten] = millimetres_of(hand->options.height_m),
                                        [TOOL_paint] = paint_number_of(hand, hand->options.layer),
                                        [TOOL_plant] = FULL,
                                        [TOOL_clear] = -FULL};
    point_mm centre = point_in_mm(place);
    edit edit = {kinds[hand->tool],
                 .dab = {.x_mm = centre.x,
                         .z_mm = centre.z,
                         .radius_mm = millimetres_of(brush->radius_m),
                         .hardness = (int32_t)(FULL * (1 - brush->falloff)),
                         .strength = kinds[hand->tool] == EDIT_RAISE ? FULL : blended(brush, seconds),
                         .value = values[hand->tool]}};
    hand->is_down &= room_edit(&edit);
    stroke.last = place;
    stroke.rested_s = 0;
}

static void begin(hand *hand) {
    tool_options *options = &hand->options;
    stroke.is_begun = hand->has_hit;
    if (!hand->has_hit) {
        return;
    }
    bool flattens = hand->tool == TOOL_flatten;
    if (flattens && (options->is_picking > 0 || options->fixes_height == 0)) {
        options->height_m = (float)hand->hit.y;
    }
    if (flattens && options->is_picking > 0) {
        options->is_picking = false;
        options->fixes_height = true;
        hand->is_down = false;
    } else {
        dab_at(hand, hand->hit, PRESS_S);
    }
}

static void drag(hand *hand) {
    if (!stroke.is_begun || !hand->has_hit) {
        begin(hand);
        return;
    }
    world_point from = stroke.last;
    vec3s way = point_minus(hand->hit, from);
    float spacing_m = MAX(DAB_SPACING * hand->brush->radius_m, (float)room_land()->grid.cell_mm / 2000);
    int count = (int)(hypotf(way.x, way.z) / spacing_m);
    // Passing over a crest takes the pointer to far ground, and what lies between was not meant.
    for (int i = count > MOST_DABS_A_MOVE ? count : 1; i <= count && hand->is_down; i++) {
        dab_at(hand, point_plus(from, glms_vec3_scale(way, (float)i / (float)count)), PASSING_S);
    }
}

static void hold(hand *hand, float elapsed_s) {
    stroke.rested_s += elapsed_s;
    float side_cells = 2000 * hand->brush->radius_m / (float)room_land()->grid.cell_mm;
    float pause_s = MAX(LEAST_RESTING_S, side_cells * side_cells / RESTING_NODES_PER_S);
    if (stroke.is_begun && hand->has_hit && stroke.rested_s >= pause_s) {
        dab_at(hand, hand->hit, stroke.rested_s);
    }
}

static void draw(const hand *hand, const sketch *sketch) {
    if (!hand->has_hit) {
        return;
    }
    const tool_options *options = &hand->options;
    double radius_m = hand->brush->radius_m;
    world_point centre = {hand->hit.x, ground_height_m(hand->scene->world, hand->hit.x, hand->hit.z),
                          hand->hit.z};
    sketch_mark(sketch, "centre", centre, 0, "");
    if (hand->tool == TOOL_flatten && options->is_picking > 0) {
        return;
    }
    sketch_ring(sketch, "bold", centre, radius_m);
    sketch_ring(sketch, "faint", centre, radius_m * (1 - hand->brush->falloff));
    if (hand->tool == TOOL_flatten && (options->fixes_height > 0 || hand->is_down)) {
        world_point level = {centre.x, options->height_m, centre.z};
        sketch_level_ring(sketch, "dashed", level, radius_m);
        sketch_line(sketch, "dashed", (world_point[]){centre, level}, 2);
    }
}

const tool brush_tool = {.press = begin, .drag = drag, .hold = hold, .sketch = draw};
