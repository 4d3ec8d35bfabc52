// Keeps the ground's caches filled.
#pragma once

#include "base/basics.h"

// Whether the whole world shows, however coarsely. Nothing large should be fetched before that.
bool stream_has_first_view(void);
