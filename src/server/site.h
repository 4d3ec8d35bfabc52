// The files that a browser may have: the built-in client, and the public part of the world folder.
#pragma once

#include "server/response.h"

// `name` is the URL's path, decoded, without its first slash.
response site_file(const knoll_server *server, const char *name, bool takes_gzip);
