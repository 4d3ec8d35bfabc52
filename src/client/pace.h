// Spreads work that can wait over frames, by the clock. A frame's allowance starts once the camera has moved.
#pragma once

// Whether this frame can afford to start another piece of work. What shows an edit may take longer.
bool pace_has_time(bool shows_edit);
