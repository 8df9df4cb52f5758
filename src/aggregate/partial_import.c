#include <math.h>

#include "aggregate/extreme.h"
#include "aggregate/partial.h"
#include "aggregate/sum_state.h"
#include "aggregate/total_bytes.h"

/* Readers give NULL, or what is wrong with a partial. */
typedef const char *Fault;

static Fault read_total(const Type *input, const Vector *totals, size_t row, Exact *total) {
    const Type *type = totals->type;
    if (type->kind == TYPE_BINARY) {
        Fault fault = total_from_bytes(vector_text(totals, row), input, total);
        if (fault || input->kind != TYPE_UINT) return fault;
        return exact_is_negative(total) ? "its sum is negative" : NULL;
    }
    if (type->kind == TYPE_FLOAT) {
        (void)exact_add_double(total, vector_float(totals, row), NULL);
        return NULL;
    }
    Int256 value = vector_integer(totals, row);
    if (type->kind == TYPE_DECIMAL && !int256_fits_digits(value, type->precision))
        return "its sum has more digits than its type allows";
    (void)exact_add_int256(total, value, NULL);
    return NULL;
}

/* The one place where the forms of a sum, the legacy one too, become the same. */
static Fault read_sum(const Type *input, const Vector *sums, size_t row, PartialSum *sum) {
    sum->total = exact_in(sum->limbs);
    sum->is_empty = false;
    bool is_valid = vector_is_valid(sums, row);
    if (sums->type->kind != TYPE_STRUCT) {
        if (!is_valid) sum->total.flags = EXACT_OVERFLOW;
        return is_valid ? read_total(input, sums, row, &sum->total) : NULL;
    }
    sum->is_empty = !is_valid;
    if (!is_valid) return NULL;
    const Vector *fields = sums->children;
    for (size_t i = 0; i < SUM_FIELDS; i++)
        if (!vector_is_valid(&fields[i], row)) return "its sum or one of its flags is null";
    if (bitmap_get(fields[SUM_IS_OVERFLOW].values, row)) {
        sum->total.flags = EXACT_OVERFLOW;
        return NULL;
    }
    sum->is_empty = bitmap_get(fields[SUM_IS_EMPTY].values, row);
    Fault fault = read_total(input, &fields[SUM_TOTAL], row, &sum->total);
    if (fault || !sum->is_empty) return fault;
    return exact_is_zero(&sum->total) ? NULL : "it is empty, but its sum is not zero";
}

bool partials_read_sum(const Type *input, const Vector *sums, size_t row, PartialSum *sum) {
    return !read_sum(input, sums, row, sum);
}

static int64_t count_at(const Vector *counts, size_t row) {
    return ((const int64_t *)counts->values)[row];
}

static Fault check_count(const Vector *counts, size_t row) {
    if (!vector_is_valid(counts, row)) return "its count is null";
    return count_at(counts, row) < 0 ? "its count is negative" : NULL;
}

static Fault check_average(const Type *input, const Vector *averages, size_t row) {
    if (!vector_is_valid(averages, row)) return NULL;
    const Vector *counts = &averages->children[AVG_COUNT];
    PartialSum sum;
    Fault fault = read_sum(input, &averages->children[AVG_SUM], row, &sum);
    if (!fault) fault = check_count(counts, row);
    if (fault || sum.total.flags & EXACT_OVERFLOW) return fault;
    if (count_at(counts, row) > 0)
        return sum.is_empty ? "its sum is empty, but its count is not zero" : NULL;
    return exact_is_zero(&sum.total) ? NULL : "its count is zero, but its sum is not";
}

static Fault check_extreme(const Vector *values, size_t row) {
    const Type *type = values->type;
    if (type->kind != TYPE_DECIMAL || !vector_is_valid(values, row)) return NULL;
    return int256_fits_digits(vector_integer(values, row), type->precision)
               ? NULL
               : "it has more digits than its type allows";
}

static Fault check_row(const Aggregate *aggregate, const Type *input, const Vector *states,
                       size_t row) {
    PartialSum sum;
    if (aggregate == &AGGREGATE_SUM) return read_sum(input, states, row, &sum);
    if (aggregate == &AGGREGATE_AVG) return check_average(input, states, row);
    return aggregate == &AGGREGATE_COUNT ? check_count(states, row) : check_extreme(states, row);
}

Status partials_check(const Aggregate *aggregate, const Type *input, const Partials *partials,
                      Error *error) {
    for (size_t row = 0; row < partials->states.length; row++) {
        if (partials->ids[row] == 0) continue;
        Fault fault = check_row(aggregate, input, &partials->states, row);
        if (fault)
            return FAIL(error, TOTUM_INPUT,
                        "expected a partial state of %s values in row %zu, but %s",
                        input ? type_name(input).text : "any", partials->first_row + row, fault);
    }
    return TOTUM_OK;
}

size_t first_overlong_decimal(const Vector *decimals) {
    SumRange range = sum_range(decimals->type);
    for (size_t row = 0; row < decimals->length; row++) {
        if (decimals->width == sizeof(Int128)) {
            Int128 value = ((const Int128 *)decimals->values)[row];
            if (value >= range.short_least && value <= range.short_most) continue;
        }
        if (check_extreme(decimals, row)) return row;
    }
    return decimals->length;
}

int64_t partials_count(const Aggregate *aggregate, const Partials *partials, size_t row) {
    const Vector *states = &partials->states;
    if (!aggregate->counts || partials->ids[row] == 0 || !vector_is_valid(states, row)) return 0;
    return count_at(aggregate == &AGGREGATE_AVG ? &states->children[AVG_COUNT] : states, row);
}

/* A table's count of rows serves all its states. So values that come in a partial are taken off the
 * one state's nulls instead. */
static void add_values(const State *state, uint32_t group, int64_t count) {
    *lane_at(&state->table->hot, state->nulls, group) -= count;
}

static Status add_total(SumState *sum, uint32_t group, const Exact *total) {
    if (exact_is_zero(total)) return TOTUM_OK;
    Int256 value;
    if (!sum->is_float && !total->flags && exact_to_int256(total, &value) &&
        int256_fits_bytes(value, 8) && !lane_is_full((int64_t)value.limbs[0]))
        return sum_add_to_bin(sum, 0, group, (int64_t)value.limbs[0]);
    Exact *spill;
    TRY(sum_spill(sum, group, &spill));
    return exact_merge(spill, total, &sum->state.table->values);
}

/* A total cut into the bins from `first` up. */
typedef struct Binned {
    int first;
    int count;
    int64_t parts[MOST_PARTS];
} Binned;

/* False where the state would come to span more bins than a window does: every group would pay for
 * those lanes. */
static bool cut_into_bins(const SumState *sum, ShortTotal total, Binned *out) {
    int step = bin_exponent(sum, 1) - bin_exponent(sum, 0);
    int above = total.exponent - bin_exponent(sum, 0);
    if (above < 0) return false;
    *out = (Binned){.first = sum->is_float ? above / PART_STEP : 0};
    int shift = above - out->first * step;
    /* A float's parts stay exact as floats, for the quick way to finish. */
    int most_bits = sum->is_float ? 53 : 61;
    while ((UInt128)((total.digits >> (most_bits - shift)) + 1) > 1) {
        if (out->count == MOST_PARTS - 1) return false;
        out->parts[out->count++] =
            (int64_t)((uint64_t)total.digits << shift & ((UINT64_C(1) << step) - 1));
        total.digits >>= step - shift;
        shift = 0;
    }
    out->parts[out->count++] = (int64_t)((uint64_t)total.digits << shift);
    int end = out->first + out->count;
    if (sum->first_bin == sum->end_bin) return end <= BIN_COUNT;
    int span = (end > sum->end_bin ? end : sum->end_bin) -
               (out->first < sum->first_bin ? out->first : sum->first_bin);
    return end <= BIN_COUNT && (span <= MOST_PARTS || span == sum->end_bin - sum->first_bin);
}

/* Whether a row is a plain total in the exact form, which bins can take. */
static bool read_binned(const SumState *sum, const Vector *sums, size_t row, Binned *out) {
    if (sums->type->kind != TYPE_STRUCT || !vector_is_valid(sums, row)) return false;
    const Vector *fields = sums->children;
    ShortTotal total;
    if (fields[SUM_TOTAL].type->kind != TYPE_BINARY ||
        bitmap_get(fields[SUM_IS_OVERFLOW].values, row) ||
        bitmap_get(fields[SUM_IS_EMPTY].values, row) ||
        !short_total_from_bytes(vector_text(&fields[SUM_TOTAL], row), &total))
        return false;
    out->count = 0;
    return total.digits == 0 || cut_into_bins(sum, total, out);
}

static Status import_total(SumState *sum, uint32_t group, const Vector *sums, size_t row,
                           bool *is_empty) {
    Binned binned;
    if (read_binned(sum, sums, row, &binned)) {
        *is_empty = false;
        for (int i = 0; i < binned.count; i++)
            TRY(sum_add_to_bin(sum, binned.first + i, group, binned.parts[i]));
        return TOTUM_OK;
    }
    PartialSum partial;
    (void)read_sum(sum->input, sums, row, &partial);
    *is_empty = partial.is_empty;
    return partial.is_empty ? TOTUM_OK : add_total(sum, group, &partial.total);
}

/* A partial that is not empty stands as one value. avg's count is the values less those skipped, so
 * the rest of it is taken off the skipped: no lane then overflows while the count itself fits. */
static Status import_sums(SumState *sum, const Aggregate *aggregate, const Partials *partials) {
    Lanes *cold = &sum->state.table->cold;
    const Vector *states = &partials->states;
    const Vector *sums = aggregate->counts ? &states->children[AVG_SUM] : states;
    if (aggregate->counts) TRY(lanes_claim(cold, &sum->skipped));
    for (size_t row = 0; row < states->length; row++) {
        uint32_t group = partials->ids[row];
        if (group == 0 || (aggregate->counts && !vector_is_valid(states, row))) continue;
        bool is_empty;
        TRY(import_total(sum, group, sums, row, &is_empty));
        if (is_empty) continue;
        add_values(&sum->state, group, 1);
        if (aggregate->counts)
            *lane_at(cold, sum->skipped, group) += 1 - partials_count(aggregate, partials, row);
    }
    return TOTUM_OK;
}

/* The partials of min and max are values like any other, except that a NaN always stays. */
static Status import_extremes(State *state, const Partials *partials, Arena *scratch,
                              Error *error) {
    Vector values = partials->states;
    size_t rows = values.length;
    if (values.type->kind == TYPE_NULL) return TOTUM_OK;
    uint64_t wanted[BATCH_ROWS / 64] = {0};
    for (size_t row = 0; row < rows; row++)
        if (partials->ids[row]) bitmap_set(wanted, row);
    TRY(vector_restrict(&values, wanted, scratch));
    TRY(state->update(state, &values, &(Groups){rows, partials->ids, rows, NULL, NULL}, error));
    for (size_t row = 0; row < rows; row++) {
        if (!vector_is_valid(&values, row)) continue;
        if (state->tallies) add_values(state, partials->ids[row], 1);
        if (values.type->kind == TYPE_FLOAT && isnan(vector_float(&values, row)))
            extreme_word_keep_nan(state, partials->ids[row]);
    }
    return TOTUM_OK;
}

Status partials_import(StateTable *table, size_t call, const Partials *partials, Arena *scratch,
                       Error *error) {
    const Aggregate *aggregate = table->calls[call].aggregate;
    State *state = table->state_of_call[call];
    bool is_count = aggregate == &AGGREGATE_COUNT;
    TRY(start_counting_rows(table));
    if (is_count || state->tallies) TRY(lanes_claim(&table->hot, &state->nulls));
    if (aggregate->state == &SUM_STATE) return import_sums((SumState *)state, aggregate, partials);
    if (!is_count) return import_extremes(state, partials, scratch, error);
    for (size_t row = 0; row < partials->states.length; row++)
        add_values(state, partials->ids[row], partials_count(aggregate, partials, row));
    return TOTUM_OK;
}
