// Takes uneven light out of a photograph or a generated picture.
#pragma once

#include "materials/texture_set.h"

// Divides the colours by a smooth fit to their brightness, if that varies enough to show when the
// picture repeats. The fit is too stiff to follow stones and patches. A picture that `tiles`
// still does afterwards.
void lighting_level(texture_set *set, bool tiles);
