#pragma once

#include "knoll/serve.h"

// Prints the URL, serves until Ctrl-C or SIGTERM, and returns the exit status.
int serve_until_interrupted(const knoll_serve_desc *desc);
