/* An array that grows in an arena. */
#ifndef TOTUM_BASE_LIST_H
#define TOTUM_BASE_LIST_H

#include "base/arena.h"

/* `(List){0}` is an empty list. Its items all have one size, and move as it grows. */
typedef struct List {
    void *items;
    size_t count;
    size_t capacity;
} List;

static inline Status list_append(List *list, Arena *arena, const void *item, size_t size) {
    if (list->count == list->capacity) {
        size_t capacity = size_max(2, list->capacity * 2);
        void *items = arena_allocate(arena, capacity * size);
        if (!items) return TOTUM_MEMORY;
        if (list->count) memcpy(items, list->items, list->count * size);
        *list = (List){items, list->count, capacity};
    }
    memcpy((char *)list->items + list->count++ * size, item, size);
    return TOTUM_OK;
}

static inline Status list_copy(const List *list, Arena *arena, size_t size, List *out) {
    *out = (List){arena_allocate(arena, list->count * size), list->count, list->count};
    if (out->items && list->count) memcpy(out->items, list->items, list->count * size);
    return out->items ? TOTUM_OK : TOTUM_MEMORY;
}

#endif
