/* Runs files through a target with every check, in a build without libFuzzer.
 * Usage: fuzz_replay TARGET [FILE...] [--sound FILE...] */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"

int main(int argc, char **argv) {
    const Target *target = target_named(argc > 1 ? argv[1] : "");
    Trial trial = {.is_thorough = true};
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--sound") == 0) {
            trial.is_sound = true;
            continue;
        }
        printf("%s: ", argv[i]);
        fflush(stdout);
        trial.input = read_whole(argv[i]);
        puts(target_run(target, trial) ? "read" : "refused");
        free((char *)trial.input.bytes);
    }
    return 0;
}
