// D8 accumulation tile by tile, after Barnes (2017, arXiv 1608.04431). Each tile reports what it
// sends over its border, and where water that enters at each rim cell leaves again. One graph of all
// rims then gives every tile its inflow.
#include "base/ranks.h"
#include "terrain/flow/drainage.h"

#include <string.h>

#define NO_RIM UINT32_MAX

typedef struct routing {
    const drainage *map;
    const plane *filled_m;
    plane *distances; // and then areas
    plane ways;       // bytes, from route_d8

    // For each cell on the rim of a tile: what enters there, and where that enters a tile next.
    _Atomic water *inflows;
    uint32_t *next_rims;

    float *floats;
    int32_t *numbers;
    uint8_t *way_buffers;
    water *totals;
} routing;

// The buffers of one worker.
typedef struct tile_work {
    const drainage *map;
    rect area;
    float *floats;
    uint8_t *ways;
    int32_t *links; // to the cell downstream; outlets and the apron link to themselves
    int32_t *queue;
    water *totals;
} tile_work;

static tile_work work_on(const routing *route, int index, int worker) {
    const drainage *map = route->map;
    return (tile_work){map,
                       drainage_tile(map, index),
                       OWN(map, route->floats, worker),
                       OWN(map, route->way_buffers, worker),
                       OWN(map, route->numbers, 2 * worker),
                       OWN(map, route->numbers, 2 * worker + 1),
                       OWN(map, route->totals, worker)};
}

static size_t first_rim_of(const drainage *map, int tile) {
    return (size_t)tile * 4 * map->side;
}

// The rim cell that a cell of the apron is in its own tile, or NO_RIM for a cell of this tile.
static uint32_t rim_beyond(const tile_work *tile, int cell) {
    const drainage *map = tile->map;
    int x = tile->area.x + cell % map->stride - DRAINAGE_APRON;
    int y = tile->area.y + cell / map->stride - DRAINAGE_APRON;
    int index = y / map->side * map->tiles_across + x / map->side;
    rect other = drainage_tile(map, index);
    if (other.x == tile->area.x && other.y == tile->area.y) {
        return NO_RIM;
    }
    return first_rim_of(map, index) +
           rim_index(other.width, other.height, (cell_place){x - other.x, y - other.y});
}

// Links the cells and gives each its own water.
static void start_tile(const tile_work *tile) {
    const drainage *map = tile->map;
    int steps[D8_NODATA + 1] = {0};
    memcpy(steps, map->steps, sizeof map->steps);
    int32_t *links = tile->links;
    water *totals = tile->totals;
    for (int y = -1; y <= tile->area.height; y++) {
        int cell = buffer_cell(map, 0, y);
        int inside_end = y >= 0 && y < tile->area.height ? cell + tile->area.width : cell;
        int row_end = cell + map->stride - 1;
        links[cell - 1] = cell - 1;
        totals[cell - 1] = 0;
        for (; cell < inside_end; cell++) {
            links[cell] = cell + steps[tile->ways[cell]];
            totals[cell] = tile->ways[cell] == D8_NODATA ? 0 : WATER_OF_A_CELL;
        }
        for (; cell < row_end; cell++) {
            links[cell] = cell;
            totals[cell] = 0;
        }
    }
    water_add_inflow(map, tile->area, totals, tile->floats);
}

// Gives each cell's water straight to the end of its path.
static void gather_at_ends(const tile_work *tile) {
    const drainage *map = tile->map;
    for (int y = 0; y < tile->area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + tile->area.width; cell < end; cell++) {
            tile->totals[tile->links[cell]] += tile->totals[cell];
        }
    }
}

static bool report_borders(void *context, int index, int worker) {
    routing *route = context;
    const drainage *map = route->map;
    tile_work tile = work_on(route, index, worker);
    rect area = tile.area;
    int32_t *distances = tile.queue;
    buffer_read_heights(map, route->filled_m, area, 1, tile.floats);
    buffer_read(map, route->distances, area, 1, distances);
    if (!job_ok(map->job)) {
        return false;
    }
    BUFFER_LAUNCH(map, kernel_route_d8, area, 0, TYPED(tile.floats), TYPED(distances), TYPED(tile.ways));
    buffer_write(map, &route->ways, area, tile.ways);

    start_tile(&tile);
    links_follow(tile.links, buffer_cell(map, 0, 0), buffer_cell(map, area.width, area.height - 1));
    gather_at_ends(&tile);
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        int end = tile.links[buffer_cell(map, at.x, at.y)];
        uint32_t next = route->next_rims[first_rim_of(map, index) + i] = rim_beyond(&tile, end);
        if (next != NO_RIM && tile.totals[end] != 0) {
            atomic_fetch_add(&route->inflows[next], tile.totals[end]);
            tile.totals[end] = 0;
        }
    }
    return true;
}

// Any number of rim cells may lead to one, so their donors are counted apart from the water.
static bool accumulate_rims(routing *route, size_t count) {
    SCOPED uint16_t *donors = ALLOC(route->map->job, uint16_t, count);
    if (!donors) {
        return false;
    }
    const uint32_t *next = route->next_rims;
    water *inflows = (water *)route->inflows;
    for (size_t rim = 0; rim < count; rim++) {
        if (next[rim] != NO_RIM) {
            donors[next[rim]]++;
        }
    }
    for (size_t start = 0; start < count; start++) {
        // A cell after `start` is left for the outer loop to reach.
        for (size_t rim = start; rim <= start && donors[rim] == 0 && next[rim] != NO_RIM; rim = next[rim]) {
            inflows[next[rim]] += inflows[rim];
            donors[next[rim]]--;
        }
    }
    return true;
}

// Kahn's topological order. A cell that links to itself is its own donor, and so is never ready.
static void accumulate_cells(const tile_work *tile) {
    const drainage *map = tile->map;
    const int32_t *links = tile->links;
    int32_t *queue = tile->queue;
    water *totals = tile->totals;
    int first = buffer_cell(map, -1, -1);
    int end = buffer_cell(map, tile->area.width + 1, tile->area.height);
    for (int cell = first; cell < end; cell++) {
        totals[links[cell]]++;
    }
    int queued = 0;
    for (int cell = first; cell < end; cell++) {
        queue[queued] = cell;
        queued += (totals[cell] & WATER_DONORS) == 0;
    }
    for (int taken = 0; taken < queued; taken++) {
        int32_t receiver = links[queue[taken]];
        water total = totals[receiver] += totals[queue[taken]] - 1;
        queue[queued] = receiver;
        queued += (total & WATER_DONORS) == 0;
    }
}

static bool accumulate_tile(void *context, int index, int worker) {
    routing *route = context;
    const drainage *map = route->map;
    tile_work tile = work_on(route, index, worker);
    rect area = tile.area;
    buffer_read(map, &route->ways, area, 0, tile.ways);
    if (!job_ok(map->job)) {
        return false;
    }
    start_tile(&tile);
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        tile.totals[buffer_cell(map, at.x, at.y)] += route->inflows[first_rim_of(map, index) + i];
    }
    accumulate_cells(&tile);
    water_write(map, route->distances, area, tile.totals, tile.floats);
    return true;
}

bool drainage_d8(const drainage *map, const plane *filled_m, plane *distances) {
    job *job = map->job;
    size_t rim_count = first_rim_of(map, map->tile_count);
    SCOPED _Atomic water *inflows = ALLOC(job, _Atomic water, rim_count);
    SCOPED uint32_t *next_rims = ALLOC(job, uint32_t, rim_count);
    SCOPED float *floats = BUFFERS(map, float, 1);
    SCOPED int32_t *numbers = BUFFERS(map, int32_t, 2);
    SCOPED uint8_t *way_buffers = BUFFERS(map, uint8_t, 1);
    SCOPED water *totals = BUFFERS(map, water, 1);
    if (!job_stage(job, "flow", 2 * (uint64_t)map->tile_count)) {
        return false;
    }
    memset(next_rims, 0xff, rim_count * sizeof *next_rims);
    routing route = {map,     filled_m,    distances, .inflows = inflows, next_rims, floats,
                     numbers, way_buffers, totals};
    bool done = plane_create(job, &route.ways, map->width, map->height, sizeof(uint8_t)) &&
                ranks_for(job, map->tile_count, report_borders, &route) &&
                ranks_combine(job, REDUCE_SUM, (water *)inflows, rim_count * sizeof *inflows) &&
                ranks_combine(job, REDUCE_AND, next_rims, rim_count * sizeof *next_rims) &&
                accumulate_rims(&route, rim_count) &&
                ranks_for(job, map->tile_count, accumulate_tile, &route);
    plane_free(&route.ways);
    return done;
}
