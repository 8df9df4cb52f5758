/* CSV, Parquet, Arrow IPC and Vortex: every column is decoded, and then read in another way. */
#include "fuzz/questions.h"

static const char EVERYTHING[] = "SELECT * FROM t LIMIT 3000";

enum { SCALAR, SMALL_MORSELS, DESCRIBED, WRITTEN, ASKED, CHECKS = ASKED + 4 };
enum { LONG_ROWS = 300 };

static void describe(const totum_frame *table, const totum_options *options) {
    totum_table *summary;
    totum_error error = {0};
    succeeded(totum_frame_describe(table, options, &summary, &error), &error);
    totum_table_free(summary);
}

static void read_again(Trial trial, const totum_frame *table, totum_options *options, Answer all) {
    bool is_short = !all.status && all.rows < 100;
    if (is_picked(trial, DESCRIBED, CHECKS)) describe(table, options);
    if (is_picked(trial, WRITTEN, CHECKS) && is_short) write_result(trial, table, options);
    if (trial.is_thorough || trial.hash % CHECKS >= ASKED) ask_questions(trial, table, options);
    if (all.rows >= LONG_ROWS || (all.status && is_picked(trial, WRITTEN, CHECKS))) {
        options_set(options, "memory-limit", "1MiB"); /* so a large page is read in parts */
        require_agreement(all, answer_of_query(EVERYTHING, table, options), "in little memory");
        options_set(options, "memory-limit", MEMORY_LIMIT);
    }
    if (is_picked(trial, SCALAR, CHECKS)) {
        options_set(options, "cpu", "scalar");
        Answer again = answer_of_query(EVERYTHING, table, options);
        require_agreement(all, again, "with scalar kernels");
        if ((all.status == TOTUM_INPUT && !again.status) ||
            (again.status == TOTUM_INPUT && !all.status))
            fault("only one CPU level refuses the file");
    }
    if (is_picked(trial, SMALL_MORSELS, CHECKS)) {
        options_set(options, "morsel-rows", is_short ? "7" : "701");
        Answer again = answer_of_query(EVERYTHING, table, options);
        require_agreement(all, again, "in small morsels");
    }
}

bool fuzz_file(Trial trial) {
    totum_options *options = options_from(&trial.input);
    sandbox_write("input", trial.input);
    totum_frame *table;
    totum_error error;
    if (totum_frame_read("input", options, &table, &error)) fault("%s", error.message);
    Answer all = answer_of_query(EVERYTHING, table, options);
    read_again(trial, table, options, all);
    totum_frame_free(table);
    totum_options_free(options);
    return all.status == TOTUM_OK;
}
