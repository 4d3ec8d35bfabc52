// A plausible height for a picture that has only colours.
//
// The one thing assumed is that hollows are dark. Whatever else goes with darkness in this very picture, be
// it a hue or fine clutter, is then taken for a sign of depth too, as far as it does. So moss may lie above
// soil in one picture and between cobbles in another, and no weight is fitted to any scan.
#pragma once

#include "materials/texture_set.h"

bool height_from_colours(job *job, const texture_set *set, field *height);
