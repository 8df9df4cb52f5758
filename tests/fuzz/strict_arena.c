/* Stands in for base/arena.c, within whose blocks no sanitizer can tell one allocation from the
 * next. Here each has its own block, whose padding may be read and is checked for writes. */
#include "base/arena.h"
#include "fuzz/fuzz.h"

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    _Alignas(64) char bytes[];
} ArenaBlock;

static const char PADDING[ARENA_PADDING] =
    "Any byte of this text that changes was written past a block end.";

void *arena_allocate(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 4) return NULL;
    ArenaBlock *block = memory_allocate(arena->memory, sizeof *block + size + ARENA_PADDING);
    if (!block) return NULL;
    block->older = arena->blocks;
    block->size = size;
    memcpy(block->bytes + size, PADDING, ARENA_PADDING);
    arena->blocks = block;
    return block->bytes;
}

void arena_reset(Arena *arena) {
    arena_free(arena);
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        if (memcmp(block->bytes + block->size, PADDING, ARENA_PADDING) != 0)
            fault("an arena's allocation of %zu bytes was written past its end", block->size);
        memory_free(block);
    }
    *arena = (Arena){.memory = arena->memory};
}
