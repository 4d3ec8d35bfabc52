// A part of the client, such as the camera or a tool, is one file that fills in whichever of these
// it needs. main.c lists the parts, and calls them in that order.
#pragma once

#include "render/scene.h"

// The numbers are web/input.ts's too.
typedef enum input_kind {
    INPUT_PRESS,   // `code` is the button
    INPUT_MOVE,    // of the pointer, whether or not a button is down
    INPUT_RELEASE, // `code` is the button
    INPUT_ZOOM,    // by the wheel or a pinch; `code` is hundredths of a notch, positive inwards
    INPUT_KEY_DOWN,
    INPUT_KEY_UP, // for both, `key` is a KeyboardEvent's code, such as "KeyW"
} input_kind;

// One finger is the left button, and two are the right.
typedef enum pointer_button { BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT } pointer_button;

typedef struct input_event {
    input_kind kind;
    int code;
    const char *key;
    float across, down; // the pointer, from 0 to 1 over the picture; see camera_ray
} input_event;

// What a part reports from its update, as bits.
typedef enum activity {
    ACTIVITY_MOVED = 1,    // the view, or something that the user is watching: draw now
    ACTIVITY_CHANGED = 2,  // the picture would differ
    ACTIVITY_WORKING = 4,  // update again soon
    ACTIVITY_WAITING = 8,  // not settled, but whatever is awaited will bring the next update
    ACTIVITY_BLOCKED = 16, // nothing can be drawn yet
} activity;

typedef struct client_part {
    // For each new world or device, after the renderer's passes were created.
    void (*start)(scene *scene);
    // Instead of that, when only the rules or what follows from them have changed. The passes stay.
    void (*restyle)(scene *scene);
    // True if it used the event, which later parts then do not see.
    bool (*input)(scene *scene, const input_event *event);
    // Before every frame. Returns activity bits.
    int (*update)(scene *scene, float elapsed_s);
} client_part;
