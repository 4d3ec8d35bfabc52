// Who may ask: the checks that every request passes before it is answered or upgraded.
#pragma once

#include "server/server.h"

// NULL if the request may go on, or else the reason to give.
const char *gate_objection(struct lws *request);
