// The settings of render/settings.h by name, for links and controls.
#pragma once

#include "render/scene.h"

settings settings_defaults(void);

// NaN if there is no such setting.
float setting_get(const settings *settings, const char *name);

// Clamps the value to the setting's range. Ignores an unknown name, and NaN.
void setting_set(settings *settings, const char *name, float value);

// What one value of a setting is called, or NULL if it has no such value. `world` may be NULL.
const char *setting_choice(const manifest *world, const char *name, int value);
