// Between sRGB and linear light. It also builds as WASM.
#pragma once

#include "base/float3.h"

float3 colour_of_srgb(float3 srgb);
float3 colour_of_bytes(const uint8_t srgb[3]);
void colour_to_bytes(float3 colour, uint8_t srgb[3]);
