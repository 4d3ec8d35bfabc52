// Masks on a heightmap's own grid, for knoll/masks.h.
#pragma once

// NULL-terminated, in the order of knoll_mask. Each is also its file's name.
extern const char *const mask_file_names[];
