/* Every call that can go wrong does, one in each attempt. The attempt must then give the whole
 * answer or the right error, leak nothing, and leave no file behind or half written. An argument
 * chooses scenarios by name, with * as a wildcard. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "faults/scenarios.h"
#include "support/check.h"

/* An attempt then takes several times as long, so allocations that are alike fail only once. */
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

static const char *const MISHAPS[] = {[NO_MISHAP] = "nothing",
                                      [NO_MEMORY] = "no memory",
                                      [FAILED_CALL] = "failure",
                                      [INTERRUPTION] = "interruption",
                                      [SHORT_TRANSFER] = "short transfer",
                                      [SHRINKING] = "shrinking"};

static bool starts_with(Text text, Text start) {
    return start.length <= text.length &&
           (!start.length || memcmp(text.bytes, start.bytes, start.length) == 0);
}

static bool is_same(Text a, Text b) {
    return a.length == b.length && starts_with(a, b);
}

static bool says(const Outcome *outcome, const char *start) {
    return starts_with(text_of(outcome->messages), text_of(start));
}

/* Warnings may come before it. */
static bool fails_with(const Outcome *outcome, const char *start) {
    const char *error = strstr(outcome->messages, "error[");
    return error && starts_with(text_of(error), text_of(start));
}

/* A message's details may be given up. So may a sidecar that cannot be read, with a warning. */
static bool is_whole(const Scenario *scenario, const Outcome *outcome, const Outcome *whole,
                     Mishap mishap) {
    bool may_warn = mishap == FAILED_CALL || mishap == SHRINKING;
    bool says_same = scenario->fails ? says(outcome, scenario->fails)
                                     : strcmp(outcome->messages, whole->messages) == 0;
    return outcome->status == whole->status && is_same(outcome->printed, whole->printed) &&
           is_same(outcome->made, whole->made) &&
           (says_same || (may_warn && says(outcome, "warning[statistics]")));
}

static bool is_right_error(const Scenario *scenario, const Outcome *outcome, Mishap mishap) {
    if (outcome->status != 1 || !outcome->strike.call) return false;
    if (mishap == NO_MEMORY) return fails_with(outcome, "error[memory]: out of memory");
    if (mishap == scenario->blamed_on_input && fails_with(outcome, "error[input]")) return true;
    return (mishap == FAILED_CALL || mishap == SHRINKING) && fails_with(outcome, "error[io]");
}

/* Gives NULL where all is well. */
static const char *complaint(const Scenario *scenario, const Outcome *outcome, const Outcome *whole,
                             Mishap mishap) {
    if (outcome->leaked_bytes) return "it leaked memory";
    if (outcome->leaked_descriptors) return "it leaked a descriptor";
    if (outcome->stray_files) return "it left a file behind";
    if (is_whole(scenario, outcome, whole, mishap)) return NULL;
    if (outcome->status == 0) return "it gave another answer";
    if (!is_right_error(scenario, outcome, mishap)) return "it gave the wrong error";
    if (!starts_with(whole->printed, outcome->printed)) return "it printed something else";
    if (scenario->keeps_whole_file && is_same(outcome->made, whole->made)) return NULL;
    if (scenario->makes && !is_same(outcome->made, text_of(OLD_CONTENT)))
        return "it failed, but changed its file";
    return NULL;
}

typedef struct Tally {
    long attempts;
    long errors;
    long complaints;
} Tally;

static void befall_each_call(const Scenario *scenario, const Outcome *whole, Injection injection,
                             Tally *tally) {
    for (bool was_struck = true; was_struck; injection.nth++) {
        Outcome outcome = attempt(scenario, injection);
        const char *fault = complaint(scenario, &outcome, whole, injection.mishap);
        if (fault)
            print_error("%s %s at call %ld (%s): %s\n%s", MISHAPS[injection.mishap],
                        injection.victim ? injection.victim : "", outcome.strike.nth,
                        outcome.strike.call ? outcome.strike.call : "none", fault,
                        outcome.messages);
        tally->attempts++;
        tally->errors += outcome.status == 1;
        tally->complaints += fault != NULL;
        was_struck = outcome.strike.call;
        injection.nth = outcome.strike.nth;
        outcome_free(&outcome);
    }
}

/* To nothing, and to the end of a line, where CSV would pass for whole. */
static void cut_at_each_call(const Scenario *scenario, const Outcome *whole, const char *victim,
                             Tally *tally) {
    Text bytes = read_whole(victim);
    const char *line_end = memrchr(bytes.bytes, '\n', bytes.length - 1);
    off_t lengths[] = {0, line_end ? line_end + 1 - bytes.bytes : (off_t)bytes.length / 2};
    free((char *)bytes.bytes);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        long before = tally->attempts;
        befall_each_call(scenario, whole,
                         (Injection){SHRINKING, .victim = victim, .length = lengths[i]}, tally);
        if (tally->attempts == before + 1) fail_msg("'%s' was never read", victim);
    }
}

static void check_undisturbed(const Scenario *scenario, const Outcome *whole) {
    if (scenario->fails ? !says(whole, scenario->fails) : whole->status || *whole->messages)
        fail_msg("it said: %s", whole->messages);
    Text output = scenario->makes ? whole->made : whole->printed;
    if (scenario->prints && !is_same(output, text_of(scenario->prints)))
        fail_msg("it gave:\n%.*s", (int)output.length, output.bytes);
}

static void withstands_every_mishap(void **state) {
    static const Injection injections[] = {{NO_MEMORY, .skips_known = IS_SANITIZED},
                                           {.mishap = FAILED_CALL},
                                           {FAILED_CALL, .persists = true},
                                           {.mishap = INTERRUPTION},
                                           {.mishap = SHORT_TRANSFER}};
    const Scenario *scenario = *state;
    Outcome whole = attempt(scenario, (Injection){NO_MISHAP});
    check_undisturbed(scenario, &whole);
    Tally tally = {0};
    for (size_t i = 0; i < COUNT_OF(injections); i++)
        befall_each_call(scenario, &whole, injections[i], &tally);
    for (size_t i = 0; i < MOST_VICTIMS && scenario->victims[i]; i++)
        cut_at_each_call(scenario, &whole, scenario->victims[i], &tally);
    outcome_free(&whole);
    print_message("%ld attempts, of which %ld ended in an error\n", tally.attempts, tally.errors);
    assert_int_equal(tally.complaints, 0);
    assert_true(tally.errors > 0);
}

static char folder[] = "/tmp/totum-faults-XXXXXX";

static int enter_folder(void) {
    char project[PATH_MAX];
    if (!getcwd(project, sizeof project) || !mkdtemp(folder) || chdir(folder) != 0) return 1;
    setenv("TMPDIR", OUTPUTS, 1);
    write_inputs(project);
    /* So that any scenario can run alone. */
    for (size_t i = 0; i < SCENARIO_COUNT; i++) {
        Outcome outcome = attempt(&SCENARIOS[i], (Injection){NO_MISHAP});
        outcome_free(&outcome);
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

/* NOLINTBEGIN(clang-diagnostic-reserved-*): `main` itself is the command's. */
int __wrap_main(int count, char **arguments);

int __wrap_main(int count, char **arguments) {
    if (enter_folder() != 0) return 1;
    struct CMUnitTest *tests = calloc(SCENARIO_COUNT, sizeof *tests);
    if (!tests) return 1;
    for (size_t i = 0; i < SCENARIO_COUNT; i++)
        tests[i] = (struct CMUnitTest){SCENARIOS[i].name, withstands_every_mishap,
                                       .initial_state = (void *)&SCENARIOS[i]};
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    int failed = _cmocka_run_group_tests("faults", tests, SCENARIO_COUNT, NULL, NULL);
    free(tests);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || failed;
}
/* NOLINTEND(clang-diagnostic-reserved-*) */
