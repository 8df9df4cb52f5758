/* What a command line asks for. */
#ifndef TOTUM_CLI_CALL_H
#define TOTUM_CLI_CALL_H

#include <stdbool.h>

#include "fault.h"
#include "grammar.h"

typedef struct Call {
    Command command;
    const char *operand; /* NULL for none */
    const char **files;  /* of index and merge, which take any number */
    size_t file_count;
    /* The last value of each option: "true" for one that takes none, NULL where it is not given. */
    const char *flags[FLAG_COUNT];
    totum_options *options;
    totum_named_frame *tables;
    const char **table_paths;
    size_t table_count;
    const totum_frame **states; /* of merge: one for each of `files` */
} Call;

/* Fills `call`, which starts as zeros and borrows from `arguments`. Free it after a failure too.
 * Any way of asking for help sets FLAG_HELP, and `command` to its subject. */
totum_status call_parse(int count, char **arguments, Call *call, totum_error *error);
void call_free(Call *call);

static inline bool call_gives_state(const Call *call) {
    return call->command == COMMAND_PARTIAL || call->flags[FLAG_PARTIAL];
}

#endif
