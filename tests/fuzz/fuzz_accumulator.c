/* An accumulator's option bytes, and the bytes of one group's state. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

static void release_nothing(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void read_out(totum_accumulator *accumulator) {
    struct ArrowArray array;
    totum_error error = {0};
    if (succeeded(totum_accumulator_finish(accumulator, NULL, &array, NULL, &error), &error))
        array.release(&array);
    if (succeeded(totum_accumulator_partial(accumulator, NULL, &array, &error), &error))
        array.release(&array);
    succeeded(totum_accumulator_write(accumulator, 0, discard, NULL, &error), &error);
}

/* The second time, a count or a total may overflow. */
static bool merge_twice(totum_accumulator *accumulator, Text bytes) {
    totum_error error = {0};
    size_t merges = 0;
    for (; merges < 2; merges++) {
        if (!succeeded(
                totum_accumulator_merge_bytes(accumulator, 0, bytes.bytes, bytes.length, &error),
                &error))
            break;
        read_out(accumulator);
    }
    return merges > 0;
}

bool fuzz_accumulator(Trial trial) {
    Text id, format, option_bytes;
    Text *rest = &trial.input;
    if (!take_section(rest, &id) || !take_section(rest, &format) ||
        !take_section(rest, &option_bytes))
        return false;
    char *id_string = strndup(id.bytes, id.length);
    char *format_string = strndup(format.bytes, format.length);
    option_bytes = copy_exactly(option_bytes);
    struct ArrowSchema type = {.format = format_string, .release = release_nothing};
    totum_options *options = options_new();
    totum_accumulator *accumulator;
    totum_error error = {0};
    totum_status status = totum_accumulator_new(id_string, &type, option_bytes.bytes,
                                                option_bytes.length, options, &accumulator, &error);
    bool was_read = succeeded(status, &error) && merge_twice(accumulator, *rest);
    totum_accumulator_free(accumulator);
    totum_options_free(options);
    free((char *)option_bytes.bytes);
    free(format_string);
    free(id_string);
    return was_read;
}
