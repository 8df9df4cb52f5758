/* From a stored plan to a draft. A line refers only to earlier ones, so there are no cycles, and
 * all else that the binder takes for granted of a draft is checked here. */
#include "base/list.h"
#include "function/registry.h"
#include "plan/stored_words.h"

typedef struct Known {
    const Term *term;
    int depth;
    bool is_used;
} Known;

typedef struct Reader {
    Words words;
    const void *origin;
    List terms;           /* of Known, by number */
    const Relation *last; /* the input of the next relation */
    int steps;
} Reader;

static Status append(Reader *reader, List *list, const void *item, size_t size) {
    return list_append(list, reader->words.arena, item, size);
}

/* ---- Terms ---- */

static Status read_known(Reader *reader, const Known **out) {
    Words *words = &reader->words;
    uint64_t number;
    TRY(words_number(words, "#", UINT64_MAX, &number));
    if (number >= reader->terms.count) return FAIL_WORDS(words, "the number of an earlier term");
    Known *known = (Known *)reader->terms.items + number;
    if (known->is_used && !term_is_sharable(known->term))
        return FAIL_WORDS(words, "a term that may be shared");
    known->is_used = true;
    *out = known;
    return TOTUM_OK;
}

static Status read_reference(Reader *reader, const Term **term) {
    const Known *known;
    TRY(read_known(reader, &known));
    *term = known->term;
    return TOTUM_OK;
}

static Status append_reference(Reader *reader, List *terms) {
    const Term *term;
    TRY(read_reference(reader, &term));
    return append(reader, terms, (const void *)&term, sizeof(const Term *));
}

static Status read_link(Reader *reader, List *links) {
    size_t choice;
    TRY(words_choose(&reader->words, &STORED_SYMBOLS, "an operator", &choice));
    Symbol symbol = (Symbol)choice;
    return append(reader, links, &symbol, sizeof symbol);
}

static Status read_literal(Words *words, Term *term) {
    size_t choice;
    Text text;
    TRY(words_choose(words, &STORED_LITERALS, "a kind of literal", &choice));
    TRY(words_bytes(words, &text));
    term->literal = (totum_literal)choice;
    term->text = text.bytes;
    term->length = text.length;
    return TOTUM_OK;
}

static Status read_attributes(Words *words, Term *term) {
    size_t nans = NANS_SKIP;
    size_t overflow = OVERFLOW_NULL;
    if (words_accept(words, "of")) TRY(words_string(words, &term->qualifier));
    term->built = words_accept(words, "built");
    if (words_accept(words, "nans")) TRY(words_choose(words, &STORED_NAN_RULES, "a rule", &nans));
    if (words_accept(words, "overflow"))
        TRY(words_choose(words, &STORED_OVERFLOW_RULES, "a rule", &overflow));
    term->nans = (NanRule)nans;
    term->overflow = (OverflowRule)overflow;
    return TOTUM_OK;
}

static bool is_modifier(const Term *term) {
    return term->kind == TERM_DISTINCT || term->kind == TERM_FILTER;
}

static bool is_measure(const Term *term) {
    return term->kind == TERM_CALL || is_modifier(term);
}

static bool is_prefix(Symbol symbol) {
    return symbol == SYMBOL_PLUS || symbol == SYMBOL_MINUS || symbol == SYMBOL_NOT;
}

/* Whether an operand lies a level deeper, as the binder counts. */
static bool nests(const Term *term, size_t index, const Term *operand) {
    if (term->kind == TERM_INFIX) return index || operand->kind != TERM_INFIX;
    if (is_modifier(term)) return index || operand->kind != TERM_CALL;
    return term->kind != TERM_INTERVAL || operand->kind == TERM_INTERVAL;
}

static Status read_operands(Reader *reader, Term *term, List *links, int *depth) {
    List operands = {0};
    while (reader->words.word.length) {
        if (operands.count && term->kind == TERM_CHAIN) TRY(read_link(reader, links));
        const Known *known;
        TRY(read_known(reader, &known));
        int below = known->depth + nests(term, operands.count, known->term);
        if (below > *depth) *depth = below;
        TRY(append(reader, &operands, (const void *)&known->term, sizeof(const Term *)));
    }
    term->operands = (const Term *const *)operands.items;
    term->operand_count = operands.count;
    term->links = links->items;
    const TermShape *shape = &TERM_SHAPES[term->kind];
    if (operands.count < shape->least_operands || operands.count > shape->most_operands)
        return FAIL_WORDS(&reader->words, "another number of operands");
    if (*depth <= LIMIT_NESTING) return TOTUM_OK;
    return FAIL(reader->words.error, TOTUM_LIMIT, "the expression is nested more than %d deep",
                LIMIT_NESTING);
}

/* What a term should have been, or NULL if it is sound. */
static const char *flaw_of(const Term *term) {
    switch (term->kind) {
    case TERM_BOOLEAN:
        return !strcmp(term->text, "true") || !strcmp(term->text, "false") ? NULL : "true or false";
    case TERM_MOMENT:
        return term->type && (term->type->kind == TYPE_DATE || term->type->kind == TYPE_TIMESTAMP)
                   ? NULL
                   : "a date or a timestamp";
    case TERM_PREFIX:
        return term->links && is_prefix(term->links[0]) ? NULL : "a sign or NOT";
    case TERM_INFIX:
    case TERM_FORM:
    case TERM_SIMPLE_CASE:
        return function_find(text_of(term->text)) ? NULL : "a function that this release has";
    case TERM_INTERVAL:
        return term->operand_count % 2 ? "a unit for each count" : NULL;
    case TERM_DISTINCT:
    case TERM_FILTER:
        return term->operands && is_measure(term->operands[0]) ? NULL : "a call";
    default:
        return NULL;
    }
}

static Status read_term(Reader *reader, TermKind kind) {
    Words *words = &reader->words;
    Term *term = arena_copy(words->arena, &(Term){.kind = kind, .text = ""}, sizeof *term);
    if (!term) return TOTUM_MEMORY;
    List links = {0};
    if (kind == TERM_LITERAL) TRY(read_literal(words, term));
    if (kind == TERM_PREFIX) TRY(read_link(reader, &links));
    if (TERM_SHAPES[kind].has_text) TRY(words_string(words, &term->text));
    if (TERM_SHAPES[kind].has_type) {
        Type *type = arena_allocate(words->arena, sizeof *type);
        term->type = type;
        TRY(type ? words_type(words, type) : TOTUM_MEMORY);
    }
    TRY(read_attributes(words, term));
    Known known = {.term = term};
    TRY(read_operands(reader, term, &links, &known.depth));
    const char *flaw = flaw_of(term);
    return flaw ? FAIL_WORDS(words, flaw) : append(reader, &reader->terms, &known, sizeof known);
}

/* ---- Relations ---- */

static Status read_item(Reader *reader, Item *item) {
    *item = (Item){0};
    TRY(read_reference(reader, &item->term));
    bool has_alias = words_accept(&reader->words, "as");
    return has_alias ? words_string(&reader->words, &item->alias) : TOTUM_OK;
}

static Status read_replacement(Reader *reader, const Item **replacement) {
    Item *item = arena_allocate(reader->words.arena, sizeof *item);
    *replacement = item;
    TRY(item ? read_item(reader, item) : TOTUM_MEMORY);
    bool is_sound = item->alias && item->term->kind != TERM_STAR;
    return is_sound ? TOTUM_OK : FAIL_WORDS(&reader->words, "one value with a name");
}

static Status read_order(Reader *reader, const Ordering **order, size_t *count) {
    List list = {0};
    while (words_accept(&reader->words, "order")) {
        Ordering ordering;
        TRY(read_reference(reader, &ordering.term));
        ordering.descending = words_accept(&reader->words, "descending");
        ordering.nulls_first = words_accept(&reader->words, "nulls-first");
        TRY(append(reader, &list, &ordering, sizeof ordering));
    }
    *order = list.items;
    *count = list.count;
    return TOTUM_OK;
}

static Status read_selection(Reader *reader, Selection *select) {
    Words *words = &reader->words;
    *select = (Selection){.distinct = words_accept(words, "distinct")};
    select->groups_by_all = words_accept(words, "by-all");
    List items = {0};
    while (words_accept(words, "item")) {
        Item item;
        TRY(read_item(reader, &item));
        TRY(append(reader, &items, &item, sizeof item));
    }
    select->items = items.items;
    select->item_count = items.count;
    if (words_accept(words, "replace")) TRY(read_replacement(reader, &select->replacement));
    List keys = {0};
    while (words_accept(words, "key"))
        TRY(append_reference(reader, &keys));
    select->keys = (const Term *const *)keys.items;
    select->key_count = keys.count;
    if (words_accept(words, "having")) TRY(read_reference(reader, &select->having));
    return read_order(reader, &select->order, &select->order_count);
}

static Status read_values(Reader *reader, Relation *relation) {
    Words *words = &reader->words;
    List cells = {0};
    size_t rows = 0;
    size_t width = 0;
    while (words_accept(words, "row")) {
        while (words_see(words, '#'))
            TRY(append_reference(reader, &cells));
        if (!rows++) width = cells.count;
        if (cells.count != rows * width) return FAIL_WORDS(words, "rows of one width");
    }
    relation->values.cells = (const Term *const *)cells.items;
    relation->values.rows = rows;
    relation->values.width = width;
    return rows ? TOTUM_OK : FAIL_WORDS(words, "a row");
}

static Status read_rename(Reader *reader, Relation *relation) {
    List names = {0};
    while (words_see(&reader->words, '"')) {
        const char *name;
        TRY(words_string(&reader->words, &name));
        TRY(append(reader, &names, (const void *)&name, sizeof name));
    }
    relation->rename.names = (const char *const *)names.items;
    relation->rename.count = names.count;
    return TOTUM_OK;
}

static Status read_leaf(Reader *reader, Relation *relation) {
    if (words_accept(&reader->words, "source")) {
        relation->kind = RELATION_SOURCE;
        relation->source.origin = reader->origin;
        return TOTUM_OK;
    }
    relation->kind = RELATION_VALUES;
    return words_accept(&reader->words, "values")
               ? read_values(reader, relation)
               : FAIL_WORDS(&reader->words, "a term, a source or values");
}

static bool accept_step(Words *words, const char *word, RelationKind kind, Relation *relation) {
    relation->kind = kind;
    return words_accept(words, word);
}

static Status read_step(Reader *reader, Relation *relation) {
    Words *words = &reader->words;
    if (accept_step(words, "rename", RELATION_RENAME, relation))
        return read_rename(reader, relation);
    if (accept_step(words, "declared", RELATION_DECLARED, relation))
        return words_fields(words, &relation->declared);
    if (accept_step(words, "filter", RELATION_FILTER, relation))
        return read_reference(reader, &relation->predicate);
    if (accept_step(words, "select", RELATION_SELECT, relation))
        return read_selection(reader, &relation->select);
    if (accept_step(words, "distinct", RELATION_DISTINCT, relation)) return TOTUM_OK;
    if (accept_step(words, "sort", RELATION_SORT, relation))
        return read_order(reader, &relation->sort.order, &relation->sort.count);
    if (!accept_step(words, "limit", RELATION_LIMIT, relation))
        return FAIL_WORDS(words, "a term or a step");
    TRY(words_number(words, "", UINT64_MAX, &relation->limit));
    return words_number(words, "", UINT64_MAX, &relation->offset);
}

static Status read_relation(Reader *reader) {
    Words *words = &reader->words;
    if (reader->steps++ > LIMIT_NESTING)
        return FAIL(words->error, TOTUM_LIMIT, "the plan is more than %d steps deep",
                    LIMIT_NESTING);
    Relation *relation = arena_zeroed(words->arena, sizeof *relation);
    if (!relation) return TOTUM_MEMORY;
    relation->input = reader->last;
    TRY(reader->last ? read_step(reader, relation) : read_leaf(reader, relation));
    reader->last = relation;
    return words_accept(words, "table") ? words_string(words, &relation->alias) : TOTUM_OK;
}

static Status read_line(Reader *reader) {
    for (size_t kind = 0; kind < TERM_SHAPE_COUNT; kind++) {
        if (words_accept(&reader->words, TERM_SHAPES[kind].word))
            return read_term(reader, (TermKind)kind);
    }
    return read_relation(reader);
}

Status stored_read_draft(Text text, const void *origin, Arena *arena, const Relation **draft,
                         Error *error) {
    Reader reader = {.origin = origin};
    bool more;
    *draft = NULL;
    TRY(words_open(&reader.words, text, "plan", arena, error));
    TRY(words_next_line(&reader.words, &more));
    while (more) {
        TRY(read_line(&reader));
        TRY(words_next_line(&reader.words, &more));
    }
    *draft = reader.last;
    return *draft ? TOTUM_OK : FAIL_WORDS(&reader.words, "a source or values");
}
