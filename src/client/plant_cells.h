// Keeps the cells around the camera scattered into render/plant_pool.h.
#pragma once

#include "plants/scatter.h"
#include "render/scene.h"

// Whether the ground is near enough that its plants may soon be seen.
bool plant_cells_are_near(const scene *scene);

// For a new library and an empty pool.
void plant_cells_start(const plant_library *library);

// They stay in sight until they have been scattered again. With a source, only its edited cells are.
void plant_cells_outdate(map_area area, const scatter_source *only_edited);

void plant_cells_drop_all(void);

typedef struct cells_progress {
    int activity;
    bool have_changed; // so they must be listed again
} cells_progress;

cells_progress plant_cells_update(const scene *scene, const scatter_source *source, float elapsed_s);

// Adds them to the pool's list, nearest first.
void plant_cells_list(const scene *scene);
