#include "api/frame.h"

#include <stdlib.h>

#include "api/call.h"
#include "api/expr.h"
#include "api/options.h"
#include "base/float_mode.h"
#include "parse/parse.h"
#include "saved/merger.h"
#include "source/files/path.h"
#include "substrait/read.h"

Status frame_new(const totum_options *options, totum_frame **out, Error *error) {
    *out = NULL;
    Memory *memory;
    TRY(options_memory(options, &memory, error));
    *out = memory_allocate(memory, sizeof **out);
    if (*out) **out = (totum_frame){.references = 1, .arena = {.memory = memory}};
    memory_release(memory); /* the frame's own block keeps it */
    return *out ? TOTUM_OK : TOTUM_MEMORY;
}

void frame_hold_input(totum_frame *frame, const totum_frame *input) {
    totum_frame *held = (totum_frame *)input; /* only its count changes */
    held->references++;
    frame->inputs[frame->input_count++] = held;
}

/* Adds the frame to the `dead` if this was its last reference. */
static totum_frame *release(totum_frame *frame, totum_frame *dead) {
    if (!frame || atomic_fetch_sub(&frame->references, 1) != 1) return dead;
    frame->next_dead = dead;
    return frame;
}

/* With no recursion, since a chain of frames may be of any length. */
void totum_frame_free(totum_frame *frame) {
    for (totum_frame *dead = release(frame, NULL); dead;) {
        frame = dead;
        dead = frame->next_dead;
        for (size_t i = 0; i < frame->input_count; i++)
            dead = release(frame->inputs[i], dead);
        for (size_t i = 0; i < frame->term_count; i++)
            term_release(frame->terms[i]);
        stream_holder_release(frame->stream);
        piped_free(&frame->piped);
        arena_free(&frame->arena);
        memory_free(frame);
    }
}

Status frame_end(Status status, totum_frame **frame, Error *described, totum_error *error) {
    if (status != TOTUM_OK) {
        totum_frame_free(*frame);
        *frame = NULL;
    }
    return call_end(status, described, error);
}

static Status draft_source(totum_frame *frame) {
    Relation source = {.kind = RELATION_SOURCE, .source = {.origin = frame}};
    frame->draft = arena_copy(&frame->arena, &source, sizeof source);
    return frame->draft ? TOTUM_OK : TOTUM_MEMORY;
}

Status frame_open_source(const totum_frame *origin, const char *path, Run *run, Input *input,
                         Source **source, Error *error) {
    if (origin->merger) return merger_open_source(origin->merger, run, source);
    if (!path && origin->stream)
        return stream_source_open(origin->stream, "Arrow stream", run, source);
    Piped *piped = (Piped *)&origin->piped; /* the one part of a frame that a use changes */
    return path_open(run, path ? path : origin->path, &origin->csv, piped, input, source, error);
}

static Status hold_path(totum_frame *frame, const char *path, const totum_options *options) {
    TRY(csv_options_copy(&options->csv, &frame->arena, &frame->csv));
    frame->path = arena_string(&frame->arena, text_of(path));
    return frame->path ? draft_source(frame) : TOTUM_MEMORY;
}

totum_status totum_frame_read(const char *path, const totum_options *options, totum_frame **frame,
                              totum_error *error) {
    if (frame) *frame = NULL;
    if (!path || !frame) return call_lacks(__func__, "a path and a place for the frame", error);
    Error described;
    Status status = frame_new(options, frame, &described);
    if (status == TOTUM_OK) status = hold_path(*frame, path, options_or_defaults(options));
    return frame_end(status, frame, &described, error);
}

static Status hold_stream(totum_frame *frame, struct ArrowArrayStream *stream, Error *error) {
    TRY(stream_holder_new(stream, frame->arena.memory, &frame->stream, error));
    return draft_source(frame);
}

totum_status totum_frame_from_stream(struct ArrowArrayStream *stream, const totum_options *options,
                                     totum_frame **frame, totum_error *error) {
    if (frame) *frame = NULL;
    if (!stream || !frame) {
        if (stream && stream->release) stream->release(stream);
        return call_lacks(__func__, "a stream and a place for the frame", error);
    }
    Error described;
    Status status = frame_new(options, frame, &described);
    if (status == TOTUM_OK)
        status = hold_stream(*frame, stream, &described);
    else if (stream->release)
        stream->release(stream);
    return frame_end(status, frame, &described, error);
}

/* Whatever the caller's function leaves in its error, a failure is a coded one with a message. */
static Status open_stream(void *context, struct ArrowArrayStream *stream, Error *error) {
    const totum_stream_factory *factory = context;
    Error reported = {0};
    Status status = factory->open(factory->context, stream, &reported);
    if (status == TOTUM_OK) return status;
    if (status < TOTUM_USAGE || status > TOTUM_CANCELLED) status = TOTUM_INPUT;
    error_describe(error, status, NO_SPAN, "%.*s", (int)sizeof reported.message,
                   *reported.message ? reported.message : "the table's stream could not be opened");
    error_hint(error, "%.*s", (int)sizeof reported.hint, reported.hint);
    return status;
}

static void release_factory(const totum_stream_factory *factory) {
    if (factory && factory->release) factory->release(factory->context);
}

static void free_factory(void *context) {
    release_factory(context);
    memory_free(context);
}

static Status hold_factory(totum_frame *frame, totum_stream_factory *copy, Error *error) {
    StreamFactory factory = {copy, open_stream, free_factory};
    frame->factory = copy;
    TRY(stream_holder_from_factory(factory, frame->arena.memory, &frame->stream, error));
    return draft_source(frame);
}

totum_status totum_frame_from_factory(const totum_stream_factory *factory,
                                      const totum_options *options, totum_frame **frame,
                                      totum_error *error) {
    if (frame) *frame = NULL;
    if (!factory || !factory->open || !frame) {
        release_factory(factory);
        return call_lacks(__func__, "a factory that opens, and a place for the frame", error);
    }
    Error described;
    Status status = frame_new(options, frame, &described);
    totum_stream_factory *copy =
        status == TOTUM_OK ? memory_allocate((*frame)->arena.memory, sizeof *copy) : NULL;
    if (!copy) {
        release_factory(factory);
        return frame_end(status == TOTUM_OK ? TOTUM_MEMORY : status, frame, &described, error);
    }
    *copy = *factory;
    return frame_end(hold_factory(*frame, copy, &described), frame, &described, error);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Status check_names_differ(const totum_named_frame *tables, size_t count, Arena *arena,
                                 Error *error) {
    const char **names = arena_allocate(arena, count * sizeof *names);
    if (!names) return TOTUM_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = tables[i].name;
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return FAIL(error, TOTUM_USAGE, "two tables were given the name '%s'", names[i]);
    return TOTUM_OK;
}

static Status hold_tables(totum_frame *frame, const totum_named_frame *tables, size_t count,
                          const NamedRelation **out, Error *error) {
    NamedRelation *named = arena_allocate(&frame->arena, count * sizeof *named);
    frame->inputs = arena_allocate(&frame->arena, count * sizeof *frame->inputs);
    if (!named || !frame->inputs) return TOTUM_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (!tables[i].name || !tables[i].frame)
            return FAIL(error, TOTUM_USAGE, "table %zu needs a name and a frame, but got NULL", i);
        const totum_frame *input = tables[i].frame;
        frame_hold_input(frame, input);
        named[i] =
            (NamedRelation){arena_string(&frame->arena, text_of(tables[i].name)), input->draft};
        if (!named[i].name) return TOTUM_MEMORY;
    }
    *out = named;
    return check_names_differ(tables, count, &frame->arena, error);
}

static Status hold_query(totum_frame *frame, Text text, const totum_named_frame *tables,
                         size_t count, const totum_options *options, Error *error) {
    ParseOptions parse = {.nans = options->nans,
                          .overflow = options->overflow,
                          .table_count = count,
                          .path_origin = frame};
    TRY(csv_options_copy(&options->csv, &frame->arena, &frame->csv));
    TRY(hold_tables(frame, tables, count, &parse.tables, error));
    return parse_query(text, &parse, &frame->arena, &frame->draft, error);
}

totum_status totum_query(const char *text, size_t length, const totum_named_frame *tables,
                         size_t table_count, const totum_options *options, totum_frame **frame,
                         totum_error *error) {
    if (frame) *frame = NULL;
    if (!text || !frame || (table_count && !tables))
        return call_lacks(__func__, "text, its tables and a place for the frame", error);
    Error described;
    Status status = frame_new(options, frame, &described);
    if (status == TOTUM_OK)
        status = hold_query(*frame, (Text){text, length}, tables, table_count,
                            options_or_defaults(options), &described);
    return frame_end(status, frame, &described, error);
}

static Status hold_plan(totum_frame *frame, Text plan, const totum_named_frame *tables,
                        size_t count, const totum_options *options, Error *error) {
    ReadOptions read = {.table_count = count, .overflow = options->overflow};
    TRY(hold_tables(frame, tables, count, &read.tables, error));
    FloatMode host_mode = float_mode_enter();
    Status status = read_substrait(plan, &read, &frame->arena, &frame->draft, error);
    float_mode_leave(host_mode);
    return status;
}

totum_status totum_frame_from_substrait(const void *plan, size_t length,
                                        const totum_named_frame *tables, size_t table_count,
                                        const totum_options *options, totum_frame **frame,
                                        totum_error *error) {
    if (frame) *frame = NULL;
    if (!plan || !frame || (table_count && !tables))
        return call_lacks(__func__, "a plan, its tables and a place for the frame", error);
    Error described;
    Status status = frame_new(options, frame, &described);
    if (status == TOTUM_OK)
        status = hold_plan(*frame, (Text){plan, length}, tables, table_count,
                           options_or_defaults(options), &described);
    return frame_end(status, frame, &described, error);
}
