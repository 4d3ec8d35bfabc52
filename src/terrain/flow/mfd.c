// Multiple-direction accumulation. Shares are rounded, so they do not add up across tiles as D8's
// paths do: a cell is split only once all of its donors have given, however many rounds that takes.
#include "base/ranks.h"
#include "terrain/flow/frontier.h"

#include <math.h>
#include <string.h>

// In place of the shares of a cell on a visit's rim.
#define ON_RIM UINT32_MAX

// Later rounds mostly follow one river across their area, so they load only the patches that water reaches.
// Where each read is a call to the system or to another rank, patches are larger.
typedef struct patch_size {
    int width, height;
} patch_size;
static const patch_size near_patch = {32, 16}, far_patch = {64, 64};

enum { PREFETCHED_CELLS = 8 };

typedef struct sharing {
    const drainage *map;
    const plane *filled_m;
    plane *distances; // and then areas
    plane totals;     // water
    patch_size patch;
    float *floats;
    int32_t *numbers;
    uint32_t *shares;
    uint8_t *bytes;
    water *total_buffers;
} sharing;

typedef struct visit_work {
    sharing *share;
    const frontier_visit *visit;
    float *floats;
    int32_t *distances;
    uint32_t *low_shares, *high_shares;
    uint8_t *is_loaded;
    water *totals;
    int32_t *queue;
    int queued;
} visit_work;

// Parts and patches count from the corner of the visit's area.
static rect on_map(const visit_work *work, rect part) {
    return (rect){work->visit->area.x + part.x, work->visit->area.y + part.y, part.width, part.height};
}

static int offset_of(const visit_work *work, rect part) {
    return part.y * work->visit->map->stride + part.x;
}

static rect patch_at(const visit_work *work, int x, int y) {
    rect area = work->visit->area;
    x -= x % work->share->patch.width;
    y -= y % work->share->patch.height;
    return (rect){x, y, MIN(work->share->patch.width, area.width - x),
                  MIN(work->share->patch.height, area.height - y)};
}

// Shares are worked out again on each visit, since keeping them would take too much memory.
static void find_shares(const visit_work *work, rect part, int apron) {
    const drainage *map = work->visit->map;
    rect area = on_map(work, part);
    int at = offset_of(work, part);
    buffer_read_heights(map, work->share->filled_m, area, apron + 1, work->floats + at);
    buffer_read(map, work->share->distances, area, apron + 1, work->distances + at);
    BUFFER_LAUNCH(map, kernel_route_mfd, area, apron, TYPED(work->floats + at), TYPED(work->distances + at),
                  TYPED(work->low_shares + at), TYPED(work->high_shares + at));
}

static void mark_loaded(const visit_work *work, rect part) {
    const drainage *map = work->visit->map;
    rect area = work->visit->area;
    for (int y = part.y; y < part.y + part.height; y++) {
        int first = buffer_cell(map, part.x, y);
        memset(work->is_loaded + first, true, part.width);
        for (int x = 0; (y == 0 || y == area.height - 1) && x < part.width; x++) {
            work->low_shares[first + x] = ON_RIM;
        }
        work->low_shares[buffer_cell(map, 0, y)] = ON_RIM;
        work->low_shares[buffer_cell(map, area.width - 1, y)] = ON_RIM;
    }
}

static void load_patch_of(const visit_work *work, int cell) {
    const drainage *map = work->visit->map;
    rect patch = patch_at(work, cell % map->stride - DRAINAGE_APRON, cell / map->stride - DRAINAGE_APRON);
    find_shares(work, patch, 0);
    buffer_read(map, &work->share->totals, on_map(work, patch), 0, work->totals + offset_of(work, patch));
    mark_loaded(work, patch);
}

static void start_at_sources(visit_work *work) {
    const drainage *map = work->visit->map;
    rect area = work->visit->area;
    rect whole = {0, 0, area.width, area.height};
    uint8_t *donors = work->is_loaded;
    find_shares(work, whole, 1);
    BUFFER_LAUNCH(map, kernel_count_donors, area, 0, TYPED(work->low_shares), TYPED(work->high_shares),
                  TYPED(donors));
    const float *heights = work->floats;
    water *totals = work->totals;
    int32_t *queue = work->queue;
    float sea_level_m = map->params.sea_level_m;
    int queued = 0;
    for (int y = 0; y < area.height; y++) {
        for (int cell = buffer_cell(map, 0, y), end = cell + area.width; cell < end; cell++) {
            totals[cell] = isnan(heights[cell]) ? 0 : WATER_OF_A_CELL + donors[cell];
            queue[queued] = cell;
            queued += (donors[cell] == 0) & (heights[cell] > sea_level_m);
        }
    }
    work->queued = queued;
    water_add_inflow(map, area, totals, work->floats);
    mark_loaded(work, whole);
}

static void resume(visit_work *work) {
    memset(work->is_loaded, false, work->visit->map->buffer_cells);
    for (int i = 0; i < work->visit->cell_count; i++) {
        int cell = work->queue[work->queued++] = frontier_cell(work->visit, i);
        if (!work->is_loaded[cell]) {
            load_patch_of(work, cell);
        }
    }
}

static void share_out(const visit_work *work) {
    const drainage *map = work->visit->map;
    const uint32_t *low_shares = work->low_shares;
    const uint32_t *high_shares = work->high_shares;
    const uint8_t *is_loaded = work->is_loaded;
    water *totals = work->totals;
    int32_t *queue = work->queue;
    int queued = work->queued;
    for (int taken = 0; taken < queued; taken++) {
        int32_t soon = queue[MIN(taken + PREFETCHED_CELLS, queued - 1)];
        __builtin_prefetch(low_shares + soon);
        __builtin_prefetch(high_shares + soon);
        __builtin_prefetch(totals + soon - map->stride);
        __builtin_prefetch(totals + soon);
        __builtin_prefetch(totals + soon + map->stride);

        int32_t cell = queue[taken];
        if (low_shares[cell] == ON_RIM) {
            frontier_defer(work->visit, cell);
            continue;
        }
        uint64_t shares = low_shares[cell] | (uint64_t)high_shares[cell] << 32;
        water part = totals[cell] / (MFD_WHOLE << WATER_DONOR_BITS) << WATER_DONOR_BITS;
        water rest = totals[cell] - part * MFD_WHOLE; // goes to the first receiver
        while (shares) {
            int shift = __builtin_ctzll(shares) & ~7;
            int32_t receiver = cell + map->steps[shift / 8];
            if (__builtin_expect(!is_loaded[receiver], false)) {
                load_patch_of(work, receiver);
                if (!job_ok(map->job)) {
                    return;
                }
            }
            water total = totals[receiver] += part * (shares >> shift & 0xff) + rest - 1;
            queue[queued] = receiver;
            queued += (total & WATER_DONORS) == 0;
            shares &= ~((uint64_t)0xff << shift);
            rest = 0;
        }
    }
}

// Writes each run of loaded patches at once.
static void write_totals(const visit_work *work) {
    const drainage *map = work->visit->map;
    rect area = work->visit->area;
    for (int y = 0; y < area.height; y += work->share->patch.height) {
        for (int x = 0; x < area.width; x += work->share->patch.width) {
            rect run = patch_at(work, x, y);
            for (run.width = 0; x < area.width && work->is_loaded[buffer_cell(map, x, y)];
                 x += work->share->patch.width) {
                run.width += patch_at(work, x, y).width;
            }
            buffer_write(map, &work->share->totals, on_map(work, run), work->totals + offset_of(work, run));
        }
    }
}

static bool visit_cells(void *context, const frontier_visit *visit) {
    sharing *share = context;
    const drainage *map = visit->map;
    int worker = visit->worker;
    visit_work work = {share,
                       visit,
                       .floats = OWN(map, share->floats, worker),
                       .distances = OWN(map, share->numbers, 2 * worker),
                       .low_shares = OWN(map, share->shares, 2 * worker),
                       .high_shares = OWN(map, share->shares, 2 * worker + 1),
                       .is_loaded = OWN(map, share->bytes, worker),
                       .totals = OWN(map, share->total_buffers, worker),
                       .queue = OWN(map, share->numbers, 2 * worker + 1)};
    (visit->round == 0 ? start_at_sources : resume)(&work);
    if (job_ok(map->job)) {
        share_out(&work);
        write_totals(&work);
    }
    return job_ok(map->job);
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
    SCOPED int32_t *numbers = BUFFERS(map, int32_t, 2);
    SCOPED uint32_t *shares = BUFFERS(map, uint32_t, 2);
    SCOPED uint8_t *bytes = BUFFERS(map, uint8_t, 1);
    SCOPED water *totals = BUFFERS(map, water, 1);
    sharing share = {map, filled_m, distances, .floats = floats, numbers, shares, bytes, totals};
    bool done = plane_create(map->job, &share.totals, map->width, map->height, sizeof(water));
    share.patch = plane_is_in_memory(&share.totals) ? near_patch : far_patch;
    done = done && frontier_run(map, "flow", visit_cells, &share) &&
           ranks_for(map->job, map->tile_count, write_areas, &share);
    plane_free(&share.totals);
    return done;
}
