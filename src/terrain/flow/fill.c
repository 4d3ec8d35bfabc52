// Fills pits tile by tile, after Barnes (2016, arXiv 1606.06204). Neighbouring tiles share a seam one
// cell wide, whose low points are their gates. Each tile is filled as if its gates were outlets, and
// reports the passes between them. One graph of all gates then says how far each is under water.
#include "base/ranks.h"
#include "terrain/flow/basins.h"
#include "terrain/flow/drainage.h"

#include <math.h>
#include <string.h>

// Gate 0 is the ocean. Pass N leads from gate N to another; both are numbered across the whole map.
typedef struct tile_gates {
    pass *passes;
    uint32_t count;
} tile_gates;

typedef struct filling {
    const drainage *map;
    plane *filled_m;
    plane gates; // uint16: the gate of its tile that each cell drains to
    tile_gates *tiles;
    basin *all_gates;

    float *heights;
    uint8_t *marks;
    int32_t *marked, *links;
    uint16_t *gate_numbers;
    basin *basins;
    uint32_t *order;
    pass *passes;
} filling;

// By Euler's formula, saddles have under two hollows a cell between them. The rest is for the seams.
enum { PASSES_A_CELL = 3 };

typedef struct tile_work {
    const drainage *map;
    rect area; // with the seams to the east and south
    float *heights;
    uint8_t *marks;
    int32_t *marked;
    int marked_count;
    // Basins come first, each linked to itself. `cell_links` follow, and lead downhill to them.
    int32_t *links, *cell_links;
    basin_graph graph;
} tile_work;

static float land_height(const tile_work *tile, int cell) {
    return tile->heights[cell] > tile->map->params.sea_level_m ? tile->heights[cell] : -INFINITY;
}

static void add_basin(tile_work *tile, int cell) {
    int32_t index = (int32_t)tile->graph.basin_count++;
    tile->links[index] = tile->cell_links[cell] = index;
}

// A tile numbers the cells of its north and west seams.
static uint32_t gate_number(const drainage *map, int x, int y) {
    int tile = y / map->side * map->tiles_across + x / map->side;
    int along = y % map->side == 0 ? x % map->side : map->side + y % map->side;
    return 1 + (uint32_t)tile * 2 * map->side + along;
}

// On a seam, water runs only along it, so that both tiles find the same gates.
static void find_gates(tile_work *tile, pass *gates) {
    const drainage *map = tile->map;
    rect area = tile->area;
    gates[OCEAN_BASIN].from = OCEAN_BASIN;
    tile->graph.basin_count = 1;
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        int cell = buffer_cell(map, at.x, at.y);
        bool on_row = at.y == 0 || at.y == area.height - 1;
        bool corner = on_row && (at.x == 0 || at.x == area.width - 1);
        int step = on_row ? 1 : map->stride;
        float height = land_height(tile, cell);
        if (height == -INFINITY || area.x + at.x == 0 || area.y + at.y == 0) {
            tile->cell_links[cell] = OCEAN_BASIN;
        } else if (!corner && land_height(tile, cell - step) <= height) {
            tile->cell_links[cell] = map->buffer_cells + cell - step;
        } else if (!corner && land_height(tile, cell + step) < height) {
            tile->cell_links[cell] = map->buffer_cells + cell + step;
        } else {
            gates[tile->graph.basin_count].from = gate_number(map, area.x + at.x, area.y + at.y);
            add_basin(tile, cell);
        }
    }
}

// Leaves the saddles in `marked`, and each cell linked to its basin.
static void find_basins(tile_work *tile) {
    const drainage *map = tile->map;
    rect area = tile->area;
    const uint8_t *marks = tile->marks;
    int32_t *marked = tile->marked;
    int count = 0;
    for (int y = 1; y < area.height - 1; y++) {
        for (int cell = buffer_cell(map, 1, y), end = cell + area.width - 2; cell < end; cell++) {
            marked[count] = cell;
            count += marks[cell] != 0;
        }
    }
    tile->marked_count = 0;
    for (int i = 0; i < count; i++) {
        if (marks[marked[i]] == PIT_MARK) {
            add_basin(tile, marked[i]);
        } else {
            marked[tile->marked_count++] = marked[i];
        }
    }
    for (int y = 0; y < area.height; y++) {
        memset(tile->cell_links + buffer_cell(map, area.width, y), OCEAN_BASIN,
               (map->stride - area.width) * sizeof(int32_t));
    }
    links_follow(tile->links, map->buffer_cells + buffer_cell(map, 0, 0),
                 map->buffer_cells + buffer_cell(map, area.width, area.height - 1));
}

static void add_pass(tile_work *tile, int cell, int direction, float height_m) {
    pass found = {tile->cell_links[cell], tile->cell_links[cell + tile->map->steps[direction]], height_m};
    tile->graph.passes[tile->graph.pass_count] = found;
    tile->graph.pass_count += found.from != found.to;
}

// Away from seams, only saddles matter: elsewhere the lower neighbours already touch each other.
static void find_passes(tile_work *tile) {
    const drainage *map = tile->map;
    rect area = tile->area;
    for (int i = 0; i < tile->marked_count; i++) {
        int cell = tile->marked[i];
        for (unsigned hollows = tile->marks[cell]; hollows; hollows &= hollows - 1) {
            add_pass(tile, cell, __builtin_ctz(hollows), tile->heights[cell]);
        }
    }
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        int cell = buffer_cell(map, at.x, at.y);
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            int x = at.x + DIRECTION_X[direction];
            int y = at.y + DIRECTION_Y[direction];
            if (x >= 0 && x < area.width && y >= 0 && y < area.height) {
                float other = land_height(tile, cell + map->steps[direction]);
                add_pass(tile, cell, direction, MAX(land_height(tile, cell), other));
            }
        }
    }
}

static void raise_to_basin_levels(const tile_work *tile, rect area, uint16_t *gate_numbers) {
    float *heights = tile->heights;
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(tile->map, 0, y), end = cell + area.width; cell < end; cell++) {
            const basin *own = &tile->graph.basins[tile->cell_links[cell]];
            heights[cell] = MAX(own->level_m, heights[cell]);
            gate_numbers[cell] = (uint16_t)own->into;
        }
    }
}

static bool fill_to_gates(void *context, int index, int worker) {
    filling *fill = context;
    const drainage *map = fill->map;
    rect area = drainage_tile(map, index);
    int32_t *links = OWN(map, fill->links, 2 * worker);
    tile_work tile = {.map = map,
                      .area = {area.x, area.y, area.width + 1, area.height + 1},
                      .heights = OWN(map, fill->heights, worker),
                      .marks = OWN(map, fill->marks, worker),
                      .marked = OWN(map, fill->marked, worker),
                      .links = links,
                      .cell_links = links + map->buffer_cells,
                      .graph = {.basins = OWN(map, fill->basins, worker),
                                .order = OWN(map, fill->order, worker),
                                .passes = OWN(map, fill->passes, PASSES_A_CELL * worker)}};
    buffer_read_heights(map, map->ground, tile.area, 0, tile.heights);
    drainage linked = *map; // the kernel's cell indices must count from the start of `links`
    linked.params.first_cell = map->buffer_cells;
    BUFFER_LAUNCH(&linked, kernel_descent, tile.area, -1, TYPED(tile.heights), TYPED(tile.cell_links),
                  TYPED(tile.marks));

    find_gates(&tile, tile.graph.passes);
    tile_gates gates = {ALLOC(map->job, pass, tile.graph.basin_count), tile.graph.basin_count};
    if (!gates.passes) {
        return false;
    }
    memcpy(gates.passes, tile.graph.passes, gates.count * sizeof(pass));
    fill->tiles[index] = gates;

    find_basins(&tile);
    find_passes(&tile);
    basins_join(&tile.graph, gates.count);
    basins_settle(&tile.graph);
    uint16_t *gate_numbers = OWN(map, fill->gate_numbers, worker);
    raise_to_basin_levels(&tile, area, gate_numbers);
    buffer_write(map, fill->filled_m, area, tile.heights);
    buffer_write(map, &fill->gates, area, gate_numbers);

    tile.graph.basin_count = gates.count;
    basins_join(&tile.graph, 1);
    for (uint32_t i = 0; i < gates.count; i++) {
        gates.passes[i].to = gates.passes[tile.graph.basins[i].into].from;
        gates.passes[i].height_m = tile.graph.basins[i].level_m;
    }
    return true;
}

// Lists the passes of all tiles. Those of tiles that other ranks filled are then kept here too.
static bool gather_passes(filling *fill, basin_graph *graph) {
    job *job = fill->map->job;
    int tile_count = fill->map->tile_count;
    SCOPED uint32_t *counts = ALLOC(job, uint32_t, tile_count);
    for (int i = 0; counts && i < tile_count; i++) {
        counts[i] = fill->tiles[i].count;
    }
    if (!counts || !ranks_combine(job, REDUCE_OR, counts, tile_count * sizeof *counts)) {
        return false;
    }
    for (int i = 0; i < tile_count; i++) {
        graph->pass_count += counts[i];
    }
    pass *all = graph->passes = ALLOC(job, pass, graph->pass_count);
    for (size_t i = 0, first = 0; all && i < (size_t)tile_count; first += counts[i++]) {
        if (fill->tiles[i].passes) {
            memcpy(all + first, fill->tiles[i].passes, counts[i] * sizeof(pass));
        }
    }
    if (!all || !ranks_combine(job, REDUCE_OR, all, graph->pass_count * sizeof(pass))) {
        return false;
    }
    for (size_t i = 0, first = 0; i < (size_t)tile_count; first += counts[i++]) {
        tile_gates *tile = &fill->tiles[i];
        if (!tile->passes && RESERVE(job, tile->passes, counts[i])) {
            tile->count = counts[i];
            memcpy(tile->passes, all + first, counts[i] * sizeof(pass));
        }
    }
    return job_ok(job);
}

static bool find_gate_levels(filling *fill) {
    const drainage *map = fill->map;
    basin_graph graph = {.basin_count = 1 + (uint32_t)map->tile_count * 2 * map->side};
    bool is_gathered = gather_passes(fill, &graph);
    SCOPED pass *passes = graph.passes;
    SCOPED uint32_t *order = graph.order = ALLOC(map->job, uint32_t, graph.basin_count);
    fill->all_gates = graph.basins = ALLOC(map->job, basin, graph.basin_count);
    if (!is_gathered || !order || !graph.basins) {
        return false;
    }
    basins_join(&graph, 1);
    basins_settle(&graph);
    return true;
}

static bool raise_to_gate_levels(void *context, int index, int worker) {
    filling *fill = context;
    const drainage *map = fill->map;
    rect area = drainage_tile(map, index);
    float *heights = OWN(map, fill->heights, worker);
    uint16_t *gate_numbers = OWN(map, fill->gate_numbers, worker);
    basin *gates = OWN(map, fill->basins, worker);
    for (uint32_t i = 0; i < fill->tiles[index].count; i++) {
        gates[i] = fill->all_gates[fill->tiles[index].passes[i].from];
    }
    buffer_read(map, fill->filled_m, area, 0, heights);
    buffer_read(map, &fill->gates, area, 0, gate_numbers);
    if (!job_ok(map->job)) {
        return false;
    }
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + area.width; cell < end; cell++) {
            heights[cell] = MAX(gates[gate_numbers[cell]].level_m, heights[cell]);
        }
    }
    buffer_write(map, fill->filled_m, area, heights);
    return true;
}

bool drainage_fill(const drainage *map, plane *filled_m) {
    job *job = map->job;
    SCOPED tile_gates *tiles = ALLOC(job, tile_gates, map->tile_count);
    SCOPED float *heights = BUFFERS(map, float, 1);
    SCOPED uint8_t *marks = BUFFERS(map, uint8_t, 1);
    SCOPED int32_t *marked = BUFFERS(map, int32_t, 1);
    SCOPED int32_t *links = BUFFERS(map, int32_t, 2);
    SCOPED uint16_t *gate_numbers = BUFFERS(map, uint16_t, 1);
    SCOPED basin *basins = BUFFERS(map, basin, 1);
    SCOPED uint32_t *order = BUFFERS(map, uint32_t, 1);
    SCOPED pass *passes = BUFFERS(map, pass, PASSES_A_CELL);
    filling fill = {map,    filled_m, .tiles = tiles, .heights = heights, marks, marked, links, gate_numbers,
                    basins, order,    passes};

    bool done = job_stage(job, "fill pits", 2 * (uint64_t)map->tile_count) &&
                plane_create(job, filled_m, map->width, map->height, sizeof(float)) &&
                plane_create(job, &fill.gates, map->width, map->height, sizeof(uint16_t)) &&
                ranks_for(job, map->tile_count, fill_to_gates, &fill) && find_gate_levels(&fill) &&
                ranks_for(job, map->tile_count, raise_to_gate_levels, &fill);

    for (int i = 0; tiles && i < map->tile_count; i++) {
        memory_free(tiles[i].passes);
    }
    memory_free(fill.all_gates);
    plane_free(&fill.gates);
    return done;
}
