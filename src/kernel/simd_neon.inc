/* The part of simd.h for NEON. */

typedef Words WordMask;

#define EVEN_WORDS 0, 2
#define ODD_WORDS 1, 3

static inline WordMask mask_from_bits(uint64_t bits) {
    static const WordMask masks[4] = {
        {0, 0}, {UINT64_MAX, 0}, {0, UINT64_MAX}, {UINT64_MAX, UINT64_MAX}};
    return masks[bits & 3];
}

static inline uint64_t mask_bits(WordMask mask) {
    return vaddvq_u64((uint64x2_t)(mask & (Words){1, 2}));
}

static inline Words words_choose(WordMask mask, Words yes, Words no) {
    return (Words)vbslq_u64((uint64x2_t)mask, (uint64x2_t)yes, (uint64x2_t)no);
}

static inline Words words_load_some(WordMask mask, uintptr_t address) {
    uint64_t words[WORDS] = {0};
    for (size_t i = 0; i < WORDS; i++)
        if (mask[i]) memcpy(words + i, (const void *)(address + 8 * i), 8);
    return (Words){words[0], words[1]};
}

static inline Ints ints_choose(uint64_t bits, Ints yes, Ints no) {
    uint32x4_t mask = vtstq_u32(vdupq_n_u32((uint32_t)bits), (uint32x4_t){1, 2, 4, 8});
    return (Ints)vbslq_s32(mask, (int32x4_t)yes, (int32x4_t)no);
}

static inline Ints ints_max(Ints a, Ints b) {
    return (Ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline uint64_t ints_equal_bits(Ints a, Ints b) {
    return vaddvq_u32((uint32x4_t)((a == b) & (Ints){1, 2, 4, 8}));
}

static inline Doubles doubles_less(Doubles a, Doubles b) {
    return a - b;
}

static inline Words words_count_bits(Words words) {
    return (Words)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)words))));
}

SPECIALISED Words words_prefix_sums(Words words, Words *total) {
    words += __builtin_shufflevector((Words){0}, words, 1, 2);
    *total = __builtin_shufflevector(words, words, 1, 1);
    return words;
}

SPECIALISED Words words_from_shorts(const void *at, bool is_signed) {
    uint32_t both;
    memcpy(&both, at, sizeof both);
    uint32x2_t shorts = vdup_n_u32(both);
    return is_signed ? (Words)vmovl_s32(vget_low_s32(vmovl_s16((int16x4_t)shorts)))
                     : (Words)vmovl_u32(vget_low_u32(vmovl_u16((uint16x4_t)shorts)));
}

SPECIALISED Words words_from_ints(const void *at, bool is_signed) {
    return is_signed ? (Words)vmovl_s32(vld1_s32(at)) : (Words)vmovl_u32(vld1_u32(at));
}

SPECIALISED Doubles doubles_from_floats(const void *at) {
    return (Doubles)vcvt_f64_f32(vld1_f32(at));
}

static inline uint64_t word_lowest_bit(uint64_t word) {
    return (uint64_t)__builtin_ctzll(word | UINT64_C(1) << 63);
}

static inline Piece piece_first_to_last(Piece piece) {
    return (Piece)vextq_s8(vdupq_n_s8(0), (int8x16_t)piece, 1);
}

static inline uint64_t word_low_bytes(uint64_t word, size_t count) {
    return word & ~(UINT64_MAX << count * 8 % 64);
}

/* A bit for each of 64 bytes, which are 0 or all ones. NEON has no instruction for that, so each
 * byte keeps the bit of its place, and neighbours are added until eight share a byte. */
static inline uint64_t byte_mask_bits(uint8x16x4_t masks) {
    uint8x16_t places = (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    uint8x16_t fours = vpaddq_u8(vpaddq_u8(masks.val[0] & places, masks.val[1] & places),
                                 vpaddq_u8(masks.val[2] & places, masks.val[3] & places));
    return vgetq_lane_u64((uint64x2_t)vpaddq_u8(fours, fours), 0);
}

#include "kernel/simd_masks.inc"
