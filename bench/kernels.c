/* Whole-column sum, min and max through the public API, beside a loop that only reads the same
 * values and their validity with the widest vectors and the same threads.
 *
 *     bench_kernels [--threads N] [--cpu LEVEL] [--rounds N]
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "totum.h"

enum { ROWS = 10000000, PIECE_ROWS = 1 << 17, MOST_ROUNDS = 1001, MOST_THREADS = 1024 };

typedef struct Column {
    const char *type;
    const char *format;
    size_t width;
    const char *nulls;
    char *values;
    uint8_t *validity;
} Column;

typedef struct Settings {
    totum_options *options;
    size_t threads;
    size_t rounds;
} Settings;

static void require(bool holds, const char *message) {
    if (holds) return;
    fprintf(stderr, "bench_kernels: %s\n", message);
    exit(1);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* ---- The data ---- */

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}

/* On huge pages, as Arrow's allocators give large buffers. */
static void *allocate(size_t size) {
    size_t page = 2 << 20;
    size = (size + page) / page * page;
    void *block = aligned_alloc(page, size);
    require(block, "out of memory");
    madvise(block, size, MADV_HUGEPAGE);
    return memset(block, 0, size);
}

/* A tenth of the rows are null: one by one, or in runs of 1,000. */
static void fill(Column *column) {
    uint64_t state = 1;
    column->values = allocate(ROWS * column->width);
    column->validity = strcmp(column->nulls, "no") != 0 ? allocate(ROWS / 8) : NULL;
    size_t run = strcmp(column->nulls, "clustered") == 0 ? 1000 : 1;
    bool valid = true;
    for (size_t row = 0; row < ROWS; row++) {
        int64_t whole = (int64_t)next_random(&state) >> (column->width == 4 ? 32 : 25);
        double real = (double)whole / 1e9;
        memcpy(column->values + row * column->width,
               *column->format == 'g' ? (void *)&real : (void *)&whole, column->width);
        if (row % run == 0) valid = next_random(&state) % 10 != 0;
        if (column->validity && valid) column->validity[row / 8] |= (uint8_t)(1U << row % 8);
    }
}

/* ---- The loop that only reads ---- */

typedef struct Reading {
    const Column *column;
    atomic_size_t next;
    atomic_uint_least64_t checksum;
} Reading;

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
read_bytes(const void *bytes, size_t size) {
    /* The compiler picks the vectors: it keeps a declared one in memory if that is too wide. */
    const uint64_t *words = bytes;
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < (size + 63) / 64 * 8; i++)
        sum ^= words[i];
    return sum;
}

static void *read_pieces(void *context) {
    Reading *reading = context;
    const Column *column = reading->column;
    for (size_t first; (first = atomic_fetch_add(&reading->next, PIECE_ROWS)) < ROWS;) {
        size_t rows = ROWS - first < PIECE_ROWS ? ROWS - first : PIECE_ROWS;
        reading->checksum ^=
            read_bytes(column->values + first * column->width, rows * column->width);
        if (column->validity)
            reading->checksum ^= read_bytes(column->validity + first / 8, rows / 8);
    }
    return NULL;
}

static double time_reading(const Column *column, size_t threads) {
    double start = seconds();
    Reading reading = {.column = column};
    pthread_t others[MOST_THREADS];
    /* As Totum's do, threads start on other cores, and so do not wait behind this one. */
    cpu_set_t cores;
    pthread_attr_t elsewhere;
    pthread_attr_init(&elsewhere);
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > 1) {
        CPU_CLR((size_t)sched_getcpu(), &cores);
        pthread_attr_setaffinity_np(&elsewhere, sizeof cores, &cores);
    }
    for (size_t i = 1; i < threads; i++)
        require(pthread_create(&others[i], &elsewhere, read_pieces, &reading) == 0,
                "cannot start a thread");
    pthread_attr_destroy(&elsewhere);
    read_pieces(&reading);
    for (size_t i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    return seconds() - start;
}

/* ---- The column as an Arrow stream of one batch ---- */

typedef struct Stream {
    const Column *column;
    bool was_read;
    struct ArrowSchema field;
    struct ArrowSchema *fields[1];
    struct ArrowArray array;
    struct ArrowArray *arrays[1];
    const void *buffers[3];
} Stream;

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    Stream *own = stream->private_data;
    own->field = (struct ArrowSchema){.format = own->column->format,
                                      .name = "v",
                                      .flags = ARROW_FLAG_NULLABLE,
                                      .release = release_schema};
    own->fields[0] = &own->field;
    *out = (struct ArrowSchema){
        .format = "+s", .n_children = 1, .children = own->fields, .release = release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    Stream *own = stream->private_data;
    out->release = NULL;
    if (own->was_read) return 0; /* another thread may still be reading the batch */
    own->buffers[1] = own->column->validity;
    own->buffers[2] = own->column->values;
    own->array = (struct ArrowArray){.length = ROWS,
                                     .null_count = own->column->validity ? -1 : 0,
                                     .n_buffers = 2,
                                     .buffers = own->buffers + 1,
                                     .release = release_array};
    own->arrays[0] = &own->array;
    *out = (struct ArrowArray){.length = ROWS,
                               .n_buffers = 1,
                               .buffers = own->buffers,
                               .n_children = 1,
                               .children = own->arrays,
                               .release = release_array};
    own->was_read = true;
    return 0;
}

static double time_query(const Column *column, const char *query, const totum_options *options) {
    double start = seconds();
    Stream own = {.column = column};
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, &own};
    totum_error error;
    totum_frame *source = NULL;
    totum_frame *frame = NULL;
    totum_table *table = NULL;
    require(!totum_frame_from_stream(&stream, options, &source, &error) &&
                !totum_query(query, strlen(query), &(totum_named_frame){"t", source}, 1, options,
                             &frame, &error) &&
                !totum_frame_collect(frame, options, &table, &error),
            error.message);
    totum_table_free(table);
    totum_frame_free(frame);
    totum_frame_free(source);
    return seconds() - start;
}

/* ---- The report ---- */

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_doubles);
    return samples[count / 2];
}

/* Each query is timed right after a reading, and the median of those ratios is reported. */
static void measure(const Column *column, const Settings *settings) {
    static const char *const queries[] = {"SELECT sum(v) FROM t", "SELECT min(v) FROM t",
                                          "SELECT max(v) FROM t"};
    double readings[MOST_ROUNDS];
    double ratios[3][MOST_ROUNDS];
    for (size_t round = 0; round < settings->rounds; round++)
        for (size_t query = 0; query < 3; query++) {
            readings[round] = time_reading(column, settings->threads);
            ratios[query][round] =
                time_query(column, queries[query], settings->options) / readings[round];
        }
    printf("| %s | %s | %.2f |", column->type, column->nulls,
           1e3 * median(readings, settings->rounds));
    for (size_t query = 0; query < 3; query++)
        printf(" %.2f |", median(ratios[query], settings->rounds));
    printf("\n");
}

static Settings read_settings(int argc, char **argv) {
    Settings settings = {.threads = (size_t)sysconf(_SC_NPROCESSORS_ONLN), .rounds = 51};
    totum_error error;
    require(!totum_options_new(&settings.options, &error), error.message);
    for (int i = 1; i < argc; i += 2) {
        require(i + 1 < argc && strncmp(argv[i], "--", 2) == 0,
                "options are --threads N, --cpu LEVEL and --rounds N");
        if (strcmp(argv[i], "--rounds") == 0)
            settings.rounds = strtoul(argv[i + 1], NULL, 10);
        else if (strcmp(argv[i], "--threads") == 0)
            settings.threads = strtoul(argv[i + 1], NULL, 10);
        else
            require(!totum_options_set(settings.options, argv[i] + 2, argv[i + 1], &error),
                    error.message);
    }
    require(settings.rounds > 0 && settings.rounds <= MOST_ROUNDS, "rounds are from 1 to 1001");
    char threads[32];
    snprintf(threads, sizeof threads, "%zu", settings.threads);
    require(!totum_options_set(settings.options, "threads", threads, &error), error.message);
    return settings;
}

int main(int argc, char **argv) {
    static const Column types[] = {{.type = "int32", .format = "i", .width = 4},
                                   {.type = "int64", .format = "l", .width = 8},
                                   {.type = "float64", .format = "g", .width = 8}};
    static const char *const nulls[] = {"no", "clustered", "scattered"};
    Settings settings = read_settings(argc, argv);
    printf("| Type | Nulls | Reading (ms) | sum | min | max |\n|---|---|--:|--:|--:|--:|\n");
    for (size_t i = 0; i < 9; i++) {
        Column column = types[i / 3];
        column.nulls = nulls[i % 3];
        fill(&column);
        measure(&column, &settings);
        free(column.values);
        free(column.validity);
    }
    totum_options_free(settings.options);
    return 0;
}
