// A generated, tiling material for each role. They are the same bytes on any machine.
#pragma once

#include "builtin/canvas.h"
#include "formats/role.h"

typedef struct builtin_material {
    const char *name;
    float size_m, relief_m;
    float bump; // the share of the painted height that normals and occlusion show
    void (*paint)(const canvas *canvas);
} builtin_material;

extern const builtin_material builtin_materials[ROLE_COUNT];
