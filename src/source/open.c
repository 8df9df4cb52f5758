#include "source/open.h"

#include "source/ipc/ipc.h"
#include "source/parquet/parquet.h"
#include "source/sidecar/sidecar.h"
#include "source/vortex/vortex.h"

enum { MAGIC_MOST_BYTES = IPC_LEGACY_HEAD_BYTES };

/* The first row that fits is taken. */
static const struct {
    const char *magic;
    size_t length;
    OpenFormat open;
    bool also_ends; /* so that a CSV column named PARENT claims nothing */
} FORMATS[] = {
    {"PAR1\x15", 5, parquet_open, false}, /* the start of a page, so a cut file is known too */
    {"PAR1", 4, parquet_open, true},          {"PARE", 4, parquet_open, true},
    {IPC_MAGIC "\0", 7, ipc_open, false},     {IPC_MAGIC, 6, ipc_open, true},
    {"\xFF\xFF\xFF\xFF", 4, ipc_open, false}, {"FEA1\0\0\0\0", 8, ipc_refuse_feather, false},
    {"VTXF\0", 5, vortex_open, false}, /* padding, so a cut file is known too */
    {"VTXF", 4, vortex_open, true},           {"", 0, NULL, false}, /* CSV */
};

static bool fits(size_t format, const char *head, const char *tail, size_t length) {
    const char *magic = FORMATS[format].magic;
    size_t size = FORMATS[format].length;
    return size <= length && memcmp(head, magic, size) == 0 &&
           (!FORMATS[format].also_ends || memcmp(tail + length - size, magic, size) == 0);
}

static Status recognise(const Input *input, OpenFormat *open, Error *error) {
    char head[MAGIC_MOST_BYTES];
    char tail[MAGIC_MOST_BYTES];
    size_t length = size_min(input->size, sizeof head);
    TRY(input_read(input, 0, length, head, error));
    TRY(input_read(input, input->size - length, length, tail, error));
    size_t i = 0;
    while (!fits(i, head, tail, length))
        i++;
    *open = FORMATS[i].open;
    if (!*open && ipc_is_legacy_stream((Text){head, length})) *open = ipc_open;
    if (!*open && vortex_is_end((Text){tail, length})) *open = vortex_open;
    return TOTUM_OK;
}

/* These two sound as if they suited any format. Among many files, they are for the others. */
static Status warn_of_csv_options(Run *run, const Input *input, const CsvOptions *csv) {
    if (!csv || csv->is_one_of_many || !(csv->type_count || csv->null_count)) return TOTUM_OK;
    return run_warn(run, "csv", "'%s' is not CSV, so %s in the query instead", input->path,
                    csv->type_count ? "--type has no effect on it; use CAST"
                                    : "--null has no effect on it; use nullif");
}

Status source_open(Run *run, const Input *input, const CsvOptions *csv, Source **source,
                   Error *error) {
    OpenFormat open;
    TRY(recognise(input, &open, error));
    if (open) TRY(warn_of_csv_options(run, input, csv));
    TRY(sidecar_open_source(run, input, open, csv, source, error));
    if (open != ipc_open || !metadata_is_of_state(ipc_schema_metadata(*source))) return TOTUM_OK;
    (*source)->close(*source);
    *source = NULL;
    error_describe(error, TOTUM_INPUT, NO_SPAN, "'%s' is a saved state, not data", input->path);
    error_hint(error, "`merge` gives its result, and needs no query");
    return TOTUM_INPUT;
}
