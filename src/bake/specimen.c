#include "bake/specimen.h"

#include "bake/run.h"
#include "base/memory.h"

#include <string.h>

static bool write_inputs(job *job, const char *folder, const material_source *material, path *recipe) {
    static const float heights_m[] = {1, 2, 3, 2, 3, 4, 3, 4, 5};
    path text = path_format("heightmap: {file: ground.r32, size: 3, cell_size_m: 16}\n"
                            "resolution: %d\n"
                            "plants: none\n"
                            "layers: {name: '%s', material: '%s'}\n",
                            RECIPE_MIN_RESOLUTION, material->name, material->reference.text);
    *recipe = path_format("%s/recipe.yaml", folder);
    return folder_create(job, folder) && file_write(job, recipe->text, text.text, strlen(text.text)) &&
           file_write(job, path_format("%s/ground.r32", folder).text, heights_m, sizeof heights_m);
}

bool specimen_bake(job *job, const char *world_folder, const char *polyhaven_id) {
    // This refuses any id that is not fit for a folder's name, or for a recipe.
    SCOPED material_source *material = ALLOC(job, material_source, 1);
    if (!material || !material_find(job, path_format("polyhaven:%s", polyhaven_id).text, material)) {
        return false;
    }
    path folder = path_format("%s/" SPECIMENS_FOLDER "/%s", world_folder, polyhaven_id);
    path recipe;
    ON_EXIT(plan_free) plan *plan = ALLOC(job, struct plan, 1);
    return plan && write_inputs(job, folder.text, material, &recipe) &&
           bake_run(job, &(knoll_bake_desc){.heightmap = recipe.text, .output = folder.text}, plan);
}
