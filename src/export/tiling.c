#include "export/tiling.h"

#include <math.h>

// Tiles are as many cells wide as deep, so a narrow region takes several in a row instead of one
// whose short side is sampled far too finely.
enum { MOST_STRETCH = 4 };

bool tiling_fit(const export_work *work, const int *legal_cells, int usual_cells, tiling *tiling) {
    const export_source *source = work->source;
    int most_cells = work->desc->tile_size > 0 ? work->desc->tile_size - 1 : usual_cells;
    if (most_cells < legal_cells[0]) {
        return job_fail(work->job, KNOLL_ERROR_ARGUMENT, "the tile size for %s is at least %d", work->target,
                        legal_cells[0] + 1);
    }
    double cells_x = source->extent_x_m / source->spacing_x_m / SPACING_SLACK;
    double cells_z = source->extent_z_m / source->spacing_z_m / SPACING_SLACK;
    double wanted = fmin(fmax(cells_x, cells_z), MOST_STRETCH * fmin(cells_x, cells_z));
    while (legal_cells[0] < wanted && legal_cells[1] != 0 && legal_cells[1] <= most_cells) {
        legal_cells++;
    }
    int cells = legal_cells[0];
    double across = ceil(cells_x / cells);
    double down = ceil(cells_z / cells);
    if (across * down > MAX_TILES) {
        return job_fail(
            work->job, KNOLL_ERROR_INPUT,
            "%s: %.0f by %.0f tiles are over the limit of %d; give a smaller --region or a wider --spacing",
            work->desc->world, across, down, MAX_TILES);
    }
    *tiling = tiling_with_cells(source, &(struct tiling){.across = (int)across, .down = (int)down}, cells);
    return true;
}

tiling tiling_with_cells(const export_source *source, const tiling *tiling, int cells) {
    return (struct tiling){cells, tiling->across, tiling->down,
                           source_corners(source, tiling->across * cells, tiling->down * cells)};
}

rect tiling_points(const tiling *tiling, int tile) {
    int cells = tiling->cells;
    return (rect){tile % tiling->across * cells, tile / tiling->across * cells, cells + 1, cells + 1};
}

rect tiling_all_points(const tiling *tiling) {
    return (rect){0, 0, tiling->across * tiling->cells + 1, tiling->down * tiling->cells + 1};
}

// Not "x2_y0", which Unreal would join edge to edge, doubling the shared heights.
path tile_folder(int across, int down, int tile) {
    return across * down == 1 ? (path){""} : path_format("tiles/c%d_r%d/", tile % across, tile / across);
}
