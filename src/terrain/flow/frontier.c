#include "terrain/flow/frontier.h"

#include "base/ranks.h"

#include <string.h>

typedef struct deferred_cells {
    alignas(64) cell_place *cells; // workers do not share a cache line
    size_t count;
} deferred_cells;

typedef struct window_cells {
    int window;
    size_t first, count;
} window_cells;

typedef struct frontier {
    const drainage *map;
    frontier_task *task;
    void *context;
    deferred_cells *deferred; // one a worker
    int round;
    int shift; // of this round's windows, to the north and west
    int windows_across, window_count;
    size_t *window_ends;
    cell_place *cells; // by window
    window_cells *visits;
    int visit_count;
} frontier;

// A guess, for the progress bar.
enum { VISITS_A_TILE = 5 };

void frontier_defer(const frontier_visit *visit, int cell) {
    const drainage *map = visit->map;
    deferred_cells *list = visit->deferred;
    int x = visit->area.x + cell % map->stride - DRAINAGE_APRON;
    int y = visit->area.y + cell / map->stride - DRAINAGE_APRON;
    if (x > 0 && y > 0 && x < map->width - 1 && y < map->height - 1 &&
        RESERVE(map->job, list->cells, list->count + 1)) {
        list->cells[list->count++] = (cell_place){x, y};
    }
}

static int window_of(const frontier *front, cell_place place) {
    int side = front->map->side;
    return (place.y + front->shift) / side * front->windows_across + (place.x + front->shift) / side;
}

// A counting sort, which empties the workers' lists.
static bool sort_into_visits(frontier *front) {
    const drainage *map = front->map;
    memset(front->window_ends, 0, front->window_count * sizeof *front->window_ends);
    for (int worker = 0; worker < map->job->run.threads; worker++) {
        for (size_t i = 0; i < front->deferred[worker].count; i++) {
            front->window_ends[window_of(front, front->deferred[worker].cells[i])]++;
        }
    }
    size_t total = 0;
    front->visit_count = 0;
    for (int window = 0; window < front->window_count; window++) {
        size_t count = front->window_ends[window];
        if (count > 0) {
            front->visits[front->visit_count++] = (window_cells){window, total, count};
        }
        front->window_ends[window] = total;
        total += count;
    }
    if (!RESERVE(map->job, front->cells, total)) {
        return false;
    }
    for (int worker = 0; worker < map->job->run.threads; worker++) {
        deferred_cells *list = &front->deferred[worker];
        for (size_t i = 0; i < list->count; i++) {
            front->cells[front->window_ends[window_of(front, list->cells[i])]++] = list->cells[i];
        }
        list->count = 0;
    }
    return true;
}

// A rank's share of the windows begins level with its share of the map.
static int first_window_of(const frontier *front, int rank) {
    const drainage *map = front->map;
    int rank_count = ranks_count(map->job);
    int64_t top = share_start(map->height, rank, rank_count) + front->shift;
    return rank == rank_count ? front->window_count
                              : (int)MIN(top * front->windows_across / map->side, front->window_count);
}

// Leaves this rank with the cells of its own share of the windows, as if its first worker had deferred them.
static bool deal_cells(frontier *front) {
    job *job = front->map->job;
    int rank_count = ranks_count(job);
    SCOPED size_t *starts = ALLOC(job, size_t, rank_count + 1);
    if (!starts) {
        return false;
    }
    for (int rank = 1; rank <= rank_count; rank++) {
        int first = first_window_of(front, rank);
        starts[rank] = first > 0 ? front->window_ends[first - 1] * sizeof(cell_place) : 0;
    }
    bytes received;
    bool is_dealt = ranks_deal(job, front->cells, starts, &received);
    memory_free(front->deferred[0].cells);
    front->deferred[0] = (deferred_cells){(cell_place *)received.data, received.size / sizeof(cell_place)};
    return is_dealt;
}

// In four rounds each cell is off the rims at least twice.
static bool plan_round(frontier *front) {
    static const int quarters[] = {0, 2, 1, 3};
    front->shift = quarters[++front->round % COUNT_OF(quarters)] * front->map->side / 4;
    return sort_into_visits(front) &&
           (ranks_count(front->map->job) == 1 || (deal_cells(front) && sort_into_visits(front)));
}

// The quarters of a tile that hold the cells and those next to them, within the window.
static rect surroundings(const frontier *front, window_cells visit) {
    const drainage *map = front->map;
    const cell_place *cells = front->cells + visit.first;
    cell_place low = cells[0];
    cell_place high = cells[0];
    for (size_t i = 1; i < visit.count; i++) {
        low = (cell_place){MIN(low.x, cells[i].x), MIN(low.y, cells[i].y)};
        high = (cell_place){MAX(high.x, cells[i].x), MAX(high.y, cells[i].y)};
    }
    int quarter = map->side / 4;
    int window_x = visit.window % front->windows_across * map->side - front->shift;
    int window_y = visit.window / front->windows_across * map->side - front->shift;
    int left = MAX((low.x / quarter - 1) * quarter, MAX(window_x, 0));
    int top = MAX((low.y / quarter - 1) * quarter, MAX(window_y, 0));
    int right = MIN((high.x / quarter + 2) * quarter, MIN(window_x + map->side, map->width));
    int bottom = MIN((high.y / quarter + 2) * quarter, MIN(window_y + map->side, map->height));
    return (rect){left, top, right - left, bottom - top};
}

static bool run_visit(void *context, int index, int worker) {
    const frontier *front = context;
    frontier_visit visit = {front->map, .round = front->round, worker, .deferred = &front->deferred[worker]};
    if (front->round == 0) {
        visit.area = drainage_tile(front->map, index);
    } else {
        visit.area = surroundings(front, front->visits[index]);
        visit.cells = front->cells + front->visits[index].first;
        visit.cell_count = (int)front->visits[index].count;
    }
    return front->task(front->context, &visit);
}

bool frontier_run(const drainage *map, const char *stage, frontier_task *task, void *context) {
    job *job = map->job;
    frontier front = {map, task, context, .windows_across = map->tiles_across + 1};
    front.window_count = front.windows_across * (map->tile_count / map->tiles_across + 1);
    SCOPED deferred_cells *deferred = front.deferred = ALLOC(job, deferred_cells, job->run.threads);
    SCOPED size_t *window_ends = front.window_ends = ALLOC(job, size_t, front.window_count);
    SCOPED window_cells *visits = front.visits = ALLOC(job, window_cells, front.window_count);

    bool going = job_stage(job, stage, (uint64_t)VISITS_A_TILE * map->tile_count) &&
                 ranks_for(job, map->tile_count, run_visit, &front);
    while (going && plan_round(&front) && ranks_most(job, front.visit_count) > 0) {
        ON_EACH_RANK(job) {
            going = parallel_for(job, front.visit_count, run_visit, &front);
        }
    }

    for (int worker = 0; deferred && worker < job->run.threads; worker++) {
        memory_free(deferred[worker].cells);
    }
    memory_free(front.cells);
    return job_ok(job);
}
