/* libFuzzer's side of the targets. Usage: fuzzer --target=NAME [libFuzzer's arguments] */
#include <ctype.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { WINDOW_BYTES = 24, PHRASE_BYTES = 64, PHRASES = 4096 };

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

static bool is_in_word(char byte) {
    return byte && !strchr(" \n,()", byte);
}

/* One whole word at a random place, or sometimes a few. */
static Text pick_phrase(Text text, unsigned *seed) {
    size_t start = (size_t)rand_r(seed) % text.length, end = start;
    while (start && is_in_word(text.bytes[start - 1]))
        start--;
    do {
        end++;
        while (end < text.length && is_in_word(text.bytes[end]))
            end++;
    } while (end < text.length && rand_r(seed) % 3 == 0);
    return (Text){text.bytes + start, end - start};
}

/* Phrases of earlier inputs. Half are filed by the kind of their first byte, so that a number, a
 * quoted name or a reference often replaces its like. */
static char *phrase_like(Text phrase, unsigned *seed) {
    static char phrases[PHRASES][PHRASE_BYTES];
    uint8_t first = (uint8_t)*phrase.bytes;
    size_t kind = isdigit(first) ? 0 : islower(first) ? 1 : isupper(first) ? 2 : 3 + first % 5;
    size_t shelf = rand_r(seed) % 2 ? kind : 8;
    return phrases[shelf * (PHRASES / 9) + (size_t)rand_r(seed) % (PHRASES / 9)];
}

/* A changed byte seldom leaves a query or a stored plan that parses. A changed word often does. */
static size_t replace_phrase(uint8_t *data, size_t size, size_t room, Text text, unsigned *seed) {
    Text seen = pick_phrase(text, seed), old = pick_phrase(text, seed);
    size_t kept = size_min(seen.length, PHRASE_BYTES - 1);
    *(char *)mempcpy(phrase_like(seen, seed), seen.bytes, kept) = '\0';
    Text phrase = text_of(phrase_like(old, seed));
    if (size - old.length + phrase.length > room) return size;
    size_t start = (size_t)(old.bytes - (char *)data);
    memmove(data + start + phrase.length, old.bytes + old.length, size - start - old.length);
    memcpy(data + start, phrase.bytes, phrase.length);
    return size - old.length + phrase.length;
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
    if (!size || size > room) return LLVMFuzzerMutate(data, size, room);
    size_t place = (size_t)rand_r(&seed) % size;
    int way = rand_r(&seed) % 8;
    Text input = {(char *)data, size}, section = input;
    bool has_section = find_section(input, way % 2 ? place : 0, &section);
    if (target->has_words && way < 4 && section.length && rand_r(&seed) % 4)
        return replace_phrase(data, size, room, section, &seed);
    if (has_section && way < 4)
        return mutate_part(data, size, room, (size_t)(section.bytes - input.bytes), section.length);
    if (!target->has_offsets || way == 7) return LLVMFuzzerMutate(data, size, room);
    size_t length = size_min(size - place, 1 + (size_t)rand_r(&seed) % WINDOW_BYTES);
    LLVMFuzzerMutate(data + place, length, length);
    return size;
}
