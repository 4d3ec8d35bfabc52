// Each rank keeps a band of whole rows as a plane of its own, in memory or in a file, and asks the others for
// rectangles of theirs. Rows of tiles are divided in the same way, so mostly it is aprons that travel.
#include "terrain/plane_bands.h"

#include "base/memory.h"
#include "base/ranks.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

// Bands are whole rows of blocks. A read of a few cells fetches its blocks, for the reads that will follow
// it.
enum { BLOCK_SIDE = 64, FEW_CELLS = 1024, KEPT_BLOCKS = 61 };

typedef struct kept_block {
    pthread_mutex_t lock;
    rect area;
    uint64_t version;
    uint8_t *values;
} kept_block;

struct plane_bands {
    job *job;
    network *network;
    int service;
    int width, height;
    size_t element_size;
    plane own;
    _Atomic uint64_t write_count; // by this rank
    kept_block kept[KEPT_BLOCKS];
};

// A question is an area, and for a write its values.
typedef struct band_question {
    rect area;
    uint8_t values[];
} band_question;

static int band_top(const plane_bands *bands, int rank) {
    int blocks_down = DIVIDE_UP(bands->height, BLOCK_SIDE);
    return MIN(share_start(blocks_down, rank, bands->network->count) * BLOCK_SIDE, bands->height);
}

static int keeper_of(const plane_bands *bands, int y) {
    return (int)((int64_t)(y / BLOCK_SIDE) * bands->network->count / DIVIDE_UP(bands->height, BLOCK_SIDE));
}

static rect in_own_band(const plane_bands *bands, rect area) {
    area.y -= band_top(bands, bands->network->rank);
    return area;
}

static size_t size_of_area(const plane_bands *bands, rect area) {
    return (size_t)area.width * area.height * bands->element_size;
}

static size_t answer_rank(void *context, bytes asked, void *answer) {
    plane_bands *bands = context;
    const band_question *question = (const band_question *)asked.data;
    rect area = in_own_band(bands, question->area);
    if (asked.size > sizeof *question) {
        plane_write(&bands->own, area, question->values, area.width);
        return 0;
    }
    plane_read(&bands->own, area, answer, area.width);
    return size_of_area(bands, area);
}

plane_bands *plane_bands_create(job *job, int width, int height, size_t element_size) {
    plane_bands *bands = ALLOC(job, plane_bands, 1);
    if (!bands) {
        return NULL;
    }
    *bands = (plane_bands){job, ranks_network(job), .width = width, height, element_size};
    for (int i = 0; i < KEPT_BLOCKS; i++) {
        pthread_mutex_init(&bands->kept[i].lock, NULL);
    }
    bands->service = network_offer(bands->network, answer_rank, bands);
    int rows = band_top(bands, ranks_own(job) + 1) - band_top(bands, ranks_own(job));
    ON_EACH_RANK(job) {
        plane_create(job, &bands->own, width, rows, element_size);
    }
    if (!ranks_agree(job, (int64_t)width << 32 | height)) {
        plane_bands_free(bands);
        return NULL;
    }
    return bands;
}

void plane_bands_free(plane_bands *bands) {
    if (!bands) {
        return;
    }
    ranks_meet(bands->job);
    if (bands->service >= 0) {
        network_withdraw(bands->network, bands->service);
    }
    for (int i = 0; i < KEPT_BLOCKS; i++) {
        memory_free(bands->kept[i].values);
    }
    plane_free(&bands->own);
    memory_free(bands);
}

static bool ask_keeper(const plane_bands *bands, band_question *question, size_t sent_size, bytes answer) {
    int keeper = keeper_of(bands, question->area.y);
    bytes asked = {(uint8_t *)question, sizeof *question + sent_size};
    return job_ok(bands->job) && (network_ask(bands->network, keeper, bands->service, asked, answer) ||
                                  job_fail(bands->job, KNOLL_ERROR_NONE, "rank %d failed", keeper));
}

// Part of a caller's rectangle, which lies in one band.
typedef struct piece {
    rect area;
    uint8_t *values;
    size_t stride_bytes;
} piece;

// From values that cover `source`, or zeros if there are none.
static void fill_piece(const plane_bands *bands, piece piece, rect source, const uint8_t *values) {
    size_t size = bands->element_size;
    for (int y = 0; y < piece.area.height; y++) {
        size_t first = (size_t)(piece.area.y + y - source.y) * source.width + piece.area.x - source.x;
        if (values) {
            memcpy(piece.values + y * piece.stride_bytes, values + first * size, piece.area.width * size);
        } else {
            memset(piece.values + y * piece.stride_bytes, 0, piece.area.width * size);
        }
    }
}

// `*values` grows to hold the area.
static bool fetch(const plane_bands *bands, rect area, uint8_t **values) {
    size_t size = size_of_area(bands, area);
    return RESERVE(bands->job, *values, size) &&
           ask_keeper(bands, &(band_question){area}, 0, (bytes){*values, size});
}

static void read_directly(plane_bands *bands, piece piece) {
    SCOPED uint8_t *values = NULL;
    bool is_fetched = fetch(bands, piece.area, &values);
    fill_piece(bands, piece, piece.area, is_fetched ? values : NULL);
}

// Between meetings, a rank may count on no writes but its own.
static void read_from_block(plane_bands *bands, piece piece) {
    int index = piece.area.y / BLOCK_SIDE * DIVIDE_UP(bands->width, BLOCK_SIDE) + piece.area.x / BLOCK_SIDE;
    rect area = tile_area(bands->width, bands->height, BLOCK_SIDE, index);
    uint64_t version = bands->network->reductions + bands->write_count;
    kept_block *block = &bands->kept[index % KEPT_BLOCKS];
    pthread_mutex_lock(&block->lock);
    if (block->version != version || block->area.x != area.x || block->area.y != area.y) {
        block->area = area;
        block->version = fetch(bands, area, &block->values) ? version : 0;
    }
    fill_piece(bands, piece, area, block->version ? block->values : NULL);
    pthread_mutex_unlock(&block->lock);
}

static void write_directly(plane_bands *bands, piece piece) {
    size_t size = size_of_area(bands, piece.area);
    size_t row_size = size / piece.area.height;
    SCOPED band_question *question = memory_alloc(bands->job, 1, sizeof *question + size);
    if (question) {
        question->area = piece.area;
        for (int y = 0; y < piece.area.height; y++) {
            memcpy(question->values + y * row_size, piece.values + y * piece.stride_bytes, row_size);
        }
        ask_keeper(bands, question, size, (bytes){0});
        bands->write_count++;
    }
}

typedef void piece_mover(plane_bands *bands, piece piece);

// Cuts along the edges of blocks, or else into what a message can hold.
static void move_remote(plane_bands *bands, piece whole, piece_mover *move) {
    rect area = whole.area;
    int most_cells = (int)((NETWORK_MESSAGE_BYTES - sizeof(band_question)) / bands->element_size);
    bool by_block = move == read_from_block;
    for (int y = 0, rows = 0; y < area.height; y += rows) {
        rows = MIN(area.height - y,
                   by_block ? BLOCK_SIDE - (area.y + y) % BLOCK_SIDE : MAX(most_cells / area.width, 1));
        for (int x = 0, columns = 0; x < area.width; x += columns) {
            columns = MIN(area.width - x, by_block ? BLOCK_SIDE - (area.x + x) % BLOCK_SIDE : most_cells);
            move(bands, (piece){{area.x + x, area.y + y, columns, rows},
                                whole.values + y * whole.stride_bytes + x * bands->element_size,
                                whole.stride_bytes});
        }
    }
}

static void move_area(plane_bands *bands, piece whole, piece_mover *move) {
    int end = whole.area.y + whole.area.height;
    for (piece part = whole; part.area.y < end; part.area.y += part.area.height) {
        int keeper = keeper_of(bands, part.area.y);
        part.area.height = MIN(band_top(bands, keeper + 1), end) - part.area.y;
        part.values = whole.values + (part.area.y - whole.area.y) * whole.stride_bytes;
        size_t stride = part.stride_bytes / bands->element_size;
        if (keeper != bands->network->rank) {
            move_remote(bands, part, move);
        } else if (move == write_directly) {
            plane_write(&bands->own, in_own_band(bands, part.area), part.values, stride);
        } else {
            plane_read(&bands->own, in_own_band(bands, part.area), part.values, stride);
        }
    }
}

void plane_bands_read(plane_bands *bands, rect area, uint8_t *values, size_t stride_bytes) {
    bool is_small = (int64_t)area.width * area.height <= FEW_CELLS;
    move_area(bands, (piece){area, values, stride_bytes}, is_small ? read_from_block : read_directly);
}

void plane_bands_write(plane_bands *bands, rect area, const uint8_t *values, size_t stride_bytes) {
    assert(ranks_count(bands->job) == 1 && "every rank would make this write; use ranks_for or ON_LEADER");
    move_area(bands, (piece){area, (uint8_t *)values, stride_bytes}, write_directly);
}
