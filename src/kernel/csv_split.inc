/* `skim` and `split` for one level, from these functions, which the including file defines:
 *
 *   Block load_block(const char *bytes)        64 bytes
 *   uint64_t equal_bits(Block block, char byte)
 *   uint64_t high_bits(Block block)            the bytes that are not ASCII
 *   void list_bits(uint64_t bits, uint32_t base, uint32_t *out)   may write 64 items
 */

typedef struct Marks {
    uint64_t delimiters;
    uint64_t line_ends;
    uint64_t strays;
    uint64_t doubled;
    uint64_t quoted;
} Marks;

/* The state, as the bits that carry from one block into the next. */
typedef struct Carry {
    uint64_t quoted; /* all ones or 0 */
    uint64_t at_start;
    uint64_t closed;
} Carry;

static inline Carry carry_of(CsvState state) {
    return (Carry){state == CSV_QUOTED ? UINT64_MAX : 0, state == CSV_CELL_START,
                   state == CSV_CLOSED};
}

static inline CsvState state_of(Carry carry) {
    if (carry.quoted) return CSV_QUOTED;
    if (carry.closed) return CSV_CLOSED;
    return carry.at_start ? CSV_CELL_START : CSV_PLAIN;
}

static inline uint64_t low_bits(size_t count) {
    return UINT64_MAX >> (64 - count);
}

/* Each bit xored with all those below it. */
static inline uint64_t prefix_parity(uint64_t bits) {
#ifdef __PCLMUL__
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
#else
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
#endif
}

/* Parity tells inside from outside as long as every opening quote starts a cell or doubles a
 * closing one. The first that does neither is plain text, and is struck out before trying again. */
SPECIALISED uint64_t quoted_bits(uint64_t *quotes, uint64_t delimiters, Carry carry) {
    for (;;) {
        uint64_t quoted = prefix_parity(*quotes) ^ carry.quoted;
        uint64_t may_open = (delimiters | *quotes) << 1 | carry.at_start | carry.closed;
        uint64_t bare = *quotes & quoted & ~may_open;
        if (!bare) return quoted;
        *quotes ^= bare & -bare;
    }
}

SPECIALISED Marks mark_block(Block block, size_t length, char separator, Carry *carry) {
    uint64_t present = low_bits(length);
    uint64_t quotes = equal_bits(block, '"') & present;
    Marks marks = {.line_ends = (equal_bits(block, '\n') | equal_bits(block, '\r')) & present};
    marks.delimiters = marks.line_ends | (equal_bits(block, separator) & present);
    if (quotes | carry->quoted | carry->closed) {
        uint64_t quoted = quoted_bits(&quotes, marks.delimiters, *carry);
        uint64_t closing = quotes & ~quoted;
        uint64_t after_closing = (closing << 1 | carry->closed) & present;
        marks.delimiters &= ~quoted;
        marks.line_ends &= ~quoted;
        marks.quoted = quoted;
        marks.doubled = after_closing & quotes;
        marks.strays = after_closing & ~(marks.delimiters | quotes);
        carry->quoted = -(quoted >> 63);
        carry->closed = closing >> (length - 1);
    }
    carry->at_start = marks.delimiters >> (length - 1);
    return marks;
}

static size_t skim(const char *bytes, size_t length, char separator, CsvState *state) {
    Carry carry = carry_of(*state);
    size_t last_block = 0;
    uint64_t last_ends = 0;
    for (size_t at = 0; at < length; at += 64) {
        Block block = load_block(bytes + at);
        uint64_t ends = mark_block(block, size_min(length - at, 64), separator, &carry).line_ends;
        last_block = ends ? at : last_block;
        last_ends = ends ? ends : last_ends;
    }
    *state = state_of(carry);
    return last_ends ? last_block + 64 - (size_t)__builtin_clzll(last_ends) : 0;
}

/* Two at a time, whether or not they exist: a loop of varying length is mispredicted. */
SPECIALISED void list_lines(Marks marks, size_t first_end, uint32_t *out) {
    uint64_t bits = marks.line_ends;
    do {
        for (int i = 0; i < 2; i++) {
            uint64_t below = ~bits & (bits - 1);
            *out++ = (uint32_t)first_end + (uint32_t)__builtin_popcountll(marks.delimiters & below);
            bits &= bits - 1;
        }
    } while (bits);
}

SPECIALISED void split_block(const char *bytes, size_t at, size_t length, char separator,
                             Carry *carry, CsvSplit *found) {
    Block block = load_block(bytes + at);
    Marks marks = mark_block(block, length, separator, carry);
    list_bits(marks.delimiters, (uint32_t)at, found->ends + found->end_count);
    list_lines(marks, found->end_count, found->lines + found->line_count);
    found->end_count += (size_t)__builtin_popcountll(marks.delimiters);
    found->line_count += (size_t)__builtin_popcountll(marks.line_ends);
    found->has_high_bytes |= (high_bits(block) & low_bits(length)) != 0;
    found->has_quoted_cells |= marks.quoted != 0;
    found->has_doubled_quotes |= marks.doubled != 0;
    if (marks.strays)
        found->stray = size_min(found->stray, at + (size_t)__builtin_ctzll(marks.strays));
}

/* Takes whole blocks up to the first with a quote, and returns where it stopped. Most files are all
 * of this kind, and a loop of its own keeps its few values in registers. */
static size_t split_unquoted(const char *bytes, size_t from, size_t to, char separator,
                             Carry *carry, CsvSplit *found) {
    uint32_t *ends = found->ends;
    uint32_t *lines = found->lines + found->line_count;
    size_t end_count = found->end_count;
    uint64_t high = 0;
    Marks marks = {.delimiters = carry->at_start << 63};
    for (; to - from >= 64; from += 64) {
        Block block = load_block(bytes + from);
        if (equal_bits(block, '"')) break;
        marks.line_ends = equal_bits(block, '\n') | equal_bits(block, '\r');
        marks.delimiters = marks.line_ends | equal_bits(block, separator);
        high |= high_bits(block);
        list_bits(marks.delimiters, (uint32_t)from, ends + end_count);
        list_lines(marks, end_count, lines);
        end_count += (size_t)__builtin_popcountll(marks.delimiters);
        lines += __builtin_popcountll(marks.line_ends);
    }
    carry->at_start = marks.delimiters >> 63;
    found->end_count = end_count;
    found->line_count = (size_t)(lines - found->lines);
    found->has_high_bytes |= high != 0;
    return from;
}

static void split(const char *bytes, size_t from, size_t to, char separator, CsvSplit *out) {
    CsvSplit found = *out;
    Carry carry = carry_of(found.state);
    if (!carry.quoted && !carry.closed)
        from = split_unquoted(bytes, from, to, separator, &carry, &found);
    for (; to - from >= 64; from += 64)
        split_block(bytes, from, 64, separator, &carry, &found);
    if (from < to) split_block(bytes, from, to - from, separator, &carry, &found);
    found.state = state_of(carry);
    *out = found;
}
