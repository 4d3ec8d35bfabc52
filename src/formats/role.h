// What a ground material is for. Default rules place layers by role, and each role has a built-in material.
#pragma once

typedef enum material_role {
    ROLE_ROCK,
    ROLE_GRASS,
    ROLE_DIRT, // also mud and gravel
    ROLE_MOSS, // also forest floor
    ROLE_SAND,
    ROLE_SNOW,
    ROLE_PAVING,
    ROLE_COUNT
} material_role;

// "rock", "grass", "dirt", "moss", "sand", "snow", "paving", NULL
extern const char *const role_names[ROLE_COUNT + 1];
