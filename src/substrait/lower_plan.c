/* The steps of a plan as relations. Where the specification has replaced a field, both the old and
 * the new are written: a consumer that meets only the one it does not know goes wrong silently. */
#include "plan/steps.h"
#include "substrait/lower.h"
#include "substrait/lower_step.h"
#include "substrait/scalars.h"

enum { SPECIFICATION_MINOR = 106, ONCE_FOR_THE_PLAN = 1 };

Step encode_step(Lowering *lowering, const Substrait__Rel *rel, size_t width, unsigned depth) {
    return (Step){encode_message(lowering, &rel->base, depth + 2), width, depth + 2};
}

static Step lower_read(Lowering *lowering, Substrait__ReadRel read, Schema schema, unsigned depth) {
    Substrait__StructType fields = SUBSTRAIT__STRUCT_TYPE__INIT;
    fields.has_nullability = true;
    fields.nullability = SUBSTRAIT__NULLABILITY__REQUIRED;
    Substrait__NamedStruct named = SUBSTRAIT__NAMED_STRUCT__INIT;
    named.fields = &fields;
    named.n_names = fields.n_types = schema.count;
    named.names = encode_room(lowering, schema.count, sizeof *named.names);
    fields.types = encode_room(lowering, schema.count, sizeof *fields.types);
    if (!named.names || !fields.types) return (Step){0};
    for (size_t i = 0; i < schema.count; i++) {
        named.names[i] = encoded(text_of(schema.fields[i].name));
        fields.types[i] = encode_type(lowering, schema.fields[i].type);
        depth = deeper(depth, type_depth(&schema.fields[i].type) + 2);
    }
    read.base_schema = &named;
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_READ;
    rel.read = &read;
    return encode_step(lowering, &rel, schema.count, depth);
}

/* Engines match a table's columns by name. */
static void check_names_differ(Lowering *lowering, Schema schema) {
    Map seen = {0};
    for (size_t i = 0; i < schema.count && lowering->status == TOTUM_OK; i++) {
        const char *name = schema.fields[i].name;
        if (!map_entry(&seen, lowering->arena, text_of(name))) lower_note(lowering, TOTUM_MEMORY);
        if (seen.count > i) continue;
        lower_fail(lowering, TOTUM_UNSUPPORTED,
                   "a table with two columns named \"%s\" has no Substrait form", name);
    }
}

static Step lower_scan(Lowering *lowering, Schema schema, const char *table) {
    check_names_differ(lowering, schema);
    Bytes name = encoded(text_of(table));
    Substrait__NamedTable named = SUBSTRAIT__NAMED_TABLE__INIT;
    named.n_names = 1;
    named.names = &name;
    Substrait__ReadRel read = SUBSTRAIT__READ_REL__INIT;
    read.kind_case = SUBSTRAIT__READ_REL__KIND_NAMED_TABLE;
    read.named_table = &named;
    return lower_read(lowering, read, schema, 1);
}

static Substrait__Row **encode_rows(Lowering *lowering, Bytes *cells, size_t count, size_t width) {
    Substrait__Row *all = encode_room(lowering, count, sizeof *all);
    Substrait__Row **rows = encode_room(lowering, count, sizeof *rows);
    for (size_t i = 0; all && rows && i < count; i++) {
        rows[i] = &all[i];
        substrait__row__init(rows[i]);
        rows[i]->n_fields = width;
        rows[i]->fields = cells + i * width;
    }
    return rows;
}

/* Not every engine keeps count of rows that have no columns, so those get one. */
static Step lower_values(Lowering *lowering, Schema schema, PlanValues values) {
    static const Field filler = {.name = "row", .type = {.kind = TYPE_NULL}};
    const Expr *null = NULL;
    if (!schema.count) {
        ExprPool pool = {.arena = lowering->arena};
        if (!lower_note(lowering, expr_null(&pool, NO_SPAN, &null))) return (Step){0};
        schema = (Schema){&filler, 1};
    }
    size_t count = values.rows * schema.count;
    Bytes *expressions = encode_room(lowering, count, sizeof *expressions);
    Bytes *literals = encode_room(lowering, count, sizeof *literals);
    if (!expressions || !literals) return (Step){0};
    unsigned depth = 0;
    bool are_literals = true;
    for (size_t i = 0; i < count; i++) {
        const Expr *cell = null ? null : values.cells[i];
        bool is_literal = cell->kind == EXPR_LITERAL;
        lowering->span = cell->span;
        Node node =
            is_literal ? lower_literal(lowering, cell->literal, 0) : lower_expr(lowering, cell);
        expressions[i] = encoded(node.bytes);
        depth = deeper(depth, node.depth);
        are_literals &= is_literal;
        if (are_literals) literals[i] = encode_literal(lowering, cell->literal, 0);
    }
    Substrait__VirtualTable table = SUBSTRAIT__VIRTUAL_TABLE__INIT;
    table.n_expressions = values.rows;
    table.expressions = encode_rows(lowering, expressions, values.rows, schema.count);
    table.n_values = are_literals ? values.rows : 0;
    table.values = encode_rows(lowering, literals, table.n_values, schema.count);
    Substrait__ReadRel read = SUBSTRAIT__READ_REL__INIT;
    read.kind_case = SUBSTRAIT__READ_REL__KIND_VIRTUAL_TABLE;
    read.virtual_table = &table;
    return lower_read(lowering, read, schema, depth + 2);
}

/* Never ReadRel.filter, which some engines pass over. */
static Step lower_filter(Lowering *lowering, Step input, const Expr *predicate) {
    Node condition = lower_predicate(lowering, predicate);
    Substrait__FilterRel filter = SUBSTRAIT__FILTER_REL__INIT;
    filter.has_input = filter.has_condition = true;
    filter.input = input.bytes;
    filter.condition = encoded(condition.bytes);
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_FILTER;
    rel.filter = &filter;
    return encode_step(lowering, &rel, input.width, deeper(input.depth, condition.depth));
}

static bool keeps_input(Lowering *lowering, Step input, const Node *columns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Node field = lower_field(lowering, i, columns[i].type);
        if (!lower_note(lowering, TOTUM_OK) || text_compare(field.bytes, columns[i].bytes) != 0)
            return false;
    }
    return !count || count == input.width;
}

Step lower_project(Lowering *lowering, Step input, const Node *columns, size_t count) {
    if (keeps_input(lowering, input, columns, count)) return input;
    Substrait__Emit emit = SUBSTRAIT__EMIT__INIT;
    Substrait__ProjectRel project = SUBSTRAIT__PROJECT_REL__INIT;
    project.n_expressions = emit.n_output_mapping = count;
    project.expressions = encode_room(lowering, count, sizeof *project.expressions);
    emit.output_mapping = encode_room(lowering, count, sizeof *emit.output_mapping);
    if (!project.expressions || !emit.output_mapping) return (Step){0};
    unsigned depth = input.depth;
    for (size_t i = 0; i < count; i++) {
        project.expressions[i] = encoded(columns[i].bytes);
        emit.output_mapping[i] = (int32_t)(input.width + i);
        depth = deeper(depth, columns[i].depth);
    }
    Substrait__RelCommon common = SUBSTRAIT__REL_COMMON__INIT;
    common.emit = &emit;
    project.common = &common;
    project.has_input = true;
    project.input = input.bytes;
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_PROJECT;
    rel.project = &project;
    return encode_step(lowering, &rel, count, depth);
}

Step lower_projections(Lowering *lowering, Step input, const Expr *const *exprs, size_t count) {
    Node *columns = encode_room(lowering, count, sizeof *columns);
    if (!columns) return (Step){0};
    for (size_t i = 0; i < count; i++)
        columns[i] = lower_expr(lowering, exprs[i]);
    return lower_project(lowering, input, columns, count);
}

static Step lower_fetch(Lowering *lowering, Step input, uint64_t limit, uint64_t offset) {
    if (limit == NO_LIMIT && !offset) return input;
    Type int64 = type_of(TYPE_INT, 8);
    Substrait__FetchRel fetch = SUBSTRAIT__FETCH_REL__INIT;
    fetch.has_input = fetch.has_offset = fetch.has_count = fetch.has_offset_expr = true;
    fetch.input = input.bytes;
    fetch.offset = offset < INT64_MAX ? (int64_t)offset : INT64_MAX;
    fetch.count = limit < INT64_MAX ? (int64_t)limit : INT64_MAX;
    fetch.offset_expr = encoded(lower_integer(lowering, int256_of(fetch.offset), int64).bytes);
    /* Null is all rows. Left to the old field, DataFusion would make room for that many. */
    Node count = fetch.count < INT64_MAX ? lower_integer(lowering, int256_of(fetch.count), int64)
                                         : lower_null(lowering, int64);
    fetch.has_count_expr = true;
    fetch.count_expr = encoded(count.bytes);
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_FETCH;
    rel.fetch = &fetch;
    return encode_step(lowering, &rel, input.width, input.depth);
}

static unsigned add_sort_field(Lowering *lowering, Substrait__SortRel *sort, Node value,
                               bool descending, bool nulls_first) {
    static const Substrait__Direction directions[2][2] = {
        {SUBSTRAIT__DIRECTION__ASC_NULLS_LAST, SUBSTRAIT__DIRECTION__ASC_NULLS_FIRST},
        {SUBSTRAIT__DIRECTION__DESC_NULLS_LAST, SUBSTRAIT__DIRECTION__DESC_NULLS_FIRST}};
    Substrait__SortField *field = encode_room(lowering, 1, sizeof *field);
    if (!field) return 0;
    substrait__sort_field__init(field);
    field->has_expr = field->has_direction = true;
    field->expr = encoded(value.bytes);
    field->direction = directions[descending][nulls_first];
    sort->sorts[sort->n_sorts++] = field;
    return value.depth + 1;
}

static Step lower_sort(Lowering *lowering, Step input, Schema schema, const PlanSort *order) {
    Substrait__SortRel sort = SUBSTRAIT__SORT_REL__INIT;
    sort.sorts = encode_room(lowering, 2 * order->key_count, sizeof *sort.sorts);
    bool *is_key = encode_room(lowering, schema.count, sizeof *is_key);
    if (!sort.sorts || !is_key) return (Step){0};
    unsigned depth = input.depth;
    for (const SortKey *key = order->keys; key < order->keys + order->key_count; key++) {
        Node value = lower_field(lowering, key->column, schema.fields[key->column].type);
        if (!is_key[key->column]) {
            depth = deeper(depth, add_sort_field(lowering, &sort, lower_canonical(lowering, value),
                                                 key->descending, key->nulls_first));
        }
        is_key[key->column] = true;
        if (!key->signed_zeros) continue;
        Node is_above = lower_is_zero_of_sign(lowering, value, false);
        depth = deeper(
            depth, add_sort_field(lowering, &sort, is_above, key->descending, key->nulls_first));
    }
    sort.has_input = true;
    sort.input = input.bytes;
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_SORT;
    rel.sort = &sort;
    return encode_step(lowering, &rel, input.width, depth);
}

/* The binder has limited the depth of a plan. */
static Step lower_step(Lowering *lowering, const Plan *plan, const char *table) {
    if (plan->kind == PLAN_SCAN) return lower_scan(lowering, plan->schema, table);
    if (plan->kind == PLAN_VALUES) return lower_values(lowering, plan->schema, plan->values);
    Step input = lower_step(lowering, plan->input, table);
    lowering->span = NO_SPAN;
    switch (plan->kind) {
    case PLAN_FILTER:
        return lower_filter(lowering, input, plan->predicate);
    case PLAN_PROJECT:
        return lower_projections(lowering, input, plan->projections, plan->schema.count);
    case PLAN_AGGREGATE:
        return lower_aggregate(lowering, input, &plan->aggregate);
    case PLAN_SORT:
        input = lower_sort(lowering, input, plan->schema, &plan->sort);
        return lower_fetch(lowering, input, plan->sort.limit, 0);
    default:
        return lower_fetch(lowering, input, plan->limit, plan->offset);
    }
}

static Bytes encode_plan(Lowering *lowering, Step top, Schema schema) {
    Substrait__RelRoot root = SUBSTRAIT__REL_ROOT__INIT;
    root.has_input = true;
    root.input = top.bytes;
    root.n_names = schema.count;
    root.names = encode_room(lowering, schema.count, sizeof *root.names);
    for (size_t i = 0; root.names && i < schema.count; i++)
        root.names[i] = encoded(text_of(schema.fields[i].name));
    Substrait__PlanRel relation = SUBSTRAIT__PLAN_REL__INIT;
    relation.root = &root;
    Substrait__Version version = SUBSTRAIT__VERSION__INIT;
    version.has_minor_number = version.has_producer = true;
    version.minor_number = SPECIFICATION_MINOR;
    version.producer = encoded(text_of("totum " TOTUM_VERSION));
    Substrait__ExecutionBehavior behavior = SUBSTRAIT__EXECUTION_BEHAVIOR__INIT;
    behavior.has_variable_eval_mode = true;
    behavior.variable_eval_mode = ONCE_FOR_THE_PLAN;
    Substrait__Plan plan = SUBSTRAIT__PLAN__INIT;
    plan.n_relations = 1;
    plan.relations = (Substrait__PlanRel *[]){&relation};
    plan.version = &version;
    plan.execution_behavior = &behavior;
    encode_declarations(lowering, &plan);
    return encode_message(lowering, &plan.base, top.depth + 3);
}

Status substrait_lower(const Plan *plan, const char *table, Arena *arena, Text *bytes,
                       Error *error) {
    Lowering lowering = {.arena = arena, .error = error};
    Step top = lower_step(&lowering, plan, table);
    lowering.span = NO_SPAN;
    Bytes whole = encode_plan(&lowering, top, plan->schema);
    *bytes = (Text){(const char *)whole.data, whole.len};
    return lowering.status;
}

Status substrait_input(const Plan *plan, Arena *arena, const Plan **input, Error *error) {
    *input = NULL;
    plan = plan_first_step(plan);
    if (plan->kind != PLAN_SCAN) return TOTUM_OK;
    size_t count = plan->schema.count;
    Plan *rows = arena_copy(arena, plan, sizeof *plan);
    Field *fields = arena_allocate(arena, count * sizeof *fields);
    const Expr **columns = arena_allocate(arena, count * sizeof *columns);
    bool *takes_codes = arena_zeroed(arena, count);
    if (!rows || !fields || !columns || !takes_codes) return TOTUM_MEMORY;
    rows->scan.takes_codes = takes_codes;
    Lowering lowering = {.arena = arena, .error = error};
    ExprPool pool = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        const Field *field = &plan->schema.fields[i];
        fields[i] = (Field){field->name, declared_type(&lowering, field->type), false};
        TRY(lowering.status);
        TRY(expr_column(&pool, i, field->name, &field->type, NO_SPAN, &columns[i]));
        TRY(expr_cast(&pool, columns[i], &fields[i].type, false, NO_SPAN, &columns[i], error));
    }
    Plan project = {.kind = PLAN_PROJECT, .schema = {fields, count}, .projections = columns};
    TRY(plan_push(arena, project, &rows));
    *input = rows;
    return TOTUM_OK;
}
