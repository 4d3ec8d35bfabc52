#include "world/cave_light.h"

#include <string.h>

enum {
    RANGE = UINT8_MAX,
    WIDE_TOLL = RANGE / (CAVE_SIDE - 1),
    NARROW_TOLL = 26,
    SHUT = UINT8_MAX, // rock, and open air, which has all the light already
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

static int toll_at(const cave_site *site, int x, int y, int z) {
    float room = is_open(site, x, y, z) ? -1 : cave_site_distance(site, x, y, z);
    return room < 0 ? SHUT : (int)(NARROW_TOLL - (NARROW_TOLL - WIDE_TOLL) * MIN(room / 2, 1));
}

static void offer(cave_light *light, const cave_site *site, int x, int y, int z, int left, int length) {
    int index = index_of(x, y, z);
    if (!light->tolls[index]) {
        light->tolls[index] = (uint8_t)toll_at(site, x, y, z);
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
    int beside = MIN(MIN(site->under_sky[z][MAX(x - 1, 0)], site->under_sky[z][MIN(x + 1, SITE_SIDE - 1)]),
                     MIN(site->under_sky[MAX(z - 1, 0)][x], site->under_sky[MIN(z + 1, SITE_SIDE - 1)][x]));
    int end = MIN(site->under_sky[z][x] - 1 - site->bottom, SITE_SIDE);
    for (int y = MAX(beside - site->bottom, 0); y < end; y++) {
        offer(light, site, x, y, z, RANGE, STRAIGHT);
    }
}

static void pass_on(cave_light *light, const cave_site *site, int index) {
    int x = index % SITE_SIDE;
    int z = index / SITE_SIDE % SITE_SIDE;
    int y = index / (SITE_SIDE * SITE_SIDE);
    int left = light->left[index];
    for (int to_y = MAX(y - 1, 0); to_y <= MIN(y + 1, SITE_SIDE - 1); to_y++) {
        for (int to_z = MAX(z - 1, 0); to_z <= MIN(z + 1, SITE_SIDE - 1); to_z++) {
            for (int to_x = MAX(x - 1, 0); to_x <= MIN(x + 1, SITE_SIDE - 1); to_x++) {
                if (light->left[index_of(to_x, to_y, to_z)] < left - WIDE_TOLL) {
                    offer(light, site, to_x, to_y, to_z, left,
                          step_lengths[(to_x != x) + (to_y != y) + (to_z != z)]);
                }
            }
        }
    }
}

void cave_light_spread(cave_light *light, const cave_site *site) {
    memset(light->left, 0, sizeof light->left);
    memset(light->tolls, 0, sizeof light->tolls);
    light->first = 0;
    for (int z = 0; z < SITE_SIDE; z++) {
        for (int x = 0; x < SITE_SIDE; x++) {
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
