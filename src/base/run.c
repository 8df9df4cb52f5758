#include "base/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { REPORT_EVERY_MS = 20 };

/* Of one code: each of thousands of files may raise the same doubt. */
enum { MOST_WARNINGS = 100 };

void run_begin(Run *run) {
    run->starter = pthread_self();
    pthread_mutex_init(&run->lock, NULL);
}

void run_end(Run *run) {
    run_forget_warnings(run);
    pthread_mutex_destroy(&run->lock);
}

void run_needs(Run *run, size_t limit) {
    raise_to(&run->least_limit, limit);
}

static Status add_warning(Run *run, const char *code, const char *message) {
    Warning **end = &run->warnings;
    size_t alike = 0;
    for (; *end; end = &(*end)->next) {
        if (strcmp((*end)->message, message) == 0) return TOTUM_OK;
        alike += strcmp((*end)->code, code) == 0;
    }
    if (alike > MOST_WARNINGS) return TOTUM_OK;
    if (alike == MOST_WARNINGS)
        message = "there are more warnings of this kind, which are left out";
    size_t size = strlen(message) + 1;
    Warning *warning = memory_allocate(run->memory, sizeof *warning + size);
    if (!warning) return TOTUM_MEMORY;
    warning->next = NULL;
    warning->code = code;
    memcpy(warning->message, message, size);
    *end = warning;
    return TOTUM_OK;
}

Status run_warn(Run *run, const char *code, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    format_message(message, sizeof message, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&run->lock);
    Status status = add_warning(run, code, message);
    pthread_mutex_unlock(&run->lock);
    return status;
}

void run_forget_warnings(Run *run) {
    while (run->warnings) {
        Warning *next = run->warnings->next;
        memory_free(run->warnings);
        run->warnings = next;
    }
}

static uint64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

Status run_poll(Run *run, double fraction, Error *error) {
    if (run->progress && !run->cancelled && pthread_equal(run->starter, pthread_self())) {
        uint64_t now = milliseconds();
        if (now - run->last_report >= REPORT_EVERY_MS) {
            run->last_report = now;
            if (run->progress(run->progress_context, fraction)) run->cancelled = true;
        }
    }
    return run->cancelled ? FAIL(error, TOTUM_CANCELLED, "the query was cancelled") : TOTUM_OK;
}
