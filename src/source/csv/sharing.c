#include "source/csv/sharing.h"

#include "source/csv/table.h"

/* What a guess holds. */
typedef struct Pooled {
    const CsvOptions *options;
    const Type *given;
    Evidence evidence;
    bool is_continental; /* some file is */
    bool means_point;    /* some file that is not has a value such as 1.234 */
} Pooled;

_Static_assert(sizeof(Pooled) <= sizeof((Guess){0}.evidence), "a guess holds the evidence");

static Pooled pooled_in(const Guess *guess) {
    Pooled pooled;
    memcpy(&pooled, guess->evidence, sizeof pooled);
    return pooled;
}

static Guess guess_from(Pooled pooled, bool is_final) {
    /* Another file's decimal commas must not make that value a thousand times as large. */
    if (pooled.is_continental && pooled.means_point) pooled.evidence.seen |= SEEN_POINT;
    CellRules rules = {pooled.options, pooled.given, pooled.is_continental, 0};
    Guess guess = {.type = type_of_reading(pooled.evidence, &rules)};
    guess.is_final =
        is_final || (guess.type.kind == TYPE_TEXT && !reading_is_open(pooled.evidence, &rules));
    memcpy(guess.evidence, &pooled, sizeof pooled);
    return guess;
}

/* What a file's other columns decided for this one counts as proved by it. */
static Evidence with_habits(const CsvColumn *column) {
    Evidence evidence = column->evidence;
    if (!reading_is_open(evidence, &column->rules)) return evidence;
    unsigned habits = column->rules.habits;
    if (evidence.seen & SEEN_EITHER_ORDER) evidence.seen |= reading_order(evidence, &column->rules);
    if (evidence.seen & SEEN_EITHER_MARK && !(evidence.seen & SEEN_MARKS) &&
        (habits & SEEN_MARKS) != SEEN_MARKS)
        evidence.seen |= habits & SEEN_MARKS;
    return evidence;
}

static Guess get(const Source *source, size_t index) {
    const CsvColumn *column = &((const CsvTable *)source)->columns[index];
    const CellRules *rules = &column->rules;
    Evidence evidence = with_habits(column);
    bool means_point = !rules->is_continental && !rules->options->decimal &&
                       (evidence.seen & (SEEN_EITHER_POINT | SEEN_COMMA)) == SEEN_EITHER_POINT;
    return guess_from(
        (Pooled){rules->options, rules->given, evidence, rules->is_continental, means_point},
        column->is_final);
}

static void join(Guess *guess, const Guess *other) {
    Pooled a = pooled_in(guess);
    Pooled b = pooled_in(other);
    a.evidence = evidence_join(a.evidence, b.evidence);
    a.given = a.given ? a.given : b.given;
    a.is_continental |= b.is_continental;
    a.means_point |= b.means_point;
    *guess = guess_from(a, guess->is_final && other->is_final);
}

static void adopt(Source *source, size_t index, const Guess *guess) {
    CsvTable *table = (CsvTable *)source;
    CsvColumn *column = &table->columns[index];
    Pooled pooled = pooled_in(guess);
    column->borrows_comma |= pooled.is_continental && pooled.evidence.seen & SEEN_COMMA &&
                             !column->rules.is_continental &&
                             !(with_habits(column).seen & SEEN_MARKS);
    table->file.fields[index].type = guess->type;
    column->evidence = pooled.evidence;
    column->is_final |= guess->is_final;
    column->rules.given = pooled.given;
    column->rules.habits = 0;
    /* Under its own rules, a late 1.234 among other files' decimal commas stops the scan. */
    if (!column->is_final && !column->rules.is_continental && pooled.evidence.seen & SEEN_COMMA)
        column->evidence.seen &= ~(unsigned)SEEN_EITHER_POINT;
    else
        column->rules.is_continental = pooled.is_continental;
    /* No cell proves that point, so the warning for such a clash shows one of the commas. */
    if (pooled.means_point && guess->type.kind == TYPE_TEXT) column->rules.is_continental = false;
}

const Guessing CSV_GUESSING = {get, join, adopt};

Guess csv_guess_of(Text cell) {
    static const CsvOptions NONE = {0};
    Evidence evidence = evidence_of(without_padding(cell), &(CellRules){.options = &NONE});
    return guess_from((Pooled){.options = &NONE, .evidence = evidence}, true);
}

/* From 1 among the options' types, or 0 for none. */
static size_t number_of_given(const Pooled *pooled) {
    for (size_t i = 0; pooled->given && i < pooled->options->type_count; i++)
        if (type_equal(&pooled->options->types[i].type, pooled->given)) return i + 1;
    return 0;
}

void csv_guess_to_numbers(const Guess *guess, uint64_t *numbers) {
    Pooled pooled = pooled_in(guess);
    Numbers point = pooled.evidence.by_point, comma = pooled.evidence.by_comma;
    const uint64_t all[CSV_GUESS_NUMBERS] = {number_of_given(&pooled),
                                             guess->is_final,
                                             pooled.is_continental,
                                             pooled.means_point,
                                             pooled.evidence.seen,
                                             pooled.evidence.markers,
                                             point.kinds,
                                             point.whole_digits,
                                             point.places,
                                             comma.kinds,
                                             comma.whole_digits,
                                             comma.places};
    memcpy(numbers, all, sizeof all);
}

static Numbers numbers_at(const uint64_t *numbers) {
    return (Numbers){(uint8_t)numbers[0], (uint8_t)numbers[1], (uint8_t)numbers[2]};
}

bool csv_guess_from_numbers(const uint64_t *numbers, const CsvOptions *options, Guess *guess) {
    if (numbers[0] > options->type_count) return false;
    Pooled pooled = {.options = options,
                     .given = numbers[0] ? &options->types[numbers[0] - 1].type : NULL,
                     .is_continental = numbers[2],
                     .means_point = numbers[3],
                     .evidence = {(uint32_t)numbers[4], (uint8_t)numbers[5],
                                  numbers_at(numbers + 6), numbers_at(numbers + 9)}};
    *guess = guess_from(pooled, numbers[1]);
    return true;
}
