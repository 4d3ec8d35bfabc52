#include "base/printer.h"

#include "base/memory.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

#ifdef __wasm__
// The client has only the C locale, and no environment for newlocale to read.
#define newlocale(...) NULL
#define uselocale(locale) (locale)
#define freelocale(locale) ((void)(locale))
#endif

void print(printer *printer, const char *format, ...) {
    locale_t outer = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    bytes *text = &printer->text;
    if (job_ok(printer->job) && RESERVE(printer->job, text->data, text->size + length + 1)) {
        va_start(arguments, format);
        vsnprintf((char *)text->data + text->size, length + 1, format, arguments);
        va_end(arguments);
        text->size += length;
    }
    freelocale(uselocale(outer));
}

void printer_free(printer *printer) {
    memory_free(printer->text.data);
}
