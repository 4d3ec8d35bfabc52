#include "bake/keys.h"

const char baking_source_hash[] = {
#embed "source_hash.txt"
    , 0};
