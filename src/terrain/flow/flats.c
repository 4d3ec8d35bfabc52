// Gives each cell of a flat its distance from the nearest drain, over the uneven costs of
// start_flats. Shortest distances are unique, so tiles cannot show. The search is Dijkstra's, on
// Dial's ring of buckets. A cost is paid on leaving a cell, so the first offer to a cell is its best.
#include "terrain/flow/frontier.h"

#include <stdlib.h>

enum {
    BUCKETS = FLAT_MAX_COST + 1,
    ON_RIM = FLAT_MAX_COST + 1, // a flag in a buffer of costs
    NO_CELL = 0,
    // How much further each round looks, for each cell of a tile's side. With no bound, distances
    // that a later round corrects would first be spread over whole lakes.
    REACH_A_CELL = 4,
};

typedef struct crossing {
    const plane *filled_m;
    plane *distances;
    plane costs;
    float *heights;
    uint8_t *bytes;
    int32_t *numbers;
} crossing;

// A cell, with the distance that it offers its neighbours.
typedef struct offer {
    int32_t distance, cell;
} offer;

typedef struct search {
    const frontier_visit *visit;
    int32_t *distances;
    uint8_t *costs;
    int32_t *next_in_bucket;
    int32_t buckets[BUCKETS];
    int waiting;
    int32_t *found; // cells reached at the present distance, gathered without a branch
    int found_count;
} search;

static void enqueue(search *search, int32_t cell) {
    int32_t *bucket = &search->buckets[(search->distances[cell] + search->costs[cell]) & (BUCKETS - 1)];
    search->next_in_bucket[cell] = *bucket;
    *bucket = cell;
    search->waiting++;
}

// Flats that touch are level with each other, and other cells hold NOT_FLAT, which nothing beats.
static inline __attribute__((always_inline)) void spread(search *search, offer from) {
    if (search->costs[from.cell] & ON_RIM) {
        frontier_defer(search->visit, from.cell);
        return;
    }
    int32_t *distances = search->distances;
    int32_t *found = search->found;
    int count = search->found_count;
    int stride = search->visit->map->stride;
#pragma GCC unroll 8
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        int32_t cell = from.cell + DIRECTION_Y[direction] * stride + DIRECTION_X[direction];
        int32_t known = distances[cell];
        distances[cell] = MIN(known, from.distance);
        found[count] = cell;
        count += known > from.distance;
    }
    search->found_count = count;
}

static int32_t take_bucket(search *search, int32_t distance) {
    int32_t first = search->buckets[distance & (BUCKETS - 1)];
    search->buckets[distance & (BUCKETS - 1)] = NO_CELL;
    return first;
}

// `offers` are in order. What is still waiting at `reach` is deferred.
static void run_search(search *search, const offer *offers, int offer_count, int32_t reach) {
    int taken = 0;
    for (int32_t now = FLAT_AT_DRAIN; search->waiting > 0 || taken < offer_count; now++) {
        now = search->waiting > 0 ? now : offers[taken].distance;
        if (now >= reach) {
            break;
        }
        for (; taken < offer_count && offers[taken].distance == now; taken++) {
            spread(search, offers[taken]);
        }
        for (int32_t cell = take_bucket(search, now); cell != NO_CELL; cell = search->next_in_bucket[cell]) {
            search->waiting--;
            spread(search, (offer){now, cell});
        }
        for (int i = 0; i < search->found_count; i++) {
            enqueue(search, search->found[i]);
        }
        search->found_count = 0;
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        for (int32_t cell = take_bucket(search, bucket); cell != NO_CELL;
             cell = search->next_in_bucket[cell]) {
            frontier_defer(search->visit, cell);
        }
    }
    for (; taken < offer_count; taken++) {
        frontier_defer(search->visit, offers[taken].cell);
    }
}

static void start_at_drains(crossing *cross, search *search) {
    const frontier_visit *visit = search->visit;
    const drainage *map = visit->map;
    rect area = visit->area;
    float *filled = OWN(map, cross->heights, 2 * visit->worker);
    float *ground = filled + map->buffer_cells;
    uint8_t *flat = search->costs + map->buffer_cells;
    buffer_read_heights(map, cross->filled_m, area, 2, filled);
    buffer_read(map, map->ground, area, 0, ground);
    BUFFER_LAUNCH(map, kernel_find_flats, area, 1, TYPED(filled), TYPED(flat));
    BUFFER_LAUNCH(map, kernel_start_flats, area, 0, TYPED(filled), TYPED(flat), TYPED(ground),
                  TYPED(search->distances), TYPED(search->costs));
    buffer_write(map, &cross->costs, area, search->costs);
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + area.width; cell < end; cell++) {
            if (search->distances[cell] == FLAT_AT_DRAIN) {
                enqueue(search, cell);
            }
        }
    }
}

static int nearest_first(const void *a, const void *b) {
    return ((const offer *)a)->distance - ((const offer *)b)->distance;
}

static void resume(crossing *cross, search *search, offer *offers) {
    const frontier_visit *visit = search->visit;
    buffer_read(visit->map, cross->distances, visit->area, 0, search->distances);
    buffer_read(visit->map, &cross->costs, visit->area, 0, search->costs);
    for (int i = 0; i < visit->cell_count; i++) {
        int cell = frontier_cell(visit, i);
        offers[i] = (offer){search->distances[cell] + search->costs[cell], cell};
    }
    qsort(offers, visit->cell_count, sizeof *offers, nearest_first);
}

static bool visit_flats(void *context, const frontier_visit *visit) {
    crossing *cross = context;
    const drainage *map = visit->map;
    rect area = visit->area;
    int64_t reach = (visit->round + 1) * (int64_t)REACH_A_CELL * map->side;
    if (reach > FLAT_UNREACHED - 2 * BUCKETS) {
        return job_fail(map->job, KNOLL_ERROR_INPUT,
                        "a level channel winds for over ten million cells; give the terrain some slope");
    }
    search search = {visit, .distances = OWN(map, cross->numbers, 3 * visit->worker),
                     .costs = OWN(map, cross->bytes, 2 * visit->worker),
                     .next_in_bucket = OWN(map, cross->numbers, 3 * visit->worker + 1),
                     .found = OWN(map, cross->numbers, 3 * visit->worker + 2)};
    SCOPED offer *offers = ALLOC(map->job, offer, visit->cell_count);
    if (!offers) {
        return false;
    }
    if (visit->round == 0) {
        start_at_drains(cross, &search);
    } else {
        resume(cross, &search, offers);
    }
    if (!job_ok(map->job)) {
        return false;
    }
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        search.costs[buffer_cell(map, at.x, at.y)] |= ON_RIM;
    }
    run_search(&search, offers, visit->cell_count, (int32_t)reach);
    buffer_write(map, cross->distances, area, search.distances);
    return true;
}

bool drainage_cross_flats(const drainage *map, const plane *filled_m, plane *distances) {
    SCOPED float *heights = BUFFERS(map, float, 2);
    SCOPED uint8_t *bytes = BUFFERS(map, uint8_t, 2);
    SCOPED int32_t *numbers = BUFFERS(map, int32_t, 3);
    crossing cross = {filled_m, distances, .heights = heights, bytes, numbers};
    bool done = plane_create(map->job, distances, map->width, map->height, sizeof(int32_t)) &&
                plane_create(map->job, &cross.costs, map->width, map->height, sizeof(uint8_t)) &&
                frontier_run(map, "cross flats", visit_flats, &cross);
    plane_free(&cross.costs);
    return done;
}
