#include "knoll/common.h"

const char *knoll_version(void) {
    return KNOLL_VERSION;
}
