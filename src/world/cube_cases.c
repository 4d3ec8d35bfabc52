// The surface meets each face in lines that depend on that face's corners alone, so two cubes always agree
// on the face they share. The lines join into loops, and each loop is filled with triangles.
#include "world/cube_cases.h"

#include <string.h>

enum { EDGE_NUMBERS = 3 * CUBE_CORNERS, MAX_LOOP = 12, NO_EDGE = -1, FORBIDDEN = 1000 };

static int edge_between(int corner, int other) {
    return (corner & other) * 3 + __builtin_ctz(corner ^ other);
}

// Going round a face anticlockwise from outside, a line leads from each edge that enters rock to the next
// that leaves it. So where a face has rock at two opposite corners, they stay apart.
static void link_face(int rock, int axis, int side, int next[EDGE_NUMBERS]) {
    int first = 1 << (axis + (side ? 1 : 2)) % 3;
    int second = 1 << (axis + (side ? 2 : 1)) % 3;
    int base = side << axis;
    int ring[4] = {base, base | first, base | first | second, base | second};
    for (int from = 0; from < 4; from++) {
        int last = (from + 1) % 4;
        if (rock >> ring[from] & 1 || !(rock >> ring[last] & 1)) {
            continue;
        }
        int entry = edge_between(ring[from], ring[last]);
        while (rock >> ring[(last + 1) % 4] & 1) {
            last = (last + 1) % 4;
        }
        next[entry] = edge_between(ring[last], ring[(last + 1) % 4]);
    }
}

// Along one axis, in half cells.
static int middle_of(int edge, int axis) {
    return edge % 3 == axis ? 1 : 2 * (edge / 3 >> axis & 1);
}

// Short diagonals make the best triangles. One that lay in a face could meet the next cube's.
static int diagonal_cost(int edge, int other) {
    int cost = 0;
    for (int axis = 0; axis < 3; axis++) {
        int gap = middle_of(edge, axis) - middle_of(other, axis);
        cost += gap == 0 && edge % 3 != axis ? FORBIDDEN : gap * gap;
    }
    return cost;
}

// Cuts off the cheapest ear until none is left.
static void fill_loop(int *loop, int count, cube_case *result) {
    for (; count >= 3; count--) {
        int ear = 0;
        int least = INT32_MAX;
        for (int i = 0; i < count; i++) {
            int cost = diagonal_cost(loop[(i + count - 1) % count], loop[(i + 1) % count]);
            ear = cost < least ? i : ear;
            least = MIN(least, cost);
        }
        for (int i = count - 1; i <= count + 1; i++) {
            result->edges[result->count++] = (uint8_t)loop[(ear + i) % count];
        }
        memmove(loop + ear, loop + ear + 1, (count - ear - 1) * sizeof *loop);
    }
}

cube_case cube_case_of(int rock) {
    int next[EDGE_NUMBERS];
    memset(next, NO_EDGE, sizeof next);
    for (int face = 0; face < 6; face++) {
        link_face(rock, face / 2, face % 2, next);
    }
    cube_case result = {0};
    for (int start = 0; start < EDGE_NUMBERS; start++) {
        int loop[MAX_LOOP];
        int count = 0;
        for (int edge = start; next[edge] != NO_EDGE;) {
            loop[count] = edge;
            edge = next[edge];
            next[loop[count++]] = NO_EDGE;
        }
        fill_loop(loop, count, &result);
    }
    return result;
}
