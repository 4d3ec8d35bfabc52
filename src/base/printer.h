// Builds text in memory. Numbers get a decimal point, whatever locale the program has set.
#pragma once

#include "base/job.h"

typedef struct printer {
    job *job;
    bytes text; // followed by a zero byte once anything is printed; free it with memory_free
} printer;

// Does nothing once the job has failed, so check the job once, at the end.
void print(printer *printer, const char *format, ...) PRINTF_LIKE(2);

//     ON_EXIT(printer_free) printer out = {job};
void printer_free(printer *printer);
