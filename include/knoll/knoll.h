// The whole public API. The library has no mutable globals, and never prints or exits.
#pragma once

#include "knoll/bake.h"
#include "knoll/common.h"
#include "knoll/compress.h"
#include "knoll/export.h"
#include "knoll/heightmap.h"
#include "knoll/info.h"
#include "knoll/masks.h"
#include "knoll/recipe.h"
#include "knoll/serve.h"
