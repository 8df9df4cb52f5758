/* Text in memory and in files, for a program that gives up when the system fails it. */
#ifndef TOTUM_TESTS_RUNNER_NOTE_H
#define TOTUM_TESTS_RUNNER_NOTE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Text that grows. */
typedef struct Note {
    FILE *file;
    char *text;
    size_t length;
} Note;

static inline void require(bool holds, const char *what) {
    if (holds) return;
    perror(what);
    exit(EXIT_FAILURE);
}

static inline void note_open(Note *note) {
    note->file = open_memstream(&note->text, &note->length);
    require(note->file != NULL, "open_memstream");
}

static inline char *note_close(Note *note) {
    require(fclose(note->file) == 0, "fclose");
    return note->text;
}

static inline int write_file(void *file, const char *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) != length;
}

#endif
