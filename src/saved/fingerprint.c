#include "saved/fingerprint.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/escape.h"
#include "column/digest.h"
#include "saved/header.h"
#include "source/codec/unpack.h"
#include "source/files/table.h"

/* ---- Taking ---- */

/* Reading all of a file again would cost more than a query that its statistics answer. */
enum { END_BYTES = 64 << 10, SAMPLES = 32, SAMPLE_BYTES = 4 << 10 };

typedef struct Taking {
    Run *run;
    Arena *arena;
    List *prints;
    char *room; /* END_BYTES */
    Map seen;
} Taking;

static Status digest_range(const Taking *taking, const Input *input, uint64_t offset, size_t length,
                           uint64_t *digest, Error *error) {
    TRY(input_read(input, offset, length, taking->room, error));
    *digest = digest_text(*digest, (Text){taking->room, length});
    return TOTUM_OK;
}

static Status digest_file(const Taking *taking, const Input *input, bool is_csv, Fingerprint *print,
                          Error *error) {
    uint64_t size = print->size = input->size;
    size_t head = size_min(size, END_BYTES);
    size_t tail = size_min(size - head, END_BYTES);
    TRY(digest_range(taking, input, 0, head, &print->content, error));
    if (is_csv && head == END_BYTES) print->head = print->content;
    uint64_t middle = size - head - tail;
    for (uint64_t at = 0, step = size_max(middle / SAMPLES, SAMPLE_BYTES); at < middle; at += step)
        TRY(digest_range(taking, input, head + at, size_min(middle - at, SAMPLE_BYTES),
                         &print->content, error));
    return digest_range(taking, input, size - tail, tail, &print->content, error);
}

/* Two equal files that one query reads are meant, and are listed once. */
static Status add_print(Taking *taking, Fingerprint print, const char *path) {
    uint64_t identity[] = {print.size, print.content, print.rows.start, print.rows.end};
    size_t *seen =
        map_entry(&taking->seen, taking->arena, (Text){(const char *)identity, sizeof identity});
    if (!seen) return TOTUM_MEMORY;
    if (*seen != ABSENT) return TOTUM_OK;
    *seen = 0;
    const char *slash = strrchr(path, '/');
    Buffer name = {.memory = taking->run->memory};
    (void)buffer_append_escaped(&name, text_of(slash ? slash + 1 : path));
    print.name.length = name.length;
    print.name.bytes =
        name.failed
            ? NULL
            : arena_string(taking->arena, (Text){name.length ? name.bytes : "", name.length});
    buffer_free(&name);
    return print.name.bytes ? list_append(taking->prints, taking->arena, &print, sizeof print)
                            : TOTUM_MEMORY;
}

static Fingerprint whole(void) {
    return (Fingerprint){.rows = share_of(0, 1), .keys = share_of(0, 1)};
}

static Status take_random(Taking *taking, Error *error) {
    Fingerprint print = whole();
    if (getrandom(&print.content, sizeof print.content, 0) != sizeof print.content)
        return FAIL(error, TOTUM_IO, "the system gave no random number (errno %d)", errno);
    return add_print(taking, print, "");
}

static Status digest_member(Taking *taking, const Member *member, Input *input, Fingerprint *print,
                            Error *error) {
    Input view = {member->path, member->kept, member->size};
    if (member->kept < 0) {
        TRY(input_open(input, member->path, error));
        TRY(input_unpack(taking->run, input, NULL, error));
        view.descriptor = input->descriptor;
    }
    return digest_file(taking, &view, member->layout->guessing != NULL, print, error);
}

static Status take_member(Taking *taking, const Member *member, Error *error) {
    if (member->stream) return take_random(taking, error);
    Fingerprint print = whole();
    if (member->pieces) print.rows = share_of(member->piece, member->pieces);
    /* The same bytes in another partition are other rows. */
    for (size_t i = 0; i < member->layout->key_count; i++)
        if (!member->values[i].is_null)
            print.content = digest_text(digest_word(print.content, i), member->values[i].text);
    Input input = {.descriptor = -1};
    Status status = digest_member(taking, member, &input, &print, error);
    input_close(&input);
    return status == TOTUM_OK ? add_print(taking, print, member->path) : status;
}

Status fingerprints_take(Source *source, const Input *input, Run *run, Arena *arena, List *prints,
                         Error *error) {
    Taking taking = {run, arena, prints, arena_allocate(arena, END_BYTES), {0}};
    if (!taking.room) return TOTUM_MEMORY;
    const FileTable *table = source ? files_of(source) : NULL;
    if (table) {
        for (size_t i = 0; i < table->member_count; i++) {
            TRY(run_poll(run, -1, error));
            if (!table->members[i].is_damaged) TRY(take_member(&taking, &table->members[i], error));
        }
        return TOTUM_OK;
    }
    if (!source || input->descriptor < 0) return take_random(&taking, error);
    Fingerprint print = whole();
    TRY(digest_file(&taking, input, source->guessing != NULL, &print, error));
    return add_print(&taking, print, input->path);
}

void fingerprints_shard(List *prints, size_t index, size_t count) {
    Fingerprint *items = prints->items;
    for (size_t i = 0; i < prints->count; i++) {
        Share keys = items[i].keys;
        uint64_t width = keys.end - keys.start;
        items[i].keys =
            (Share){keys.start + width * index / count, keys.start + width * (index + 1) / count};
    }
}

/* ---- Lines ---- */

static bool take_number(Text *line, int base, uint64_t *number) {
    char digits[24] = {0};
    memcpy(digits, line->bytes, size_min(line->length, sizeof digits - 1));
    char *end;
    *number = strtoumax(digits, &end, base);
    if (end == digits || *end != ' ') return false;
    size_t taken = (size_t)(end - digits) + 1;
    *line = (Text){line->bytes + taken, line->length - taken};
    return true;
}

static bool take_share(Text *line, Share *share) {
    return take_number(line, 16, &share->start) && take_number(line, 16, &share->end) &&
           share->start <= share->end && share->end <= share_of(0, 1).end;
}

Status fingerprints_read(Text lines, const char *state, Arena *arena, List *prints, Error *error) {
    for (Text line; take_line(&lines, &line);) {
        Fingerprint print = {.state = state};
        if (!take_number(&line, 10, &print.size) || !take_number(&line, 16, &print.content) ||
            !take_number(&line, 16, &print.head) || !take_share(&line, &print.rows) ||
            !take_share(&line, &print.keys) || !text_is_utf8(line))
            return FAIL(error, TOTUM_INPUT, "its list of sources is malformed");
        print.name = (Text){arena_string(arena, line), line.length};
        if (!print.name.bytes) return TOTUM_MEMORY;
        TRY(list_append(prints, arena, &print, sizeof print));
    }
    return TOTUM_OK;
}

static int compare_words(const uint64_t *pairs, size_t count) {
    for (size_t i = 0; i < count; i += 2)
        if (pairs[i] != pairs[i + 1]) return pairs[i] < pairs[i + 1] ? -1 : 1;
    return 0;
}

static int compare_shares(const Fingerprint *a, const Fingerprint *b, bool keys_first) {
    Share x[] = {a->rows, a->keys}, y[] = {b->rows, b->keys};
    size_t major = keys_first, minor = !keys_first;
    uint64_t pairs[] = {a->content,     b->content,   a->size,      b->size,        x[major].start,
                        y[major].start, x[major].end, y[major].end, x[minor].start, y[minor].start};
    return compare_words(pairs, COUNT_OF(pairs));
}

static int by_rows(const void *a, const void *b) {
    return compare_shares(a, b, false);
}

static int by_keys(const void *a, const void *b) {
    return compare_shares(a, b, true);
}

static int by_head(const void *left, const void *right) {
    const Fingerprint *a = left, *b = right;
    uint64_t pairs[] = {a->head, b->head, a->keys.start, b->keys.start, a->size, b->size};
    return compare_words(pairs, COUNT_OF(pairs));
}

static bool is_same_source(const Fingerprint *a, const Fingerprint *b) {
    return a->content == b->content && a->size == b->size;
}

static bool extend(Share *share, Share next, Share across, Share next_across) {
    bool meets = share->end == next.start && across.start == next_across.start &&
                 across.end == next_across.end;
    if (meets) share->end = next.end;
    return meets;
}

static void join_shares(List *prints, bool of_keys) {
    Fingerprint *items = prints->items;
    qsort(items, prints->count, sizeof *items, of_keys ? by_rows : by_keys);
    size_t kept = 1;
    for (size_t i = 1; i < prints->count; i++) {
        Fingerprint *last = &items[kept - 1];
        Fingerprint next = items[i];
        bool is_joined = is_same_source(last, &next) &&
                         (of_keys ? extend(&last->keys, next.keys, last->rows, next.rows)
                                  : extend(&last->rows, next.rows, last->keys, next.keys));
        if (!is_joined) items[kept++] = next;
    }
    prints->count = kept;
}

void fingerprints_write(List *prints, Buffer *out) {
    if (!prints->count) return;
    join_shares(prints, true);
    join_shares(prints, false);
    for (size_t i = 0; i < prints->count; i++) {
        const Fingerprint *print = (const Fingerprint *)prints->items + i;
        buffer_printf(out,
                      "%" PRIu64 " %016" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64
                      " %" PRIx64 " %s\n",
                      print->size, print->content, print->head, print->rows.start, print->rows.end,
                      print->keys.start, print->keys.end, print->name.bytes);
    }
}

/* ---- Warning ---- */

enum { MOST_WARNINGS = 5 };

static bool overlap(Share a, Share b) {
    return size_max(a.start, b.start) < size_min(a.end, b.end);
}

static Status warn(Run *run, const Fingerprint *a, const Fingerprint *b, size_t *count) {
    if (++*count > MOST_WARNINGS) return TOTUM_OK;
    bool is_one_state = strcmp(a->state, b->state) == 0;
    const char *joint = is_one_state ? "" : " and in ";
    const char *other = is_one_state ? "" : b->state;
    if (!a->name.length)
        return run_warn(run, "duplicate", "the same rows from memory are counted twice, in %s%s%s",
                        a->state, joint, other);
    if (a->size != b->size)
        return run_warn(run, "duplicate",
                        "rows of '%s' are counted twice, in %s%s%s: '%s' starts with the same 64 "
                        "KiB, so it seems to be that file with rows added",
                        a->name.bytes, a->state, joint, other, b->name.bytes);
    bool is_copy = text_compare(a->name, b->name) != 0;
    return run_warn(run, "duplicate", "'%s'%s%s%s is counted twice, in %s%s%s", a->name.bytes,
                    is_copy ? " (also named '" : "", is_copy ? b->name.bytes : "",
                    is_copy ? "')" : "", a->state, joint, other);
}

/* Of one source's fingerprints, in the order of their rows. */
static Status warn_of_source(const Fingerprint *items, size_t count, Run *run, size_t *warnings) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && items[j].rows.start < items[i].rows.end; j++)
            if (overlap(items[i].rows, items[j].rows) && overlap(items[i].keys, items[j].keys))
                return warn(run, &items[i], &items[j], warnings);
    return TOTUM_OK;
}

Status fingerprints_warn(List *prints, Run *run) {
    Fingerprint *items = prints->items;
    size_t count = prints->count;
    size_t warnings = 0;
    if (count < 2) return TOTUM_OK;
    qsort(items, count, sizeof *items, by_rows);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && is_same_source(&items[start], &items[end]))
            end++;
        TRY(warn_of_source(items + start, end - start, run, &warnings));
    }
    qsort(items, count, sizeof *items, by_head);
    for (const Fingerprint *a = items, *b = a + 1; b < items + count; a++, b++)
        if (a->head && a->head == b->head && a->size < b->size && overlap(a->keys, b->keys))
            TRY(warn(run, a, b, &warnings));
    if (warnings <= MOST_WARNINGS) return TOTUM_OK;
    return run_warn(run, "duplicate", "%zu more sources are counted twice",
                    warnings - MOST_WARNINGS);
}
