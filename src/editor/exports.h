// The editor's entry points, which web/editor/editor.ts calls. Results last until the next call.
#pragma once

#include "client/host.h"

// room.c. Call one of these first, or neither for a world without edits.
// `identity` is the secret, or zeros, and then eight random bytes.
EXPORT(join) void editor_join(const uint8_t *identity);
EXPORT(showStill) void editor_show_still(void);

// The socket's side of world/replica.h.
EXPORT(socketOpened) void editor_socket_opened(void);
EXPORT(socketClosed) void editor_socket_closed(void);
EXPORT(socketReceived) bool editor_socket_received(const uint8_t *frame, size_t size);
EXPORT(nextToSend) const bytes *editor_next_to_send(void);

// NULL until the server has issued it.
EXPORT(secret) const uint8_t *editor_secret(void);
EXPORT(rename) bool editor_rename(const char *name);
EXPORT(ask) bool editor_ask(const char *text);

// hand.c. The names are in editor/hand.h.
EXPORT(chooseTool) void editor_choose_tool(const char *name);
EXPORT(setOption) void editor_set_option(const char *name, float value);
EXPORT(command) void editor_command(const char *name);

// report.c. Both are JSON, whose types are in web/editor/report.ts.
EXPORT(report) const char *editor_report(void);
EXPORT(sketch) const char *editor_sketch(void);

// swatches.c. SWATCH_SIDE squared RGBA texels, or NULL while they are on their way.
enum { SWATCH_SIDE = 64 };
EXPORT(layerSwatch) const uint8_t *editor_layer_swatch(int layer);
