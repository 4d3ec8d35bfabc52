#include "formats/role.h"

const char *const role_names[ROLE_COUNT + 1] = {
    [ROLE_ROCK] = "rock", [ROLE_GRASS] = "grass", [ROLE_DIRT] = "dirt",     [ROLE_MOSS] = "moss",
    [ROLE_SAND] = "sand", [ROLE_SNOW] = "snow",   [ROLE_PAVING] = "paving",
};
