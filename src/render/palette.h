// The layers' materials on the GPU. They arrive in the steps of formats/tiles.h, from the smallest.
#pragma once

#include "formats/tiles.h"
#include "render/scene.h"

// The steps that fit in memory. Those of larger mips are left out.
int palette_step_count(void);

// Those of them that this view can read. From high up, that is only the first.
int palette_steps_seen(const scene *scene);

void palette_write(const manifest *world, int step, int layer, const uint8_t *contents);

// Lets shaders read a step, once every layer has it.
void palette_reveal(const manifest *world, int step);

// The share of the world that each layer covers, which colours its surroundings.
void palette_set_shares(const manifest *world, const float *shares);
