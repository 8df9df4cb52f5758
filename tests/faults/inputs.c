/* The files that the scenarios read. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "faults/scenarios.h"
#include "support/check.h"

static const char TABLE[] = "k,n,v\na,1,5e-1\nb,2,\na,4,1e100\nc,8,4\nb,16,0.25\na,32,-1e100\n";

static const char *const FOLDERS[] = {"parts",   "parts/p=1", "parts/p=2", "parts/p=3", "links",
                                      "links/a", "f[1]",      "f1",        OUTPUTS};

static const char *const TEXTS[][2] = {
    {"t.csv", TABLE},
    {"out/indexed.csv", TABLE},
    {"t[1].csv", TABLE},
    {"t1.csv", "k,n,v\nz,0,0\n"},
    {"f[1]/t.csv", TABLE},
    {"f1/t.csv", TABLE},
    {"parts/p=1/t.csv", TABLE},
    {"links/a/t.csv", "n\n100\n200\n"},
    {"latin.csv", "k;n\n\xE9;1,5\n\xE9;2\n"},
    {"mixed.csv", "n\n1\nx\n"},
    {"ragged.csv", "k,n\na,1\nb,2\nc,4,8\n"},
    {"query.sql", "SELECT k, sum(n) AS n, sum(v) AS v FROM t GROUP BY k"},
};

static const char *const COPIES[][2] = {
    {"t.parquet", "faults/data/t.parquet"},
    {"out/indexed.parquet", "faults/data/t.parquet"},
    {"parts/p=3/t.parquet", "faults/data/t.parquet"},
    {"codecs.parquet", "faults/data/codecs.parquet"},
    {"large.parquet", "faults/data/large.parquet"},
    {"lz4.arrow", "faults/data/lz4.arrow"},
    {"zstd.arrows", "faults/data/zstd.arrows"},
    {"large.arrow", "faults/data/large.arrow"},
    {"old.vortex", "frozen/vortex/0.54.0.vortex"},
    {"new.vortex", "frozen/vortex/0.97.0.vortex"},
};

static void write_gzip(const char *path) {
    gzFile file = gzopen(path, "w");
    assert_true(gzputs(file, TABLE) > 0);
    assert_int_equal(gzclose(file), Z_OK);
}

static void write_zstd(const char *path) {
    char packed[256];
    size_t length = ZSTD_compress(packed, sizeof packed, TABLE, strlen(TABLE), 1);
    assert_false(ZSTD_isError(length));
    write_whole(path, (Text){packed, length});
}

/* Several pieces of 128 KiB, of which the last changes the column's type. */
static void write_long(const char *path) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("n,filler\n", file);
    for (int row = 0; row < 300; row++)
        fprintf(file, "%d,x%01000d\n", row, 0);
    fputs("0.5,x\n", file);
    assert_int_equal(fclose(file), 0);
}

void write_inputs(const char *project) {
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        assert_int_equal(mkdir(FOLDERS[i], 0700), 0);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        write_whole(TEXTS[i][0], text_of(TEXTS[i][1]));
    for (size_t i = 0; i < COUNT_OF(COPIES); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/tests/%s", project, COPIES[i][1]);
        Text bytes = read_whole(path);
        write_whole(COPIES[i][0], bytes);
        free((char *)bytes.bytes);
    }
    assert_int_equal(symlink("../parts/p=1", "links/b"), 0);
    write_gzip("t.csv.gz");
    write_gzip("parts/p=2/t.csv.gz");
    write_zstd("t.csv.zst");
    write_long("long.csv");
}
