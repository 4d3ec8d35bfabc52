// The client's entry points, which web/client.ts calls.
#pragma once

#include "client/host.h"
#include "client/part.h"

// With a device: at first, and again whenever one was lost. The world and the camera stay.
EXPORT(start) void client_start(bool is_software);

typedef enum frame_result {
    FRAME_AGAIN = 1,   // call again, even if nothing happens meanwhile
    FRAME_SETTLED = 2, // the view is fully streamed and drawn
} frame_result;

// Updates every part, and draws if that would show anything new. Returns frame_result bits.
EXPORT(frame) int client_frame(double now_s);

// Shows the parallax lab instead of the world. Call it before the first frame.
EXPORT(enterLab) void client_enter_lab(void);

EXPORT(redraw) void client_redraw(void);
EXPORT(resize) void client_resize(int width, int height);

// Stops the clock at this time. NaN lets it run.
EXPORT(freeze) void client_freeze(double time_s);

// See input_event. Returns whether a part used it.
EXPORT(input) bool client_input(input_kind kind, int code, const char *key, float across, float down);

EXPORT(place) void client_place(double x_m, double y_m, double z_m, float yaw_deg, float pitch_deg);

// One of those five numbers, as they are now.
EXPORT(placement) double client_placement(int index);

// NaN until there is a world.
EXPORT(groundHeight) double client_ground_height(double x_m, double z_m);

// See client/settings.h.
EXPORT(get) float client_get(const char *name);
EXPORT(set) void client_set(const char *name, float value);
EXPORT(choice) const char *client_choice(const char *name, int value);
