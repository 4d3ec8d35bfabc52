// The triangles of marching cubes (Lorensen and Cline, 1987), worked out from the cube's geometry.
//
// Bit `axis` of a corner's number says which end of that axis it is at. An edge's number is its lower
// corner's times 3, plus its axis.
#pragma once

#include "base/basics.h"

enum { CUBE_CORNERS = 8, CUBE_CASES = 1 << CUBE_CORNERS, CUBE_MAX_INDICES = 15 };

// Triangles with their corners on edges, anticlockwise as seen from the air.
typedef struct cube_case {
    uint8_t count;
    uint8_t edges[CUBE_MAX_INDICES];
} cube_case;

// `rock` has a bit for each corner that is in rock.
cube_case cube_case_of(int rock);
