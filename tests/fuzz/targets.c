#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "column/digest.h"
#include "fuzz/fuzz.h"

/* A file's format is known by its bytes, so three targets differ only in their seeds. */
static const Target TARGETS[] = {
    {"query", fuzz_query, .has_words = true},
    {"csv", fuzz_csv, .has_words = true},
    {"parquet", fuzz_file, .has_offsets = true},
    {"ipc", fuzz_file, .has_offsets = true},
    {"vortex", fuzz_file, .has_offsets = true},
    {"zones", fuzz_zones, .has_offsets = true},
    {"state", fuzz_state, .has_offsets = true, .has_words = true},
    {"substrait", fuzz_substrait, .has_offsets = true},
    {"accumulator", fuzz_accumulator, .has_offsets = false},
    {"split", fuzz_split, .has_offsets = true},
};

const Target *target_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        if (strcmp(TARGETS[i].name, name) == 0) return &TARGETS[i];
    fprintf(stderr, "there is no fuzz target named '%s'\n", name);
    exit(2);
}

/* A bit for each of the lowest descriptors that are free. */
static uint64_t free_descriptors(void) {
    int taken[4];
    uint64_t bits = 0;
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        taken[i] = dup(STDERR_FILENO);
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        bits |= UINT64_C(1) << (taken[i] & 63);
        close(taken[i]);
    }
    return bits;
}

bool target_run(const Target *target, Trial trial) {
    sandbox_enter();
    uint64_t descriptors = free_descriptors();
    trial.hash = digest_text(0, trial.input);
    bool was_read = target->run(trial);
    if (blocks_held()) fault("%ld blocks have leaked", blocks_held());
    if (free_descriptors() != descriptors) fault("a descriptor has leaked");
    sandbox_leave();
    return was_read;
}

void fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("FAULT: ", stderr);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): started above. */
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    sandbox_leave(); /* libFuzzer saves the input where it was started */
    abort();
}

bool take_section(Text *rest, Text *section) {
    const char *end = memmem(rest->bytes, rest->length, SEPARATOR, strlen(SEPARATOR));
    if (!end) return false;
    *section = (Text){rest->bytes, (size_t)(end - rest->bytes)};
    size_t taken = section->length + strlen(SEPARATOR);
    *rest = (Text){rest->bytes + taken, rest->length - taken};
    return true;
}
