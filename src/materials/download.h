// HTTP downloads into memory, through libcurl, which is loaded on first use.
#pragma once

#include "base/job.h"

// Follows redirects, and tries again after a cut transfer or a busy server. Anything but the whole
// body of a 200 answer fails the job, with a message that starts with `subject`.
// Free `body->data` with memory_free.
bool download(job *job, const char *subject, const char *url, size_t limit_bytes, bytes *body);
