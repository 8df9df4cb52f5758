#include "source/sidecar/consult.h"

#include "source/ipc/cursor.h"

/* Zones are loaded and judged this many at a time, so memory does not follow their number. */
enum { ZONES_AT_ONCE = 2 * BATCH_ROWS };

typedef struct Reading {
    Consultation *consultation;
    ScanRequest stored; /* the sidecar's columns that are wanted */
    ZoneMap *maps;      /* of each of those */
    ZoneColumn *columns;
    IpcShelf shelf;
    IpcCursor cursor;
    Arena scratch;
} Reading;

static Status open_maps(Reading *reading, Arena *arena, Error *error) {
    const Consultation *consultation = reading->consultation;
    const ScanRequest *request = consultation->request;
    size_t *columns = arena_allocate(arena, request->column_count * sizeof *columns);
    reading->maps = arena_allocate(arena, request->column_count * sizeof *reading->maps);
    reading->columns = arena_zeroed(arena, request->column_count * sizeof *reading->columns);
    if (!columns || !reading->maps || !reading->columns) return TOTUM_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < request->column_count; i++) {
        if (!consultation->wants[i]) continue;
        size_t column = columns[count] = request->columns[i];
        const Field *field = &consultation->fields[column];
        Error fault;
        Status status = sidecar_file_map(consultation->file, column, &field->type, arena,
                                         &reading->maps[count++], &fault);
        if (status == TOTUM_MEMORY) return status;
        if (status != TOTUM_OK)
            return FAIL(error, status, "for \"%s\", %s", field->name, fault.message);
    }
    reading->stored =
        (ScanRequest){.columns = columns, .column_count = count, .batch_rows = ZONES_AT_ONCE};
    TRY(sidecar_file_check(consultation->file, columns, count, error));
    TRY(ipc_shelf_init(&reading->shelf, &consultation->file->ipc));
    TRY(ipc_cursor_init(&reading->cursor, &reading->shelf, &reading->stored, consultation->run, 0));
    reading->cursor.end = consultation->file->ipc.rows;
    return TOTUM_OK;
}

static Status load_zones(Reading *reading, Zones *zones, Error *error) {
    const Consultation *consultation = reading->consultation;
    Batch batch;
    TRY(ipc_cursor_next(&reading->cursor, &batch, error));
    arena_reset(&reading->scratch);
    for (size_t i = 0, stored = 0; i < consultation->request->column_count; i++) {
        unsigned wants = consultation->wants[i];
        if (!wants) continue;
        TRY(zone_map_read(&reading->maps[stored], &batch.columns[stored], wants, &reading->scratch,
                          &reading->columns[i], error));
        stored++;
    }
    uint64_t length = consultation->file->zone_rows;
    uint64_t left = consultation->file->rows - consultation->judged * length;
    *zones = (Zones){.count = batch.rows, .columns = reading->columns};
    return zone_lengths(size_min(left, batch.rows * length), length, batch.rows, &reading->scratch,
                        &zones->rows, error);
}

static RowRange rows_of_zones(const SidecarFile *file, size_t first, size_t end) {
    return (RowRange){first * file->zone_rows, size_min(end * file->zone_rows, file->rows)};
}

static RowRange asked_part(const Consultation *consultation, RowRange range) {
    const RowRange *asked = consultation->request->ranges;
    if (!asked) return range;
    return (RowRange){size_max(range.start, asked->start), size_min(range.end, asked->end)};
}

/* Only such a zone may be judged: its statistics speak for all its rows. */
static bool is_asked_whole(const Consultation *consultation, size_t zone) {
    RowRange range = rows_of_zones(consultation->file, zone, zone + 1);
    RowRange part = asked_part(consultation, range);
    return part.start == range.start && part.end == range.end;
}

static void leave_zones(Consultation *consultation, size_t first, size_t end) {
    RowRange range = asked_part(consultation, rows_of_zones(consultation->file, first, end));
    if (range.start >= range.end) return;
    RowRange *next = consultation->ranges + consultation->range_count;
    if (consultation->range_count && next[-1].end == range.start)
        next[-1].end = range.end;
    else
        consultation->ranges[consultation->range_count++] = range;
}

static Status judge_zones(Consultation *consultation, const Zones *zones, Error *error) {
    uint64_t pending[ZONES_AT_ONCE / 64] = {0};
    bitmap_fill(pending, zones->count);
    for (size_t i = 0; consultation->request->ranges && i < zones->count; i++)
        if (!is_asked_whole(consultation, consultation->judged + i)) bitmap_clear(pending, i);
    Judge *judge = consultation->request->judge;
    TRY(judge->decide(judge, zones, true, pending, error));
    for (size_t i = 0; i < zones->count; i++)
        if (bitmap_get(pending, i) || !is_asked_whole(consultation, consultation->judged + i))
            leave_zones(consultation, consultation->judged + i, consultation->judged + i + 1);
    consultation->judged += zones->count;
    return TOTUM_OK;
}

static Status read_and_judge(Reading *reading, Arena *arena, Error *error) {
    Consultation *consultation = reading->consultation;
    size_t count = consultation->file->ipc.rows;
    Status status = open_maps(reading, arena, &consultation->fault);
    while (status == TOTUM_OK && consultation->judged < count) {
        Zones zones;
        status = load_zones(reading, &zones, &consultation->fault);
        if (status == TOTUM_OK) TRY(judge_zones(consultation, &zones, error));
    }
    if (status == TOTUM_MEMORY) return status;
    consultation->has_fault = status != TOTUM_OK;
    if (consultation->judged < count) leave_zones(consultation, consultation->judged, count);
    return TOTUM_OK;
}

Status sidecar_consult(Consultation *consultation, Arena *arena, Error *error) {
    size_t most_ranges = consultation->file->ipc.rows / 2 + 1;
    consultation->ranges = arena_allocate(arena, most_ranges * sizeof(RowRange));
    if (!consultation->ranges) return TOTUM_MEMORY;
    Reading reading = {.consultation = consultation, .scratch = {.memory = arena->memory}};
    Status status = read_and_judge(&reading, arena, error);
    if (reading.cursor.request) ipc_cursor_free(&reading.cursor);
    if (reading.shelf.file) ipc_shelf_free(&reading.shelf);
    arena_free(&reading.scratch);
    return status;
}
