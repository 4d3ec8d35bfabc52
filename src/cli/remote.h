// A replica's connection to a server, for a command that waits on it. It does not reconnect: once the
// connection is lost, the job has failed.
#pragma once

#include "world/replica.h"

typedef struct remote remote;

// `url` is what `knoll serve` printed, or a link. `authority_file` may be NULL for the system's.
remote *remote_open(job *job, replica *replica, const char *url, const char *authority_file);
void remote_close(remote *remote);

// Sends what the replica has to send and takes what has arrived. With `waits`, until something happens.
bool remote_service(remote *remote, bool waits);
