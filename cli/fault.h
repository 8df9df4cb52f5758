/* Failures of the program's own, in the library's form. */
#ifndef TOTUM_CLI_FAULT_H
#define TOTUM_CLI_FAULT_H

#include <stdbool.h>

#include "totum.h"

#define TRY(call)                                      \
    do {                                               \
        totum_status try_status = (call);              \
        if (try_status != TOTUM_OK) return try_status; \
    } while (0)

void set_fault(totum_error *error, totum_status code, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#define FAULT(error, code, hint, ...) (set_fault(error, code, hint, __VA_ARGS__), (code))
#define OUT_OF_MEMORY(error) FAULT(error, TOTUM_MEMORY, "", "out of memory")
#define WRONG_CALL(error, hint, ...) FAULT(error, TOTUM_USAGE, hint, __VA_ARGS__)

#endif
