/* How a crew ends when its run is cancelled. */
#include "base/crew.h"
#include "support/check.h"

static int cancel(void *calls, double fraction) {
    (void)fraction;
    return ++*(int *)calls;
}

/* The recruit does not report the cancellation, as if its morsel had just then ended. */
static Status leave_it_to_a_recruit(Crew *crew, size_t worker, void *run, Error *error) {
    if (worker == 0) crew_recruit(crew);
    while (worker > 0 && run_poll(run, -1, error) == TOTUM_OK)
        sched_yield();
    return TOTUM_OK;
}

static void a_waiting_thread_hears_the_host(void **state) {
    (void)state;
    int calls = 0;
    Run run = {
        .memory = memory_new(NULL), .threads = 2, .progress = cancel, .progress_context = &calls};
    run_begin(&run);
    Error error;
    assert_int_equal(crew_run(&run, leave_it_to_a_recruit, &run, &error), TOTUM_CANCELLED);
    assert_int_equal(calls, 1);
    run_end(&run);
    memory_release(run.memory);
}

static Status run_out_of_memory(Crew *crew, size_t worker, void *context, Error *error) {
    (void)crew;
    (void)worker;
    (void)context;
    (void)error;
    return TOTUM_MEMORY;
}

static void cancelling_hides_no_failure(void **state) {
    (void)state;
    Run run = {.memory = memory_new(NULL), .threads = 1, .cancelled = true};
    run_begin(&run);
    Error error;
    assert_int_equal(crew_run(&run, run_out_of_memory, NULL, &error), TOTUM_MEMORY);
    run_end(&run);
    memory_release(run.memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_waiting_thread_hears_the_host),
                                       cmocka_unit_test(cancelling_hides_no_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
