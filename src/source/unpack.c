#include "source/unpack.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "source/contexts.h"
#include "source/spool.h"

enum { IN_BYTES = 64 << 10, OUT_BYTES = 256 << 10 };

typedef struct Unpacking {
    Memory *memory;
    z_stream gzip;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer in;
    ZSTD_outBuffer out;
    bool is_between;   /* members or frames, where the data may end */
    const char *fault; /* after TOTUM_INPUT */
    char in_bytes[IN_BYTES];
    char out_bytes[OUT_BYTES];
} Unpacking;

/* Takes some of `in` and adds to `out`. */
typedef Status (*UnpackStep)(Unpacking *unpacking);

static Status gzip_step(Unpacking *unpacking) {
    z_stream *gzip = &unpacking->gzip;
    ZSTD_inBuffer *in = &unpacking->in;
    if (!gzip->state && !gzip_begin(gzip, unpacking->memory)) return TOTUM_MEMORY;
    /* Tools that write whole blocks pad the last member with zeros. */
    while (unpacking->is_between && in->pos < in->size && !unpacking->in_bytes[in->pos])
        in->pos++;
    if (unpacking->is_between && in->pos == in->size) return TOTUM_OK;
    gzip->next_in = (Bytef *)unpacking->in_bytes + in->pos;
    gzip->avail_in = (uInt)(in->size - in->pos);
    gzip->next_out = (Bytef *)unpacking->out_bytes;
    gzip->avail_out = OUT_BYTES;
    int outcome = inflate(gzip, Z_NO_FLUSH);
    in->pos = in->size - gzip->avail_in;
    unpacking->out.pos = OUT_BYTES - gzip->avail_out;
    unpacking->is_between = outcome == Z_STREAM_END;
    if (outcome == Z_STREAM_END) outcome = inflateReset(gzip);
    if (outcome == Z_OK || outcome == Z_BUF_ERROR) return TOTUM_OK;
    unpacking->fault = gzip->msg ? gzip->msg : zError(outcome);
    return outcome == Z_MEM_ERROR ? TOTUM_MEMORY : TOTUM_INPUT;
}

static Status zstd_step(Unpacking *unpacking) {
    if (!unpacking->zstd) unpacking->zstd = zstd_context_new(unpacking->memory);
    if (!unpacking->zstd) return TOTUM_MEMORY;
    if (unpacking->is_between && unpacking->in.pos == unpacking->in.size) return TOTUM_OK;
    size_t outcome = ZSTD_decompressStream(unpacking->zstd, &unpacking->out, &unpacking->in);
    unpacking->is_between = outcome == 0;
    if (!ZSTD_isError(outcome)) return TOTUM_OK;
    unpacking->fault = ZSTD_getErrorName(outcome);
    return ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation ? TOTUM_MEMORY : TOTUM_INPUT;
}

typedef struct Packing {
    const char *name;
    size_t offset;
    const char *magic;
    size_t length;
    UnpackStep step; /* NULL where it is refused */
    const char *remedy;
} Packing;

static const Packing PACKINGS[] = {
    {"gzip data", 0, "\x1F\x8B", 2, gzip_step, NULL},
    {"zstd data", 0, "\x28\xB5\x2F\xFD", 4, zstd_step, NULL},
    {"zstd data", 1, "\x2A\x4D\x18", 3, zstd_step, NULL}, /* a skippable frame, as from pzstd */
    {"bzip2 data", 4, "1AY&SY", 6, NULL, "decompress it, as with: bzcat FILE | totum describe -"},
    {"xz data", 0, "\xFD\x37\x7A\x58\x5A", 6, NULL,
     "decompress it, as with: xzcat FILE | totum describe -"},
    {"LZ4 data", 0, "\x04\x22\x4D\x18", 4, NULL,
     "decompress it, as with: lz4cat FILE | totum describe -"},
    {"a zip archive or an Excel workbook", 0, "PK\x03\x04", 4, NULL,
     "unzip an archive; export a workbook (.xlsx) as CSV"},
    {"a tar archive", 257, "ustar", 6, NULL, "extract it, and name the folder"},
    {"a tar archive", 257, "ustar  ", 8, NULL, "extract it, and name the folder"},
};

/* Gives NULL for plain bytes. */
static Status recognise(const Input *input, const Packing **packing, Error *error) {
    char head[272];
    size_t length = size_min(input->size, sizeof head);
    TRY(input_read(input, 0, length, head, error));
    *packing = NULL;
    /* A Parquet, Vortex or Arrow file may hold any bytes further in. */
    if (length >= 4 && (!memcmp(head, "PAR1", 4) || !memcmp(head, "ARRO", 4) ||
                        !memcmp(head, "VTXF", 4) || !memcmp(head, "\xFF\xFF\xFF\xFF", 4)))
        return TOTUM_OK;
    for (const Packing *row = PACKINGS; row < PACKINGS + COUNT_OF(PACKINGS) && !*packing; row++)
        if (row->offset + row->length <= length &&
            memcmp(head + row->offset, row->magic, row->length) == 0)
            *packing = row;
    return TOTUM_OK;
}

static Status unpack_all(Run *run, const Input *input, const Packing *packing, Unpacking *unpacking,
                         Input *spool, Error *error) {
    for (uint64_t offset = 0; offset < input->size; offset += IN_BYTES) {
        size_t length = size_min(input->size - offset, IN_BYTES);
        TRY(input_read(input, offset, length, unpacking->in_bytes, error));
        unpacking->in = (ZSTD_inBuffer){unpacking->in_bytes, length, 0};
        do {
            unpacking->out = (ZSTD_outBuffer){unpacking->out_bytes, OUT_BYTES, 0};
            Status status = packing->step(unpacking);
            if (status == TOTUM_INPUT)
                return FAIL(error, TOTUM_INPUT,
                            "'%s' has damaged or unreadable %s near offset %" PRIu64 ": %s",
                            input->path, packing->name, offset + unpacking->in.pos,
                            unpacking->fault);
            TRY(status);
            TRY(spool_append(run, spool, unpacking->out_bytes, unpacking->out.pos, error));
        } while (unpacking->in.pos < length || unpacking->out.pos == OUT_BYTES);
    }
    if (unpacking->is_between) return TOTUM_OK;
    return FAIL(error, TOTUM_INPUT, "'%s' is truncated: its %s breaks off at offset %" PRIu64,
                input->path, packing->name, input->size);
}

static Status replace_by_spool(Run *run, Input *input, const Packing *packing, Error *error) {
    Input spool;
    TRY(spool_open(run, input->path, &spool, error));
    Unpacking *unpacking = memory_allocate(run->memory, sizeof *unpacking);
    Status status = TOTUM_MEMORY;
    if (unpacking) {
        memset(unpacking, 0, offsetof(Unpacking, in_bytes));
        unpacking->memory = run->memory;
        status = unpack_all(run, input, packing, unpacking, &spool, error);
        inflateEnd(&unpacking->gzip);
        ZSTD_freeDCtx(unpacking->zstd);
    }
    memory_free(unpacking);
    input_close(input);
    *input = spool;
    return status;
}

Status input_is_packed(const Input *input, bool *is_packed, Error *error) {
    const Packing *packing;
    TRY(recognise(input, &packing, error));
    *is_packed = packing != NULL;
    return TOTUM_OK;
}

Status input_unpack(Run *run, Input *input, bool *was_packed, Error *error) {
    const Packing *packing;
    TRY(recognise(input, &packing, error));
    if (was_packed) *was_packed = packing != NULL;
    if (packing && packing->step) {
        TRY(replace_by_spool(run, input, packing, error));
        TRY(recognise(input, &packing, error));
    }
    if (!packing) return TOTUM_OK;
    error_describe(error, TOTUM_INPUT, NO_SPAN, "'%s' %s %s, which is not read", input->path,
                   packing->step ? "is compressed twice, and holds more" : "holds", packing->name);
    error_hint(error, "%s", packing->step ? "decompress it once" : packing->remedy);
    return TOTUM_INPUT;
}
