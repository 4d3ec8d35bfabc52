#include "world/cave_light.h"

#include <string.h>

enum {
    RANGE = UINT8_MAX,
    WIDE_TOLL = RANGE / (CAVE_SIDE - 1),
    NARROW_TOLL = 26,
    STRAIGHT = 16,
};

// The length of a step along one, two and three axes.
static const int step_lengths[4] = {0, STRAIGHT, 23, 28};

static int index_of(int x, int y, int z) {
    return (y * SITE_SIDE + z) * SITE_SIDE + x;
}

static bool is_open(const cave_site *site, int x, int y, int z) {
    return site->bottom + y >= site->under_sky[z][x];
}

// Rock is shut, and so is open air, which has all the light already.
static void find_toll(cave_light *light, const cave_site *site, int index) {
    int x = index % SITE_SIDE;
    int z = index / SITE_SIDE % SITE_SIDE;
    int y = index / (SITE_SIDE * SITE_SIDE);
    float room = is_open(site, x, y, z) ? -1 : cave_site_distance(site, x, y, z);
    if (room < 0) {
        light->left[index] = RANGE;
    } else {
        light->tolls[index] = (uint8_t)(NARROW_TOLL - (NARROW_TOLL - WIDE_TOLL) * MIN(room / 2, 1));
    }
}

static void offer(cave_light *light, const cave_site *site, int index, int left, int length) {
    if (light->left[index] >= left - WIDE_TOLL * length / STRAIGHT) {
        return;
    }
    if (!light->tolls[index]) {
        find_toll(light, site, index);
    }
    left -= light->tolls[index] * length / STRAIGHT;
    if (left <= light->left[index]) {
        return;
    }
    light->left[index] = (uint8_t)left;
    if (!light->is_queued[index]) {
        light->is_queued[index] = true;
        light->queue[(light->first + light->count++) % SITE_NODES] = index;
    }
}

// Light enters a line of nodes from the side, wherever a neighbouring line is open.
static void let_in(cave_light *light, const cave_site *site, int x, int z) {
    int beside = MIN(MIN(site->under_sky[z][x - 1], site->under_sky[z][x + 1]),
                     MIN(site->under_sky[z - 1][x], site->under_sky[z + 1][x]));
    int end = MIN(site->under_sky[z][x] - 1 - site->bottom, SITE_SIDE);
    for (int y = MAX(beside - site->bottom, 0); y < end; y++) {
        offer(light, site, index_of(x, y, z), RANGE, STRAIGHT);
    }
}

static void pass_on(cave_light *light, const cave_site *site, int index) {
    int left = light->left[index];
#pragma GCC unroll 27
    for (int way = 0; way < 27; way++) {
        int x = way % 3 - 1;
        int y = way / 9 - 1;
        int z = way / 3 % 3 - 1;
        offer(light, site, index + index_of(x, y, z), left, step_lengths[x * x + y * y + z * z]);
    }
}

// What light loses, at the least, on its way to the middle chunk along one axis.
static uint8_t loss_from(int at) {
    return (uint8_t)MIN(WIDE_TOLL * MAX(MAX(CAVE_SIDE - at, at - 2 * CAVE_SIDE), 0), RANGE);
}

// A node takes only light that could still reach the middle chunk. So the site's faces take none.
static void darken(cave_light *light) {
    uint8_t across[SITE_SIDE];
    for (int x = 0; x < SITE_SIDE; x++) {
        across[x] = loss_from(x);
    }
    for (int row = 0; row < SITE_SIDE * SITE_SIDE; row++) {
        uint8_t least = MAX(across[row % SITE_SIDE], across[row / SITE_SIDE]);
        for (int x = 0; x < SITE_SIDE; x++) {
            light->left[row * SITE_SIDE + x] = MAX(across[x], least);
        }
    }
    memset(light->tolls, 0, sizeof light->tolls);
}

void cave_light_spread(cave_light *light, const cave_site *site) {
    darken(light);
    light->first = 0;
    for (int z = 1; z < SITE_SIDE - 1; z++) {
        for (int x = 1; x < SITE_SIDE - 1; x++) {
            let_in(light, site, x, z);
        }
    }
    while (light->count > 0) {
        int index = light->queue[light->first];
        light->first = (light->first + 1) % SITE_NODES;
        light->count--;
        light->is_queued[index] = false;
        pass_on(light, site, index);
    }
}

float cave_light_at(const cave_light *light, const cave_site *site, int x, int y, int z) {
    float share = is_open(site, x, y, z) ? 1 : (float)light->left[index_of(x, y, z)] / RANGE;
    return share * share;
}
