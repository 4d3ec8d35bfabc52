// Tells the server where we are and what we watch, and shows the others.
#pragma once

#include "editor/sketch.h"

void visitors_sketch(sketch *sketch);
void visitors_report(printer *out);
