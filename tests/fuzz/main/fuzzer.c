/* libFuzzer's side of the targets. Usage: fuzzer --target=NAME [libFuzzer's arguments] */
#include <stdlib.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { WINDOW_BYTES = 24 };

static const Target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = "";
    for (int i = 1; i < *argc; i++)
        if (strncmp((*argv)[i], "--target=", 9) == 0) name = (*argv)[i] + 9;
    target = target_named(name);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target_run(target, (Trial){.input = {(const char *)data, size}});
    return 0;
}

/* Mutates `length` bytes from `start`, and moves what follows. */
static size_t mutate_part(uint8_t *data, size_t size, size_t room, size_t start, size_t length) {
    size_t after = size - start - length;
    memmove(data + room - after, data + start + length, after);
    length = LLVMFuzzerMutate(data + start, length, room - after - start);
    memmove(data + start + length, data + room - after, after);
    return start + length + after;
}

/* Gives the section in which `place` lies, or the one before it if that is the last. */
static bool find_section(Text input, size_t place, Text *section) {
    Text rest = input;
    bool is_found = false;
    while ((size_t)(rest.bytes - input.bytes) <= place && take_section(&rest, section))
        is_found = true;
    return is_found && section->length;
}

/* Half of all mutations go to a leading section, if there is one, since a table that follows has
 * targets of its own. Most others leave the offsets of a binary format true. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t place = size ? (size_t)rand_r(&seed) % size : 0;
    int way = rand_r(&seed) % 8;
    Text section;
    if (size <= room && way < 4 &&
        find_section((Text){(char *)data, size}, way % 2 ? place : 0, &section))
        return mutate_part(data, size, room, (size_t)(section.bytes - (char *)data),
                           section.length);
    if (!target->has_offsets || !size || size > room || way == 7)
        return LLVMFuzzerMutate(data, size, room);
    size_t length = size_min(size - place, 1 + (size_t)rand_r(&seed) % WINDOW_BYTES);
    LLVMFuzzerMutate(data + place, length, length);
    return size;
}
