// What a link or a control can set. One line here reaches C, the shaders (as frame.settings.NAME)
// and the link (as NAME=VALUE). docs/viewer.md lists them.
#pragma once

#include "render/shared.h"

// Name, default, lowest, highest.
#define SETTINGS(X) \
    X(hour, 16.4, 0, 24) \
    X(haze, 1, 0, 8) \
    X(clouds, 0.4, 0, 1) \
    X(exposure, 0, -4, 4) \
    X(sharpness, 0, 0, 32) /* of the triplanar blend; 0 is the world's own */ \
    X(relief, 1, 0, 2) \
    X(shadows, 1, 0, 1) \
    X(pom, 1, 0, 1) \
    X(amplitude, 1, 0, 8) /* scales every layer's relief */ \
    X(fade, 40, 1, 500)   /* metres at which parallax has gone */ \
    X(march, 0, 0, 1) \
    X(steps, 72, 2, 512) \
    X(secant, 1, 0, 1) \
    X(self_shadow, 1, 0, 1) \
    X(layer, -1, -1, 15) /* these five are the lab's */ \
    X(repeat, 0, 0, 100) \
    X(depth, 0, 0, 10) \
    X(solo, 0, 0, 4) \
    X(error, 0, 0, 1) \
    X(wind, 1, 0, 3) \
    X(wind_from, 250, -360, 360) /* a bearing in degrees */ \
    X(gusts, 1, 0, 2) \
    X(gust_speed, 3, 0, 12)       /* metres a second */ \
    X(plants, 1, 0, 2)            /* scales how far scattered plants are drawn */ \
    X(plant_detail, 1, 0.1, 1000) /* scales their size when a level of detail is chosen */ \
    X(mode, 0, 0, 2) \
    X(debug, 0, 0, 64) \
    X(samples, 0, 0, 256) /* frames that a still picture averages; 0 suits the adapter */ \
    X(baked, 1, 0, 1)     /* 0 composes every page here */ \
    X(pages, 0, 0, 4096)  /* uses only this much of the page cache; 0 is all */

#define SETTING_FIELD(name, initial, lowest, highest) FIELD(f32, name)
STRUCT(settings){SETTINGS(SETTING_FIELD)};

// A view for each layer follows these.
#define DEBUG_VIEWS(X) \
    X(none, 0) \
    X(albedo, 1) \
    X(pages, 2) \
    X(mesh, 3) \
    X(height, 4) \
    X(aspect, 5) \
    X(occlusion, 6) \
    X(slope, 7) /* these four in the order of the packed masks */ \
    X(curvature, 8) \
    X(cavity, 9) \
    X(flow, 10) \
    X(plants, 11)

#define DEBUG_CONSTANT(name, number) CONSTANT(DEBUG_##name, number);
DEBUG_VIEWS(DEBUG_CONSTANT)
CONSTANT(DEBUG_FIRST_LAYER, DEBUG_plants + 1);
