/* Saved states. One that comes as four texts and its rows is sealed afresh, so that its stored plan
 * and its partials are read. */
#include "api/result.h"
#include "fuzz/fuzz.h"
#include "saved/header.h"

static totum_status merge_file(const totum_frame *file, const totum_options *options) {
    totum_frame *merged;
    totum_error error = {0};
    totum_status status = totum_frame_merge(&file, 1, options, &merged, &error);
    if (succeeded(status, &error)) status = answer_of(merged, options).status;
    totum_frame_free(merged);
    return status;
}

static totum_status seal(Table *rows, Header header, Error *error) {
    Run run = {.memory = rows->memory};
    run_begin(&run);
    Status status = header_seal(rows, header, &run, error);
    run_end(&run);
    return status;
}

static void shard(totum_table *state, const totum_options *options, Answer whole) {
    totum_table *shards[2];
    totum_error error = {0};
    if (!succeeded(totum_table_shard(state, 2, options, shards, &error), &error)) return;
    require_agreement(whole, answer_of_states(shards, 2, options), "in shards");
    totum_table_free(shards[0]);
    totum_table_free(shards[1]);
}

static totum_status merge_rows(Trial trial, const totum_frame *file, Header header,
                               totum_options *options) {
    totum_table *state;
    totum_error error = {0};
    totum_status status = totum_frame_collect(file, options, &state, &error);
    if (!succeeded(status, &error)) return status;
    Answer answer = {.status = seal(state->rows, header, &error)};
    if (!answer.status) answer = answer_of_states(&state, 1, options);
    if (!answer.status && is_picked(trial, 0, 4))
        answer_of_states((totum_table *[]){state, state}, 2, options);
    if (!answer.status && is_picked(trial, 1, 4)) shard(state, options, answer);
    if (!answer.status && is_picked(trial, 2, 4)) {
        options_set(options, "force-spill", "true");
        require_agreement(answer, answer_of_states(&state, 1, options), "when spilled");
    }
    totum_table_free(state);
    return answer.status;
}

bool fuzz_state(Trial trial) {
    Header header = {0};
    Text *rest = &trial.input;
    bool has_texts = take_section(rest, &header.plan) && take_section(rest, &header.input) &&
                     take_section(rest, &header.columns) && take_section(rest, &header.sources);
    sandbox_write("input", *rest);
    totum_options *options = options_new();
    totum_frame *file;
    totum_error error;
    if (totum_frame_read("input", options, &file, &error)) fault("%s", error.message);
    totum_status status =
        has_texts ? merge_rows(trial, file, header, options) : merge_file(file, options);
    totum_frame_free(file);
    totum_options_free(options);
    return status == TOTUM_OK;
}
