// Bakes a heightmap or a recipe: bake INPUT WORLD
#include <knoll/knoll.h>
#include <stdio.h>

static void show_stage(void *user, const char *stage, double seconds) {
    fprintf(user, "%s took %.2f s\n", stage, seconds);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bake INPUT WORLD\n", stderr);
        return 2;
    }
    knoll_bake_desc desc = knoll_bake_defaults();
    desc.heightmap = argv[1];
    desc.output = argv[2];
    desc.run.stage_done = show_stage;
    desc.run.user = stdout;

    knoll_error error;
    if (!knoll_bake(&desc, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
