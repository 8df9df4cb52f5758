/* Makes one chosen call go wrong. The product has no hook for this: the linker sends its calls
 * here, and this program's malloc also serves libc and the codecs. */
#ifndef TOTUM_TESTS_INJECT_H
#define TOTUM_TESTS_INJECT_H

#include <stdbool.h>
#include <sys/types.h>

typedef enum Mishap {
    NO_MISHAP,
    NO_MEMORY,      /* malloc, a mapping, a piece of an arena, or a new thread */
    FAILED_CALL,    /* a call on a file or a folder, or for random bytes */
    INTERRUPTION,   /* EINTR from a read, a write or a wait */
    SHORT_TRANSFER, /* a read or a write moves only half of its bytes */
    SHRINKING,      /* a file is cut before a call, counting from the first that reads it */
} Mishap;

typedef struct Injection {
    Mishap mishap;
    long nth;           /* from 0, among the calls that it can befall */
    bool persists;      /* it befalls all later ones too */
    bool skips_known;   /* it goes on to the next that comes by a chain of calls not yet struck */
    const char *victim; /* the file that shrinks, */
    off_t length;       /* and what is left of it */
} Injection;

/* It holds for this thread and those that it starts. */
void inject_begin(Injection injection);

/* The first call that went wrong. */
typedef struct Strike {
    const char *call; /* NULL if there were too few */
    long nth;
} Strike;

Strike inject_end(void);

#endif
