/* Stopping a frame half-way. merge.c goes on from such states. */
#include "api/state.h"

#include "api/call.h"
#include "api/result.h"
#include "plan/stored.h"
#include "saved/fingerprint.h"
#include "saved/merger.h"

typedef struct Texts {
    Buffer plan;
    Buffer input;
    Buffer columns;
    Buffer sources;
} Texts;

static Text text_in(const Buffer *buffer) {
    return (Text){buffer->bytes ? buffer->bytes : "", buffer->length};
}

/* VALUES are data like any other, so the stored plan reads a table of their columns instead. */
static Status replace_values(Relation *values, Arena *arena, Schema *input, Error *error) {
    const Plan *plan;
    SourceUse use;
    TRY(bind_draft(values, &(BindOptions){.only_counted = true}, arena, &plan, &use, error));
    *input = plan->schema;
    *values = (Relation){.kind = RELATION_SOURCE, .alias = values->alias};
    return TOTUM_OK;
}

/* The columns are described from the plan as it reads back, which is how a merge will see it. */
static Status write_recipe(Job *job, Texts *texts, Error *error) {
    const Relation *draft;
    TRY(stored_write_draft(job->frame->draft, &texts->plan, error));
    TRY(stored_read_draft(text_in(&texts->plan), NULL, &job->arena, &draft, error));
    Schema input = job->source ? job->source->schema : (Schema){0};
    if (!job->source) {
        const Relation *leaf = draft;
        while (leaf->input)
            leaf = leaf->input;
        TRY(replace_values((Relation *)leaf, &job->arena, &input, error)); /* our own copy */
        texts->plan.length = 0;
        TRY(stored_write_draft(draft, &texts->plan, error));
    }
    TRY(stored_write_schema(input, &texts->input, error));
    Recipe recipe;
    TRY(recipe_bind(draft, input, &job->arena, &recipe, error));
    recipe_write_columns(&recipe, &texts->columns);
    return buffer_status(&texts->columns);
}

/* A source that gave no rows cannot be counted twice. */
static Status write_sources(Job *job, Buffer *out, Error *error) {
    const Merger *merger = merger_of(job->source);
    List prints = {0};
    if (job->takes_no_fingerprints) return TOTUM_OK;
    if (merger)
        TRY(list_copy(&merger->fingerprints, &job->arena, sizeof(Fingerprint), &prints));
    else if (!job->source || job->run.rows_scanned || job->run.zones_answered)
        TRY(fingerprints_take(job->source, &job->input, &job->run, &job->arena, &prints, error));
    fingerprints_write(&prints, out);
    return buffer_status(out);
}

static Status seal(Job *job, Table *rows, Error *error) {
    Buffer empty = {.memory = job->run.memory};
    Texts texts = {empty, empty, empty, empty};
    Status status = write_recipe(job, &texts, error);
    if (status == TOTUM_OK) status = write_sources(job, &texts.sources, error);
    Header header = {.plan = text_in(&texts.plan),
                     .input = text_in(&texts.input),
                     .columns = text_in(&texts.columns),
                     .sources = text_in(&texts.sources)};
    if (status == TOTUM_OK) status = header_seal(rows, header, &job->run, error);
    buffer_free(&texts.plan);
    buffer_free(&texts.input);
    buffer_free(&texts.columns);
    buffer_free(&texts.sources);
    return status;
}

Status job_state(Job *job, totum_table **state, Error *error) {
    job->stops_at_cut = true;
    job->key_order = false;
    Table *rows;
    TRY(job_execute(job, &rows, error));
    Status status = seal(job, rows, error);
    if (status == TOTUM_OK) return result_new(rows, &job->run, state);
    /* Sealing refuses text that is not UTF-8, but does not know its file. */
    Error finding, ignored;
    if (status == TOTUM_INPUT && job_find_stray_text(job, rows, &finding, &ignored) == TOTUM_OK &&
        finding.code != TOTUM_OK)
        *error = finding;
    table_release(rows);
    return status;
}

totum_status totum_frame_partial(const totum_frame *frame, const totum_options *options,
                                 totum_table **state, totum_error *error) {
    if (state) *state = NULL;
    if (!frame || !state) return call_lacks(__func__, "a frame and a place for the state", error);
    Error described;
    Job job;
    Status status = job_begin(&job, frame, options, &described);
    if (status == TOTUM_OK)
        status = job_finish(&job, job_state(&job, state, &described), &described);
    return call_end(status, &described, error);
}
