// The tool in the user's hand, its options, and what the pointer is on.
#pragma once

#include "editor/room.h"
#include "editor/sketch.h"

// Others see the numbers in our presence, so new tools go last.
#define TOOLS(X) \
    X(look, NO_BRUSH) \
    X(raise, SCULPTING_BRUSH) \
    X(lower, SCULPTING_BRUSH) \
    X(smooth, SCULPTING_BRUSH) \
    X(flatten, SCULPTING_BRUSH) \
    X(paint, PAINTING_BRUSH) \
    X(plant, PLANTING_BRUSH) \
    X(clear, PLANTING_BRUSH) \
    X(dig, BORING_BRUSH) \
    X(fill, BORING_BRUSH) \
    X(road, NO_BRUSH) \
    X(prop, NO_BRUSH)

#define TOOL_ID(name, brush) TOOL_##name,
typedef enum tool_id { TOOLS(TOOL_ID) TOOL_COUNT } tool_id;

extern const char *const tool_names[TOOL_COUNT + 1];

// Tools of a kind share their brush.
typedef enum brush_kind {
    NO_BRUSH,
    SCULPTING_BRUSH,
    PAINTING_BRUSH,
    PLANTING_BRUSH,
    BORING_BRUSH,
    BRUSH_KINDS
} brush_kind;

typedef struct brush {
    float radius_m; // 0 until it is first fitted to the view
    float strength; // 0 to 1
    float falloff;  // the part of the radius over which it fades
} brush;

typedef struct tool_options {
    float height_m;     // to flatten to, or of the chosen point of a road
    float fixes_height; // otherwise each stroke flattens to the height where it begins
    float is_picking;   // the next press takes the height
    float layer;        // of the manifest, or -1 for the rules
    float road_layer, road_width_m, road_shoulder_m;
    float model, yaw_deg, scale; // of the next prop; the last two also of the chosen one
} tool_options;

typedef enum command {
    COMMAND_UNDO,
    COMMAND_REDO,
    COMMAND_APPLY,  // the options, to what is chosen
    COMMAND_FINISH, // lets go of it
    COMMAND_REMOVE,
    COMMAND_LOCK,
    COMMAND_UNLOCK,
} command;

typedef struct hand {
    const scene *scene;
    tool_id tool;
    brush *brush;
    tool_options options;
    bool has_pointer; // it is over the picture
    vec2s pointer;
    vec3s ray; // a unit vector
    bool has_hit;
    world_point hit;
    bool is_down;
} hand;

// Any function may be NULL.
typedef struct tool {
    void (*hover)(hand *hand); // before every frame

    // With the main button. All that is edited from a press to its release is one stroke.
    void (*press)(hand *hand);
    void (*drag)(hand *hand);
    void (*hold)(hand *hand, float elapsed_s);
    void (*release)(hand *hand);

    void (*right_click)(hand *hand);
    void (*command)(hand *hand, command command);
    void (*sketch)(const hand *hand, const sketch *sketch);
    void (*report)(const hand *hand, printer *out);
} tool;

extern const tool brush_tool, bore_tool, road_tool, prop_tool;

const hand *hand_now(void);

// Finds what is under the pointer now.
void hand_pick(hand *hand);

// How near the pointer is to a point, in heights of the picture.
float hand_distance_to(const hand *hand, world_point point);

// The number that paint has for a layer of the manifest; 0 for -1.
int paint_number_of(const hand *hand, float layer);

void hand_sketch(const sketch *sketch);
void hand_report(printer *out);
