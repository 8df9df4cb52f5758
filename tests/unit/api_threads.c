/* Several callers at once on shared frames, tables and files, each with workers of its
 * own. `./dev test --threads` runs this under ThreadSanitizer. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "support/check.h"
#include "support/query.h"

/* Row n, from 0, has k = n % 3, id = n % IDS and v = n / 4. A file has several pieces. */
enum { ROWS = 24000, IDS = 6000 };

typedef struct Question {
    const char *query;
    const char *rows;
} Question;

static const Question OF_ROWS[] = {
    {"SELECT k, sum(n), sum(v) FROM t GROUP BY k",
     "0,95988000,23997000.0\n1,95996000,23999000.0\n2,96004000,24001000.0\n"},
    {"SELECT count(*), min(s), max(s) FROM (SELECT id, sum(n) AS s FROM t GROUP BY id)",
     "6000,36000,59996\n"},
    {"SELECT k, count(DISTINCT id) FROM t GROUP BY k", "0,2000\n1,2000\n2,2000\n"},
    {"SELECT n FROM t ORDER BY k, n DESC LIMIT 2 OFFSET 15999", "1\n23999\n"},
    {"SELECT count(*), max(id) FROM t WHERE n >= 23000", "1000,id5999\n"},
};

/* A caller for each. */
static const char *const SETTINGS[] = {"threads=4", "threads=3 morsel-rows=500",
                                       "threads=2 force-spill=true morsel-rows=3000"};
enum { CALLERS = COUNT_OF(SETTINGS) };

static char folder[] = "/tmp/totum-threads-XXXXXX";
static const char *const FILES[] = {"t.csv", "t.csv.zones", "t.arrow", "parts/a.csv",
                                    "parts/b.csv.gz"};
static totum_options *options[CALLERS];

typedef struct Caller {
    pthread_t thread;
    size_t index;
    const void *shared;
    const char *(*work)(struct Caller *); /* gives NULL, or what went wrong */
    const char *fault;
    Answer answer;
} Caller;

static pthread_barrier_t start;

static void *call(void *context) {
    Caller *caller = context;
    pthread_barrier_wait(&start);
    caller->fault = caller->work(caller);
    return NULL;
}

/* Only this thread may fail a test. */
static void call_at_once(const char *(*work)(Caller *), const void *shared) {
    Caller callers[CALLERS];
    pthread_barrier_init(&start, NULL, CALLERS);
    for (size_t i = 0; i < CALLERS; i++) {
        callers[i] = (Caller){.index = i, .shared = shared, .work = work};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, call, &callers[i]), 0);
    }
    for (size_t i = 0; i < CALLERS; i++)
        pthread_join(callers[i].thread, NULL);
    pthread_barrier_destroy(&start);
    for (size_t i = 0; i < CALLERS; i++) {
        if (callers[i].fault) fail_msg("with %s: %s", SETTINGS[i], callers[i].fault);
        free(callers[i].answer.text);
    }
}

static const char *ask(Caller *caller, const totum_frame *table, Question question) {
    Answer *answer = &caller->answer;
    free(answer->text);
    *answer = ask_frame(question.query, table, options[caller->index]);
    if (answer->status != TOTUM_OK) return answer->error.message;
    return strcmp(answer->text, question.rows) == 0 ? NULL : answer->text;
}

static const char *ask_all_of_rows(Caller *caller) {
    const char *fault = NULL;
    for (size_t i = 0; i < COUNT_OF(OF_ROWS) && !fault; i++)
        fault = ask(caller, caller->shared, OF_ROWS[(i + caller->index) % COUNT_OF(OF_ROWS)]);
    return fault;
}

static const char *ask_one_of_rows(Caller *caller) {
    return ask(caller, caller->shared, OF_ROWS[caller->index]);
}

static totum_frame *frame_of_path(const char *path) {
    totum_frame *frame;
    assert_int_equal(totum_frame_read(path, NULL, &frame, NULL), TOTUM_OK);
    return frame;
}

static totum_frame *frame_of_query(const char *text) {
    totum_frame *frame;
    assert_int_equal(totum_query(text, strlen(text), NULL, 0, NULL, &frame, NULL), TOTUM_OK);
    return frame;
}

static totum_table *table_of_rows(const totum_options *settings) {
    totum_frame *frame = frame_of_path("t.csv");
    totum_table *table;
    assert_int_equal(totum_frame_collect(frame, settings, &table, NULL), TOTUM_OK);
    totum_frame_free(frame);
    return table;
}

static void files_are_shared(void **state) {
    (void)state;
    static const char *const paths[] = {"t.csv", "t.arrow", "parts"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        totum_frame *frame = frame_of_path(paths[i]);
        call_at_once(i ? ask_one_of_rows : ask_all_of_rows, frame);
        totum_frame_free(frame);
    }
}

static totum_status open_stream(void *table, struct ArrowArrayStream *stream, totum_error *error) {
    return totum_table_stream(table, stream, error);
}

static void release_table(void *table) {
    totum_table_free(table);
}

/* The table is moved. */
static totum_frame *frame_of_table(totum_table *table) {
    totum_frame *frame;
    totum_stream_factory factory = {open_stream, release_table, table};
    assert_int_equal(totum_frame_from_factory(&factory, NULL, &frame, NULL), TOTUM_OK);
    return frame;
}

static void a_table_is_shared_in_memory_and_on_disk(void **state) {
    (void)state;
    const totum_options *makers[] = {options[0], options[CALLERS - 1]};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        totum_frame *frame = frame_of_table(table_of_rows(makers[i]));
        call_at_once(ask_one_of_rows, frame);
        totum_frame_free(frame);
    }
}

typedef struct Posed {
    totum_frame *frame;
    const char *rows;
} Posed;

static const char *ask_posed(Caller *caller) {
    const Posed *posed = caller->shared;
    return ask(caller, posed->frame, (Question){"SELECT * FROM t", posed->rows});
}

/* tests/faults/scenarios.c says where these answers come from. */
static void queries_on_other_formats_are_shared(void **state) {
    (void)state;
    static const Question questions[] = {
        {"SELECT sum(c_snappy + c_gzip + c_brotli + c_zstd + c_lz4) FROM "
         "'tests/faults/data/large.parquet'",
         "67500\n"},
        {"SELECT count(*), max(v) FROM 'tests/faults/data/t.parquet' WHERE n > 2", "4,1e+100\n"},
        {"SELECT k, sum(n) FROM 'tests/faults/data/lz4.arrow' GROUP BY k ORDER BY k",
         "a,37\nb,18\nc,8\n"},
        {"SELECT sum(patched), max(id) FROM 'tests/frozen/vortex/0.97.0.vortex' WHERE rising > 9",
         "2203376,parcel number 999\n"},
        {"SELECT count(word), sum(runs) FROM 'tests/frozen/vortex/0.54.0.vortex'",
         "1017,21110180\n"},
    };
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        Posed posed = {frame_of_query(questions[i].query), questions[i].rows};
        call_at_once(ask_posed, &posed);
        totum_frame_free(posed.frame);
    }
}

static void merged_states_are_shared(void **state) {
    (void)state;
    totum_frame *query =
        frame_of_query("SELECT k, count(DISTINCT id) FROM 't.csv' GROUP BY k ORDER BY k");
    totum_table *partial;
    assert_int_equal(totum_frame_partial(query, options[0], &partial, NULL), TOTUM_OK);
    totum_frame *states = frame_of_table(partial);
    Posed posed = {.rows = OF_ROWS[2].rows};
    assert_int_equal(
        totum_frame_merge((const totum_frame *const *)&states, 1, NULL, &posed.frame, NULL),
        TOTUM_OK);
    totum_frame_free(query);
    totum_frame_free(states);
    call_at_once(ask_posed, &posed);
    totum_frame_free(posed.frame);
}

static const char *index_and_ask(Caller *caller) {
    totum_table *report;
    totum_error *error = &caller->answer.error;
    if (totum_index("t.csv", NULL, 0, options[caller->index], &report, error) != TOTUM_OK)
        return error->message;
    totum_table_free(report);
    const char *fault = ask(caller, caller->shared, OF_ROWS[4]);
    return fault || caller->answer.rows_scanned < ROWS ? fault : "the index was not used";
}

static void an_index_is_replaced_while_it_is_used(void **state) {
    (void)state;
    totum_frame *frame = frame_of_path("t.csv");
    call_at_once(index_and_ask, frame);
    totum_frame_free(frame);
    assert_int_equal(unlink("t.csv.zones"), 0);
}

/* Reports come every 20 ms, so waiting that long makes sure of another, with workers under way. */
static int cancel_later(void *context, double fraction) {
    (void)fraction;
    int *reports_left = context;
    if (--*reports_left <= 0) return 1;
    usleep(21000);
    return 0;
}

/* The first caller runs undisturbed. The others stop ever later, until a run ends first. */
static const char *cancel_or_ask(Caller *caller) {
    enum { MOST_REPORTS = 6 };
    if (caller->index == 0) return ask_one_of_rows(caller);
    totum_options *own = options[caller->index];
    const char *fault = NULL;
    for (int reports = 1; reports <= MOST_REPORTS && !fault; reports++) {
        int left = reports;
        totum_options_set_progress(own, cancel_later, &left);
        fault = ask(caller, caller->shared, OF_ROWS[1]);
        if (left > 0) break;
        fault = caller->answer.status == TOTUM_CANCELLED ? NULL : "it was not cancelled";
    }
    totum_options_set_progress(own, NULL, NULL);
    return fault;
}

static void cancelling_stops_one_run_alone(void **state) {
    (void)state;
    totum_frame *frame = frame_of_path("t.csv");
    call_at_once(cancel_or_ask, frame);
    totum_frame_free(frame);
}

static const char *fail_in_many_rows(Caller *caller) {
    const char *fault =
        ask(caller, caller->shared, (Question){"SELECT sum(CAST(n * 100000 AS INT)) FROM t", ""});
    return fault && strstr(fault, "2147500000") ? NULL : "it did not name the first row that fails";
}

static void workers_agree_on_the_first_error(void **state) {
    (void)state;
    totum_frame *frame = frame_of_path("t.csv");
    call_at_once(fail_in_many_rows, frame);
    totum_frame_free(frame);
}

/* "T" is zlib's mode for no compression. */
static void write_rows(const char *path, const char *mode, int first, int end) {
    gzFile file = gzopen(path, mode);
    gzputs(file, "k,n,id,v\n");
    for (int n = first; n < end; n++)
        gzprintf(file, "%d,%d,id%04d,%de-2\n", n % 3, n, n % IDS, n * 25);
    assert_int_equal(gzclose(file), Z_OK);
}

static int write_files(void **state) {
    (void)state;
    for (size_t i = 0; i < CALLERS; i++)
        options[i] = options_of(SETTINGS[i]);
    char tests[PATH_MAX];
    if (!realpath("tests", tests) || !mkdtemp(folder) || chdir(folder) || mkdir("parts", 0700) ||
        symlink(tests, "tests"))
        return -1;
    write_rows("t.csv", "wT", 0, ROWS);
    write_rows("parts/a.csv", "wT", 0, ROWS / 2);
    write_rows("parts/b.csv.gz", "w1", ROWS / 2, ROWS);
    totum_table *table = table_of_rows(options[1]);
    FILE *file = fopen("t.arrow", "wb");
    assert_int_equal(totum_table_write(table, "arrow-file", NULL, write_to_file, file, NULL),
                     TOTUM_OK);
    totum_table_free(table);
    return fclose(file);
}

static int remove_files(void **state) {
    (void)state;
    for (size_t i = 0; i < CALLERS; i++)
        totum_options_free(options[i]);
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        unlink(FILES[i]);
    return unlink("tests") | rmdir("parts") | rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_shared),
        cmocka_unit_test(a_table_is_shared_in_memory_and_on_disk),
        cmocka_unit_test(queries_on_other_formats_are_shared),
        cmocka_unit_test(merged_states_are_shared),
        cmocka_unit_test(an_index_is_replaced_while_it_is_used),
        cmocka_unit_test(cancelling_stops_one_run_alone),
        cmocka_unit_test(workers_agree_on_the_first_error),
    };
    return cmocka_run_group_tests(tests, write_files, remove_files);
}
