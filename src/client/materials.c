#include "client/materials.h"

#include "client/bake_reader.h"
#include "render/palette.h"

static int step, next_layer;

void materials_start(void) {
    step = next_layer = 0;
}

bool materials_have_any(void) {
    return step > 0;
}

int materials_load(const manifest *world, int step_count) {
    if (step >= step_count) {
        return 0;
    }
    // The later layers are asked for now, so that they download together.
    for (int layer = next_layer; layer < world->rules.layer_count; layer++) {
        bake_material(step, layer);
    }
    const uint8_t *contents = bake_material(step, next_layer);
    if (!contents) {
        return ACTIVITY_WAITING;
    }
    palette_write(world, step, next_layer++, contents);
    if (next_layer < world->rules.layer_count) {
        return ACTIVITY_WORKING;
    }
    palette_reveal(world, step++);
    next_layer = 0;
    return ACTIVITY_CHANGED | ACTIVITY_WORKING;
}
