#include "exec/group_forms.h"

#include "aggregate/form.h"

static bool is_carrier(const GroupingShape *shape, size_t index) {
    const AggregateCall *call = &shape->calls[index];
    for (size_t i = 0; i < shape->call_count; i++) {
        const AggregateCall *other = &shape->calls[i];
        if (!calls_share_state(call, other)) continue;
        bool says_more = other->aggregate->counts && !call->aggregate->counts;
        if (says_more || (other->aggregate == call->aggregate && i < index)) return false;
    }
    return true;
}

Status group_forms_make(const GroupingShape *shape, Arena *arena, GroupForms *out) {
    size_t width = shape->key_count + shape->call_count;
    Field *fields = arena_allocate(arena, width * sizeof *fields);
    bool *carries = arena_allocate(arena, shape->call_count * sizeof *carries);
    if (!fields || !carries) return TOTUM_MEMORY;
    for (size_t i = 0; i < shape->key_count; i++)
        fields[i] = (Field){.name = "", .type = shape->keys[i]};
    for (size_t i = 0; i < shape->call_count; i++) {
        const AggregateCall *call = &shape->calls[i];
        TRY(form_field(form_exact(&(Form){.aggregate = call->aggregate}),
                       grouping_input(shape, call), arena, &fields[shape->key_count + i]));
        carries[i] = is_carrier(shape, i);
    }
    *out = (GroupForms){{.fields = fields, .count = width}, carries};
    return TOTUM_OK;
}
