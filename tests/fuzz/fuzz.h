/* What the fuzz targets share. README.md has the form of each one's input. */
#ifndef TOTUM_TESTS_FUZZ_H
#define TOTUM_TESTS_FUZZ_H

#include "base/error.h"
#include "base/memory.h"

typedef struct Trial {
    Text input;
    uint64_t hash;    /* of the input */
    bool is_thorough; /* every check is made, where fuzzing makes one that the hash picks */
    bool is_sound;    /* no byte of it was mutated, so its statistics are true */
} Trial;

typedef struct Target {
    const char *name;
    bool (*run)(Trial trial); /* gives whether the input was read without an error */
    bool has_offsets;         /* so a mutation that moves bytes is nearly always refused at once */
    bool has_words;
} Target;

bool fuzz_query(Trial trial);
bool fuzz_substrait(Trial trial);
bool fuzz_file(Trial trial);
bool fuzz_csv(Trial trial);
bool fuzz_zones(Trial trial);
bool fuzz_state(Trial trial);
bool fuzz_accumulator(Trial trial);
bool fuzz_split(Trial trial);

/* ---- targets.c ---- */

/* Ends the program if there is none of that name. */
const Target *target_named(const char *name);

/* Runs it in the sandbox, and requires that it leaves no block and no descriptor behind. */
bool target_run(const Target *target, Trial trial);

_Noreturn void fault(const char *format, ...) PRINTF_LIKE(1, 2);

/* Whether to make this one of `count` further checks. */
static inline bool is_picked(Trial trial, size_t check, size_t count) {
    return trial.is_thorough || trial.hash % count == check;
}

/* Parts one section of an input from the next. */
#define SEPARATOR "\n----\n"

/* Takes the first section off `rest`. Gives false, and takes none, if there is only one. */
bool take_section(Text *rest, Text *section);

/* ---- sandbox.c: a temporary folder with a copy of tables/, where every target runs ---- */

#define TYPED_TABLE "typed.arrow"

void sandbox_enter(void);
void sandbox_leave(void);
void sandbox_write(const char *name, Text bytes);

/* Whether a path or a glob can lead to nothing outside it. */
bool sandbox_holds(const char *path);

/* Returned: free. Like copy_exactly, it has no room past its end. */
Text read_whole(const char *path);
Text copy_exactly(Text bytes);

/* ---- checks.c ---- */

#define MEMORY_LIMIT "64MiB"

/* One thread, a memory limit, and the counting allocator. A run that reports progress for long is
 * cancelled, as a few bytes may stand for any number of rows. Returned: totum_options_free. */
totum_options *options_new(void);
void options_set(totum_options *options, const char *name, const char *value);

/* Those, with what a first line "--NAME=VALUE..." of `input` says, which is taken off it. */
totum_options *options_from(Text *input);

long blocks_held(void);

/* Requires a failure to be coded and described. Gives whether there was none. */
bool succeeded(totum_status status, const totum_error *error);

/* Writers: into a Buffer, and to nowhere. */
int keep(void *buffer, const char *bytes, size_t length);
int discard(void *context, const char *bytes, size_t length);

typedef struct Answer {
    totum_status status;
    uint64_t rows;
    uint64_t digest;
} Answer;

Answer answer_of(const totum_frame *frame, const totum_options *options);
Answer answer_of_query(const char *text, const totum_frame *table, const totum_options *options);
Answer answer_of_states(totum_table *const *states, size_t count, const totum_options *options);

/* Where both are answers. `change` says how the second was made. */
void require_agreement(Answer first, Answer second, const char *change);

/* Runs the frame, and writes a short result in one format. */
void write_result(Trial trial, const totum_frame *frame, const totum_options *options);

#endif
