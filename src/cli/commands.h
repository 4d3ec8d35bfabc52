// Each command gets its own arguments, with its name first, and returns the exit status.
#pragma once

enum { EXIT_USAGE = 2 };

// clang-format off
#define COMMANDS(X) \
    X(demo, "generate, bake and serve a built-in world") \
    X(init, "write a commented recipe that fits a terrain") \
    X(bake, "turn a heightmap or a recipe into a world") \
    X(serve, "show a world in the browser") \
    X(edit, "script a served world") \
    X(backup, "copy a world's edits, also while it is served") \
    X(move, "move a world's edits between SQLite and PostgreSQL") \
    X(export, "write a world out for an engine") \
    X(masks, "write slope, flow and other masks as GeoTIFFs") \
    X(compress, "compress an image for GPUs") \
    X(info, "describe a heightmap, material folder, texture or world")
// clang-format on

#define DECLARE_COMMAND(name, summary) int command_##name(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)
