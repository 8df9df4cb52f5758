#include "zone/verdict.h"

#include "aggregate/partial.h"
#include "zone/answer.h"

/* Stored row counts are taken on trust only while no count of a group can overflow. */
#define MOST_ANSWERED_ROWS (UINT64_C(1) << 62)

typedef struct Court {
    Judge judge;
    const Inquiry *inquiry;
    TakeAnswers take;
    void *context;
    Arena arena;
    const Type **forms; /* for each call; NULL where another call's partial serves it */
    pthread_mutex_t lock;
    /* Under the lock. */
    Hearing hearing;
    Vector *answers; /* keys, then partials */
    uint64_t answered_rows;
} Court;

static Status find_facts(Court *court, const Zones *zones) {
    const Inquiry *inquiry = court->inquiry;
    Hearing *hearing = &court->hearing;
    for (size_t i = 0; i < inquiry->columns.count; i++)
        if (inquiry->wants[i])
            TRY(column_facts(hearing, inquiry->nodes[i].type, &zones->columns[i],
                             &hearing->facts[i]));
    for (size_t i = inquiry->columns.count; i < inquiry->node_count; i++)
        TRY(infer_facts(hearing, &inquiry->nodes[i], i));
    return TOTUM_OK;
}

/* Gives the zones that some filter drops, and leaves in `passing` those whose rows all get through
 * every stage. A filter does not excuse the failures of the stages before it. */
static uint64_t follow_stages(const Court *court, uint64_t *passing) {
    const Inquiry *inquiry = court->inquiry;
    const Facts *facts = court->hearing.facts;
    uint64_t dropped = 0;
    uint64_t sound = *passing;
    size_t node = inquiry->columns.count;
    for (size_t i = 0; i < inquiry->stage_count; i++) {
        const Stage *stage = &inquiry->stages[i];
        if (stage->may_warn) sound = 0;
        if (stage->condition != NO_INPUT) {
            const Facts *condition = &facts[stage->condition];
            dropped |= sound & condition->excludes;
            sound &= ~condition->may_fail;
            *passing &= always_true(condition);
        }
        for (; node < stage->end; node++)
            if (inquiry->nodes[node].is_result) sound &= ~facts[node].may_fail;
    }
    *passing &= sound & ~dropped;
    return dropped;
}

static uint64_t limit_rows(Court *court, uint64_t zones) {
    for (uint64_t rest = zones; rest; rest &= rest - 1) {
        uint64_t rows = court->hearing.rows[first_zone(rest)];
        if (rows < MOST_ANSWERED_ROWS - court->answered_rows)
            court->answered_rows += rows;
        else
            zones &= ~zone_bit(first_zone(rest));
    }
    return zones;
}

/* Leaves in `zones` those that were answered. */
static Status answer(Court *court, uint64_t *zones, Error *error) {
    const Inquiry *inquiry = court->inquiry;
    Hearing *hearing = &court->hearing;
    Vector *partials = court->answers + inquiry->key_count;
    for (size_t i = 0; *zones && i < inquiry->key_count; i++)
        TRY(answer_key(hearing, &hearing->facts[inquiry->outputs[i]], zones, &court->answers[i]));
    for (size_t i = 0; *zones && i < inquiry->call_count; i++)
        if (court->forms[i])
            TRY(answer_call(hearing, inquiry, &inquiry->calls[i], court->forms[i], zones,
                            &partials[i]));
    *zones = limit_rows(court, *zones);
    Answers answers = {hearing->first, hearing->count, *zones, court->answers, partials};
    return *zones ? court->take(court->context, &answers, error) : TOTUM_OK;
}

static Status hear(Court *court, const Zones *zones, size_t first, uint64_t *pending,
                   Error *error) {
    Hearing *hearing = &court->hearing;
    arena_reset(&hearing->scratch);
    hearing->first = first;
    hearing->count = size_min(zones->count - first, WORD_ZONES);
    hearing->all = bitmap_word_mask(hearing->count, 0);
    hearing->rows = zones->rows + first;
    TRY(find_facts(court, zones));
    uint64_t skipped = 0;
    for (size_t zone = 0; zone < hearing->count; zone++)
        skipped |= (uint64_t)(hearing->rows[zone] == 0) << zone;
    uint64_t answered = *pending & hearing->all & ~skipped;
    skipped = *pending & (skipped | follow_stages(court, &answered));
    if (!court->inquiry->may_answer) answered = 0;
    if (answered) TRY(answer(court, &answered, error));
    hearing->run->zones_skipped += bitmap_count(&skipped, WORD_ZONES);
    hearing->run->zones_answered += bitmap_count(&answered, WORD_ZONES);
    *pending &= ~(skipped | answered);
    return TOTUM_OK;
}

static Status decide(Judge *judge, const Zones *zones, bool is_final, uint64_t *pending,
                     Error *error) {
    Court *court = (Court *)judge;
    Status status = TOTUM_OK;
    pthread_mutex_lock(&court->lock);
    for (size_t word = 0; word < bitmap_words(zones->count) && status == TOTUM_OK; word++)
        if (pending[word]) status = hear(court, zones, word * WORD_ZONES, &pending[word], error);
    pthread_mutex_unlock(&court->lock);
    if (is_final) court->hearing.run->zones_scanned += bitmap_count(pending, zones->count);
    return status;
}

static Status find_form(Court *court, const AggregateCall *call, const Type **out) {
    if (call->aggregate->state != AGGREGATE_SUM.state) {
        *out = &call->result;
        return TOTUM_OK;
    }
    const Inquiry *inquiry = court->inquiry;
    const Type *input = inquiry->nodes[inquiry->outputs[inquiry->key_count + call->input]].type;
    Field *field = arena_allocate(&court->arena, sizeof *field);
    if (!field) return TOTUM_MEMORY;
    *out = &field->type;
    return form_exact_field(call->aggregate, false, input, &court->arena, field);
}

static Status find_forms(Court *court) {
    const Inquiry *inquiry = court->inquiry;
    const bool *carries;
    TRY(partials_find_carriers(inquiry->calls, inquiry->call_count, &court->arena, &carries));
    for (size_t i = 0; i < inquiry->call_count; i++)
        if (carries[i]) TRY(find_form(court, &inquiry->calls[i], &court->forms[i]));
    return TOTUM_OK;
}

Status judge_open(const Inquiry *inquiry, TakeAnswers take, void *context, Run *run, Judge **out) {
    *out = NULL;
    if (run->no_statistics || (!inquiry->may_skip && !inquiry->may_answer)) return TOTUM_OK;
    Court *court = memory_allocate(run->memory, sizeof *court);
    if (!court) return TOTUM_MEMORY;
    Arena empty = {.memory = run->memory};
    *court = (Court){.judge = {inquiry->wants, decide},
                     .inquiry = inquiry,
                     .take = take,
                     .context = context,
                     .arena = empty,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .hearing = {.run = run, .scratch = empty}};
    *out = &court->judge;
    Arena *arena = &court->arena;
    court->hearing.facts = arena_zeroed(arena, inquiry->node_count * sizeof(Facts));
    court->hearing.kept = arena_zeroed(arena, inquiry->node_count * NODE_CALLS * sizeof(Kept));
    court->forms = arena_zeroed(arena, inquiry->call_count * sizeof *court->forms);
    court->answers =
        arena_zeroed(arena, (inquiry->key_count + inquiry->call_count) * sizeof(Vector));
    if (!court->hearing.facts || !court->hearing.kept || !court->forms || !court->answers)
        return TOTUM_MEMORY;
    return inquiry->may_answer ? find_forms(court) : TOTUM_OK;
}

void judge_close(Judge *judge) {
    Court *court = (Court *)judge;
    if (!court) return;
    for (size_t i = 0; court->hearing.kept && i < court->inquiry->node_count * NODE_CALLS; i++)
        kept_release(&court->hearing.kept[i]);
    pthread_mutex_destroy(&court->lock);
    arena_free(&court->hearing.scratch);
    arena_free(&court->arena);
    memory_free(court);
}
