#include "split/lots.h"

/* Work is counted in bytes. Opening a file costs about as much as reading OPENING of them. A lot
 * stays below MOST_WORK if it can, which bounds its state and what a failure loses. */
enum { OPENING = 16 << 10, MOST_WORK = 512 << 20, MOST_PIECES = 1 << 20 };

static uint64_t work_of(const Member *member) {
    return size_min(member->size, UINT64_C(1) << 44) + OPENING;
}

static Status add_lot(Lots *lots, Memory *memory, Lot lot) {
    Lot *items =
        memory_reserve(memory, lots->items, &lots->capacity, lots->count + 1, sizeof *items);
    if (!items) return TOTUM_MEMORY;
    lots->items = items;
    items[lots->count++] = lot;
    return TOTUM_OK;
}

static size_t pieces_of(const Member *member, uint64_t wanted) {
    size_t pieces = size_min((work_of(member) + wanted / 2) / wanted, MOST_PIECES);
    return member->is_divisible && pieces > 1 ? pieces : 0;
}

Status lots_cut(Lots *lots, const FileTable *table, const size_t *places, size_t count,
                size_t parts, Cutting cutting) {
    Memory *memory = table->run->memory;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += work_of(&table->members[places[i]]);
    uint64_t wanted = size_max(size_min(total / parts, MOST_WORK), OPENING);
    uint64_t room = 0; /* in the last lot */
    lots->count = 0;
    for (const size_t *place = places; place < places + count; place++) {
        const Member *member = &table->members[*place];
        size_t pieces = cutting == CUT_WITHIN_FILES ? pieces_of(member, wanted) : 0;
        for (size_t piece = 0; piece < pieces; piece++)
            TRY(add_lot(lots, memory, (Lot){place, 1, piece, pieces, 0}));
        if (pieces || cutting == CUT_AT_EACH_MEMBER) room = 0;
        if (pieces) continue;
        if (room < work_of(member) / 2) {
            TRY(add_lot(lots, memory, (Lot){.places = place}));
            room = wanted;
        }
        lots->items[lots->count - 1].count++;
        room -= size_min(room, work_of(member));
    }
    return TOTUM_OK;
}
