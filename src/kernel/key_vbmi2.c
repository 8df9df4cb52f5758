/* Short texts in Arrow's layout lie end to end, so one load holds a vector's worth of them, and one
 * byte expansion moves each to its own field. */
#include "kernel/byte_places.h"
#include "kernel/key_text.h"
#include "kernel/simd.h"

/* Each byte of a field of `size` bytes gets the length of that field's text. */
SPECIALISED __m512i spread_lengths(__m512i lengths, size_t size, __m512i places) {
    __m512i field = _mm512_and_si512(_mm512_srli_epi16(places, (unsigned)__builtin_ctzll(size)),
                                     _mm512_set1_epi8((char)(64 / size - 1)));
    return _mm512_permutexvar_epi8(_mm512_slli_epi16(field, 2), lengths);
}

/* Returns how many rows it packed, or SIZE_MAX where one was too long. */
SPECIALISED size_t pack_rows(size_t size, Vector text, KeyField field) {
    size_t step = 64 / size;
    __m512i places = byte_places();
    __m512i in_field = _mm512_and_si512(places, _mm512_set1_epi8((char)(size - 1)));
    __mmask64 lasts = _mm512_cmpeq_epi8_mask(in_field, _mm512_set1_epi8((char)(size - 1)));
    __mmask16 used = (__mmask16)((1U << step) - 1);
    __m512i any_length = _mm512_setzero_si512();
    size_t row = 0;
    for (; row + step <= text.length && (size_t)text.offsets[row] + 64 <= text.readable;
         row += step) {
        const int32_t *offsets = text.offsets + row;
        __m512i lengths = _mm512_sub_epi32(_mm512_maskz_loadu_epi32(used, offsets + 1),
                                           _mm512_maskz_loadu_epi32(used, offsets));
        any_length = _mm512_or_si512(any_length, lengths);
        __m512i spread = spread_lengths(lengths, size, places);
        __m512i bytes = _mm512_loadu_si512((const char *)text.values + offsets[0]);
        __m512i packed = _mm512_mask_expand_epi8(_mm512_maskz_mov_epi8(lasts, spread),
                                                 _mm512_cmplt_epu8_mask(in_field, spread), bytes);
        char *out = field.first + row * field.stride;
        if (field.stride == size) {
            _mm512_storeu_si512(out, packed);
            continue;
        }
        if (field.stride == 2 * size) {
            __mmask64 fronts = _mm512_testn_epi8_mask(places, _mm512_set1_epi8((char)size));
            __m512i later = _mm512_shuffle_i64x2(packed, packed, 0xEE);
            _mm512_mask_storeu_epi8(out, fronts, _mm512_maskz_expand_epi8(fronts, packed));
            _mm512_mask_storeu_epi8(out + 64, fronts, _mm512_maskz_expand_epi8(fronts, later));
            continue;
        }
        _Alignas(64) char fields[64];
        _mm512_store_si512(fields, packed);
        for (size_t i = 0; i < step; i++)
            memcpy(out + i * field.stride, fields + i * size, size);
    }
    return (uint32_t)_mm512_reduce_or_epi32(any_length) < size ? row : SIZE_MAX;
}

bool key_pack_text_vbmi2(const Vector *text, const KeyField *field) {
    if (!text->offsets || field->size > 16) return KEY_AVX512.pack_text(text, field);
    size_t rows = field->size == 4   ? pack_rows(4, *text, *field)
                  : field->size == 8 ? pack_rows(8, *text, *field)
                                     : pack_rows(16, *text, *field);
    bool fitted = rows != SIZE_MAX && pack_text_from(rows, text, field, KEY_AVX512.pack_text);
    return pack_text_end(fitted, text, field);
}
