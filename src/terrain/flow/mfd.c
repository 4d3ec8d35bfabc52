// Multiple-direction accumulation. Shares are rounded, so they do not add up across tiles as D8's
// paths do: a cell is split only once all of its donors have given, however many rounds that takes.
#include "base/ranks.h"
#include "terrain/flow/frontier.h"

#include <math.h>

// In place of the shares of a cell on a visit's rim.
#define ON_RIM UINT32_MAX

typedef struct sharing {
    const drainage *map;
    const plane *filled_m;
    plane *distances; // and then areas
    plane totals;     // water
    float *floats;
    int32_t *numbers;
    uint32_t *shares;
    uint8_t *donors;
    water *total_buffers;
} sharing;

typedef struct visit_work {
    const frontier_visit *visit;
    float *floats;
    uint32_t *low_shares, *high_shares;
    water *totals;
    int32_t *queue;
    int queued;
} visit_work;

static void start_at_sources(visit_work *work, uint8_t *donors) {
    const drainage *map = work->visit->map;
    rect area = work->visit->area;
    BUFFER_LAUNCH(map, kernel_count_donors, area, 0, TYPED(work->low_shares), TYPED(work->high_shares),
                  TYPED(donors));
    int queued = 0;
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + area.width; cell < end; cell++) {
            work->totals[cell] = isnan(work->floats[cell]) ? 0 : WATER_OF_A_CELL + donors[cell];
            work->queue[queued] = cell;
            queued += (donors[cell] == 0) & (work->floats[cell] > map->params.sea_level_m);
        }
    }
    work->queued = queued;
    water_add_inflow(map, area, work->totals, work->floats);
}

static void share_out(const visit_work *work) {
    const drainage *map = work->visit->map;
    water *totals = work->totals;
    int32_t *queue = work->queue;
    int queued = work->queued;
    for (int taken = 0; taken < queued; taken++) {
        int32_t cell = queue[taken];
        if (work->low_shares[cell] == ON_RIM) {
            frontier_defer(work->visit, cell);
            continue;
        }
        uint64_t shares = work->low_shares[cell] | (uint64_t)work->high_shares[cell] << 32;
        water part = totals[cell] / (MFD_WHOLE << WATER_DONOR_BITS) << WATER_DONOR_BITS;
        water rest = totals[cell] - part * MFD_WHOLE; // goes to the first receiver
        while (shares) {
            int shift = __builtin_ctzll(shares) & ~7;
            int32_t receiver = cell + map->steps[shift / 8];
            water total = totals[receiver] += part * (shares >> shift & 0xff) + rest - 1;
            queue[queued] = receiver;
            queued += (total & WATER_DONORS) == 0;
            shares &= ~((uint64_t)0xff << shift);
            rest = 0;
        }
    }
}

// Shares are worked out again on each visit, which is as quick as fetching them would be.
static bool visit_cells(void *context, const frontier_visit *visit) {
    sharing *share = context;
    const drainage *map = visit->map;
    rect area = visit->area;
    int worker = visit->worker;
    visit_work work = {visit,
                       OWN(map, share->floats, worker),
                       OWN(map, share->shares, 2 * worker),
                       OWN(map, share->shares, 2 * worker + 1),
                       OWN(map, share->total_buffers, worker),
                       OWN(map, share->numbers, worker)};
    int32_t *distances = work.queue;
    int apron = visit->round == 0 ? 2 : 0; // only counting donors looks outside the area
    buffer_read_heights(map, share->filled_m, area, apron, work.floats);
    buffer_read(map, share->distances, area, apron, distances);
    BUFFER_LAUNCH(map, kernel_route_mfd, area, apron - 1, TYPED(work.floats), TYPED(distances),
                  TYPED(work.low_shares), TYPED(work.high_shares));
    if (visit->round == 0) {
        start_at_sources(&work, OWN(map, share->donors, worker));
    } else {
        buffer_read(map, &share->totals, area, 0, work.totals);
        for (int i = 0; i < visit->cell_count; i++) {
            work.queue[work.queued++] = frontier_cell(visit, i);
        }
    }
    if (!job_ok(map->job)) {
        return false;
    }
    for (int i = 0; i < rim_length(area.width, area.height); i++) {
        cell_place at = rim_place(area.width, area.height, i);
        work.low_shares[buffer_cell(map, at.x, at.y)] = ON_RIM;
    }
    share_out(&work);
    buffer_write(map, &share->totals, area, work.totals);
    return true;
}

static bool write_areas(void *context, int index, int worker) {
    sharing *share = context;
    const drainage *map = share->map;
    rect area = drainage_tile(map, index);
    water *totals = OWN(map, share->total_buffers, worker);
    buffer_read(map, &share->totals, area, 0, totals);
    water_write(map, share->distances, area, totals, OWN(map, share->floats, worker));
    return true;
}

bool drainage_mfd(const drainage *map, const plane *filled_m, plane *distances) {
    SCOPED float *floats = BUFFERS(map, float, 1);
    SCOPED int32_t *numbers = BUFFERS(map, int32_t, 1);
    SCOPED uint32_t *shares = BUFFERS(map, uint32_t, 2);
    SCOPED uint8_t *donors = BUFFERS(map, uint8_t, 1);
    SCOPED water *totals = BUFFERS(map, water, 1);
    sharing share = {map, filled_m, distances, .floats = floats, numbers, shares, donors, totals};
    bool done = plane_create(map->job, &share.totals, map->width, map->height, sizeof(water)) &&
                frontier_run(map, "flow", visit_cells, &share) &&
                ranks_for(map->job, map->tile_count, write_areas, &share);
    plane_free(&share.totals);
    return done;
}
