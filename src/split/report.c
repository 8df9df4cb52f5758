#include "split/report.h"

#include "source/csv/sharing.h"

static void pack_layout(Packer *out, const Layout *layout) {
    pack_number(out, layout->guessing != NULL);
    pack_schema(out, layout->schema);
    for (size_t i = 0; layout->guessing && i < layout->schema.count; i++)
        pack_guess(out, &layout->guesses[i]);
}

static Status make_survey(Packer *out, FileTable *table, Error *error) {
    TRY(survey_members(table, error));
    LayoutNumbers known = {.arena = {.memory = table->run->memory}};
    for (size_t i = 0; i < table->member_count; i++) {
        const Member *member = &table->members[i];
        pack_member_facts(out, member);
        if (pack_layout_number(out, &known, member->layout)) pack_layout(out, member->layout);
    }
    arena_free(&known.arena);
    return TOTUM_OK;
}

/* The place of the member that widened the column; the first, if none here did. */
static size_t claimant(const FileTable *table, const FileColumn *column) {
    for (size_t i = 0; i < table->member_count; i++)
        if (column->guessed.member == &table->members[i]) return i;
    return 0;
}

static Status make_guesses(Packer *out, const Task *task, FileTable *table, Error *error) {
    bool changed;
    TRY(files_settle(&table->source, task->columns, task->column_count, &changed, error));
    for (size_t i = 0; i < task->column_count; i++) {
        const FileColumn *column = &table->columns[task->columns[i]];
        pack_guess(out, &column->guess);
        pack_number(out, claimant(table, column));
    }
    return TOTUM_OK;
}

Status report_make(Packer *out, const Task *task, FileTable *table, Error *error) {
    return task->kind == TASK_SURVEY ? make_survey(out, table, error)
                                     : make_guesses(out, task, table, error);
}

/* Gives the table's layout that is equal to `layout`, or else makes that one the table's. */
static Status share_layout(FileTable *table, KnownLayouts *known, Text packed, Layout **layout) {
    const Layout *own = *layout;
    Buffer signature = {.memory = table->run->memory};
    buffer_append(&signature, packed);
    for (size_t i = 0; i < own->key_count; i++)
        buffer_append(&signature, (Text){own->keys[i], strlen(own->keys[i]) + 1});
    size_t next = known->numbers.count;
    size_t *number = signature.failed ? NULL
                                      : map_entry(&known->numbers, &table->arena,
                                                  (Text){signature.bytes, signature.length});
    buffer_free(&signature);
    if (!number) return TOTUM_MEMORY;
    if (*number == ABSENT) known->layouts[ *number = next] = *layout;
    *layout = known->layouts[*number];
    for (size_t i = 0; own->guessing && i < own->schema.count; i++)
        own->guessing->join(&(*layout)->guesses[i], &own->guesses[i]);
    return TOTUM_OK;
}

static Layout *take_layout(Unpacker *in, FileTable *table, KnownLayouts *known,
                           const Member *member, const Keys *keys) {
    Layout *layout = unpack_room(in, 1, sizeof *layout);
    if (!layout) return NULL;
    *layout = (Layout){.first = member, .keys = keys->names, .key_count = keys->count};
    const char *start = in->rest.bytes;
    if (unpack_below(in, 2)) table->guessing = layout->guessing = &CSV_GUESSING;
    layout->schema = unpack_schema(in);
    Text packed = {start, (size_t)(in->rest.bytes - start)};
    if (layout->guessing) layout->guesses = unpack_room(in, layout->schema.count, sizeof(Guess));
    for (size_t i = 0; layout->guesses && i < layout->schema.count; i++)
        layout->guesses[i] = unpack_guess(in, &table->csv);
    if (in->status == TOTUM_OK) in->status = share_layout(table, known, packed, &layout);
    return layout;
}

void report_take_survey(Unpacker *in, FileTable *table, KnownLayouts *known, const size_t *places,
                        size_t count) {
    Layout **layouts = unpack_room(in, count, sizeof *layouts);
    size_t layout_count = 0;
    for (size_t i = 0; i < count && in->status == TOTUM_OK; i++) {
        Member *member = &table->members[places[i]];
        Keys keys = {0};
        in->status = hive_parse(member, in->arena, &keys, in->error);
        member->values = keys.values;
        unpack_member_facts(in, member);
        size_t number = unpack_below(in, layout_count + 1);
        if (number == layout_count)
            layouts[layout_count++] = take_layout(in, table, known, member, &keys);
        member->layout = layouts[number];
        unpack_require(in, member->layout && member->layout->key_count == keys.count);
    }
}

void report_take_guesses(Unpacker *in, FileTable *table, const Task *task, const size_t *places,
                         size_t count) {
    for (size_t i = 0; i < task->column_count; i++) {
        Guess guess = unpack_guess(in, &table->csv);
        const Member *member = &table->members[places[unpack_below(in, count)]];
        if (in->status != TOTUM_OK) return;
        column_add_guess(table, &table->columns[task->columns[i]], &guess, member);
    }
}
