/* Allocations that start with a content. */
#include <stdarg.h>
#include <stdio.h>

#include "base/arena.h"

void *arena_zeroed(Arena *arena, size_t size) {
    void *start = arena_allocate(arena, size);
    return start ? memset(start, 0, size) : NULL;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *start = arena_allocate(arena, size);
    return start && size ? memcpy(start, bytes, size) : start;
}

char *arena_string(Arena *arena, Text text) {
    char *string = arena_allocate(arena, text.length + 1);
    if (!string) return NULL;
    memcpy(string, text.bytes, text.length);
    string[text.length] = '\0';
    return string;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): started on the line above. */
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = arena_allocate(arena, size);
    if (!string) return NULL;
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}
