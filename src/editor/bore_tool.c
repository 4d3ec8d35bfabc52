// Digging and adding rock. Each bite is a ball that reaches a little past the surface under the pointer,
// so holding the button drives a tunnel along the line of sight, or grows rock towards the eye.
#include "editor/hand.h"

#define BITE_EVERY_S 0.12f
// How much of the radius a bite gains, from the least strength to the most.
#define LEAST_BITE 0.15f
#define MOST_BITE 0.9f

static struct {
    bool has_bitten;
    world_point last;
    float waited_s;
} stroke;

static world_point ball_centre(const hand *hand) {
    float short_m = hand->brush->radius_m * (1 - glm_lerp(LEAST_BITE, MOST_BITE, hand->brush->strength));
    world_point centre =
        point_plus(hand->hit, glms_vec3_scale(hand->ray, hand->tool == TOOL_dig ? -short_m : short_m));
    centre.x = CLAMP(centre.x, 0, manifest_extent_x_m(hand->scene->world));
    centre.z = CLAMP(centre.z, 0, manifest_extent_z_m(hand->scene->world));
    return centre;
}

static void bite(hand *hand) {
    float radius_m = hand->brush->radius_m;
    world_point centre = ball_centre(hand);
    bool buries_eye =
        hand->tool == TOOL_fill && glms_vec3_norm(point_minus(centre, hand->scene->eye)) < radius_m + 1;
    if (!hand->has_hit || buries_eye) {
        return;
    }
    bool joins = stroke.has_bitten && glms_vec3_norm(point_minus(centre, stroke.last)) < 3 * radius_m;
    bore bore = {point_in_mm(joins ? stroke.last : centre), point_in_mm(centre), millimetres_of(radius_m)};
    hand->is_down &= room_edit(&(edit){hand->tool == TOOL_dig ? EDIT_DIG : EDIT_FILL, .bore = bore});
    stroke.has_bitten = true;
    stroke.last = centre;
    stroke.waited_s = 0;
}

static void press(hand *hand) {
    stroke.has_bitten = false;
    bite(hand);
}

static void hold(hand *hand, float elapsed_s) {
    stroke.waited_s += elapsed_s;
    if (stroke.waited_s >= BITE_EVERY_S) {
        hand_pick(hand);
        bite(hand);
    }
}

static void draw(const hand *hand, const sketch *sketch) {
    if (hand->has_hit) {
        sketch_mark(sketch, "ball", ball_centre(hand), hand->brush->radius_m, "");
        sketch_level_ring(sketch, "faint", ball_centre(hand), hand->brush->radius_m);
        sketch_mark(sketch, "centre", hand->hit, 0, "");
    }
}

const tool bore_tool = {.press = press, .hold = hold, .sketch = draw};
