/* Looking through lists and structs. */
#ifndef TOTUM_COLUMN_NESTING_H
#define TOTUM_COLUMN_NESTING_H

#include "column/type.h"

/* Whether the type is of that kind, or has a part that is. */
static inline bool type_contains(const Type *type, TypeKind kind) {
    for (size_t i = 0; i < type->field_count; i++)
        if (type_contains(&type->fields[i].type, kind)) return true;
    return type->kind == kind;
}

static inline bool schema_contains(const Schema *schema, TypeKind kind) {
    for (size_t i = 0; i < schema->count; i++)
        if (type_contains(&schema->fields[i].type, kind)) return true;
    return false;
}

#endif
