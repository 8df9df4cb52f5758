#include "source/ipc/need.h"

#include "source/ipc/body.h"

/* A dictionary is copied to an array that grows by doubling, while its batch is held. */
enum { DICTIONARY_COPIES = 3 };

/* Whether some rows of it may lie anywhere in its children. */
static bool is_held_whole(const IpcField *field) {
    Encoding encoding = field->layout->encoding;
    bool is_whole = encoding == ENCODING_LIST_VIEW || encoding == ENCODING_RUNS ||
                    encoding == ENCODING_DENSE_UNION;
    for (size_t i = 0; i < field->child_count; i++)
        is_whole |= is_held_whole(&field->children[i]);
    return is_whole;
}

/* Faults count as nothing, and are left for the run that gets so far. */
static size_t size_in(IpcBody *body, const IpcBatch *batch, const IpcShape *shape,
                      const IpcField *field) {
    Error ignored;
    size_t size = 0;
    if (ipc_body_enter(body, batch, shape, &ignored) == TOTUM_OK)
        (void)ipc_body_measure(body, field, &size, &ignored);
    return size;
}

static size_t dictionaries_size(IpcBody *body, const IpcField *field) {
    size_t most = 0;
    for (size_t i = 0; i < field->child_count; i++)
        most += dictionaries_size(body, &field->children[i]);
    if (field->layout->encoding != ENCODING_DICTIONARY) return most;
    const IpcDictionary *dictionary = &body->file->dictionaries[field->dictionary];
    for (size_t i = 0, joined = 0; i < dictionary->batches.count; i++) {
        const IpcBatch *batch = &dictionary->batches.items[i];
        if (batch->base == i) joined = 0;
        joined += size_in(body, batch, &dictionary->shape, dictionary->shape.columns) +
                  size_min(batch->rows, INT32_MAX) * sizeof(Text);
        most = size_max(most, joined);
    }
    return most;
}

void ipc_note_need(const IpcFile *file, const ScanRequest *request, Run *run) {
    IpcBody body;
    ipc_body_init(&body, file);
    size_t held = 0;
    for (size_t i = 0; i < request->column_count; i++) {
        const IpcField *field = &file->shape.columns[request->columns[i]];
        size_t most = 0;
        for (size_t j = 0; is_held_whole(field) && j < file->records.count; j++)
            most = size_max(most, size_in(&body, &file->records.items[j], &file->shape, field));
        held += most + DICTIONARY_COPIES * dictionaries_size(&body, field);
    }
    ipc_body_free(&body);
    run_needs_for_reader(run, held);
}
