/* Making types final, by a pass over the whole file on all threads. */
#include "base/crew.h"
#include "source/csv/pieces.h"
#include "source/csv/table.h"

typedef struct Finding {
    size_t column;
    Evidence evidence;
} Finding;

typedef struct Settling {
    const CsvTable *table;
    Pieces pieces;
    pthread_mutex_t lock; /* guards the findings */
    Finding *findings;
    size_t count;
} Settling;

static Status survey_pieces(Crew *crew, size_t worker, Settling *settling, Piece *piece,
                            Finding *own, Error *error) {
    const CsvFile *file = settling->pieces.file;
    while (!crew_failed(crew)) {
        Morsel morsel;
        pieces_claim(&settling->pieces, piece, &morsel);
        if (!morsel.found) break;
        if (!morsel.is_last) crew_recruit(crew);
        crew_position(crew, worker, morsel.index);
        TRY(run_poll(file->run, morsel.fraction, error));
        TRY(piece_load_sound(piece, file, error));
        for (size_t i = 0; i < settling->count; i++)
            own[i].evidence =
                csv_survey_column(settling->table, &piece->rows, own[i].column, own[i].evidence);
    }
    return TOTUM_OK;
}

static Status settle_job(Crew *crew, size_t worker, void *context, Error *error) {
    Settling *settling = context;
    Finding *own = memory_zeroed(settling->pieces.file->run->memory, settling->count * sizeof *own);
    if (!own) return TOTUM_MEMORY;
    for (size_t i = 0; i < settling->count; i++)
        own[i].column = settling->findings[i].column;
    Piece piece = {0};
    Status status = survey_pieces(crew, worker, settling, &piece, own, error);
    pthread_mutex_lock(&settling->lock);
    for (size_t i = 0; i < settling->count; i++) {
        Evidence *shared = &settling->findings[i].evidence;
        *shared = evidence_join(*shared, own[i].evidence);
    }
    pthread_mutex_unlock(&settling->lock);
    piece_free(&piece);
    memory_free(own);
    return status;
}

/* Makes the columns that were added final. */
static Status survey_file(CsvTable *table, Settling *settling, Error *error) {
    if (!settling->count) return TOTUM_OK;
    pieces_begin(&settling->pieces, &table->file, PIECE_BYTES);
    pthread_mutex_init(&settling->lock, NULL);
    Status status = crew_run(table->file.run, settle_job, settling, error);
    pthread_mutex_destroy(&settling->lock);
    pieces_end(&settling->pieces);
    TRY(status);
    for (size_t i = 0; i < settling->count; i++) {
        CsvColumn *column = &table->columns[settling->findings[i].column];
        column->evidence = settling->findings[i].evidence;
        column->is_final = true;
    }
    return TOTUM_OK;
}

static void add_column(Settling *settling, size_t index) {
    const CsvColumn *column = &settling->table->columns[index];
    if (!column->is_final)
        settling->findings[settling->count++] = (Finding){index, column->evidence};
}

/* A column that its own values leave open needs those of all the others. */
static Status survey_others(CsvTable *table, Settling *settling, Error *error) {
    bool is_needed = false;
    for (size_t i = 0; i < settling->count; i++)
        is_needed |= csv_column_is_open(&table->columns[settling->findings[i].column]);
    if (!is_needed) return TOTUM_OK;
    settling->count = 0;
    for (size_t c = 0; c < table->file.column_count; c++)
        add_column(settling, c);
    TRY(survey_file(table, settling, error));
    csv_share_habits(table);
    return TOTUM_OK;
}

Status csv_settle(Source *source, const size_t *columns, size_t count, bool *changed,
                  Error *error) {
    CsvTable *table = (CsvTable *)source;
    const CsvFile *file = &table->file;
    Settling settling = {
        .table = table,
        .findings = memory_allocate(file->run->memory, file->column_count * sizeof(Finding))};
    if (!settling.findings) return TOTUM_MEMORY;
    for (size_t i = 0; i < count; i++)
        add_column(&settling, columns[i]);
    /* Even under the same type, a final column may read a cell that stopped a scan before. */
    *changed = settling.count > 0;
    Status status = survey_file(table, &settling, error);
    if (status == TOTUM_OK) status = survey_others(table, &settling, error);
    if (*changed) csv_set_types(table);
    memory_free(settling.findings);
    return status;
}
