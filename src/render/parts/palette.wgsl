// The world's layers.
#pragma once
#include "render/uniforms.h"

BOUND var<uniform> palette: palette_uniforms;
