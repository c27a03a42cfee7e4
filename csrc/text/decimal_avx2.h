/* Four plain decimals at once. Each is loaded as the 16 bytes that end with it. The bytes before
 * its digits are cleared, those before its point move up by one to close the gap, and three
 * multiply-adds join the digits. The result equals that of hr_parse_decimal. */
#pragma once
#if defined(HR_BUILD_AVX2)

#include "math/lanes.h"
#include "text/decimal.h"

enum { HR_WINDOW_BYTES = 16 };

typedef struct {
    __m256i fours; /* per number, four groups of four digits */
    __m256i flaws; /* not zero where a byte was no digit */
    __m256i tail;  /* per number, two parts whose sum is its mark */
} hr_decimal_pair;

/* `lengths` has each word's length in all 16 bytes of its half. */
HR_INLINE hr_decimal_pair hr_decimal_digits(__m256i bytes, __m256i lengths) {
    const __m256i from_end = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1));
    /* The last byte must be a digit, so that "-" and "." alone are flaws. */
    const __m256i but_last = _mm256_srli_si256(_mm256_set1_epi8(-1), 1);
    bytes = _mm256_andnot_si256(_mm256_cmpgt_epi8(from_end, lengths),
                                _mm256_sub_epi8(bytes, _mm256_set1_epi8('0')));
    __m256i first = _mm256_cmpeq_epi8(from_end, lengths) & but_last;
    __m256i minus = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('-' - '0')) & first;
    __m256i point = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('.' - '0')) & but_last;
    bytes = _mm256_andnot_si256(minus, bytes);

    /* Set all bytes up to the last point. An earlier point stays, as a flaw. */
    __m256i whole = point | _mm256_srli_si256(point, 1);
    whole |= _mm256_srli_si256(whole, 2);
    whole |= _mm256_srli_si256(whole, 4);
    whole |= _mm256_srli_si256(whole, 8);
    __m256i digits = _mm256_blendv_epi8(bytes, _mm256_slli_si256(bytes, 1), whole);

    __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i marks = (point & _mm256_srli_si256(from_end, 1)) | (minus & _mm256_set1_epi8(16));
    return (hr_decimal_pair){_mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100)),
                             _mm256_subs_epu8(digits, _mm256_set1_epi8(9)),
                             _mm256_sad_epu8(marks, _mm256_setzero_si256())};
}

HR_INLINE __m256i hr_load_windows(const char *text, size_t low_end, size_t high_end) {
    return _mm256_loadu2_m128i((const __m128i *)(text + high_end - HR_WINDOW_BYTES),
                               (const __m128i *)(text + low_end - HR_WINDOW_BYTES));
}

/* `edges` is a begin and an end for each word, at least HR_WINDOW_BYTES into the text. Returns a
 * bit for each word that is too long or not plain, and whose value is left to be set. */
HR_INLINE unsigned hr_parse_four_decimals(const char *text, const size_t *edges, float *values) {
    __m256i edges01 = _mm256_loadu_si256((const __m256i *)edges);
    __m256i edges23 = _mm256_loadu_si256((const __m256i *)(edges + 4));
    /* From here on the low half holds words 0 and 2, and the high half words 1 and 3. */
    __m256i lengths = _mm256_sub_epi64(_mm256_unpackhi_epi64(edges01, edges23),
                                       _mm256_unpacklo_epi64(edges01, edges23));
    hr_decimal_pair a = hr_decimal_digits(hr_load_windows(text, edges[1], edges[3]),
                                          _mm256_shuffle_epi8(lengths, _mm256_setzero_si256()));
    hr_decimal_pair b = hr_decimal_digits(hr_load_windows(text, edges[5], edges[7]),
                                          _mm256_shuffle_epi8(lengths, _mm256_set1_epi8(8)));
    __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(a.fours, b.fours),
                                       _mm256_set1_epi32(1 << 16 | 10000));
    __m256i parts = _mm256_permutevar8x32_epi32(eights, _mm256_setr_epi32(0, 4, 2, 6, 1, 5, 3, 7));
    __m256d mantissas =
        _mm256_fmadd_pd(_mm256_cvtepi32_pd(_mm256_castsi256_si128(parts)), _mm256_set1_pd(1e8),
                        _mm256_cvtepi32_pd(_mm256_extracti128_si256(parts, 1)));

    /* A mark is the count of decimals, plus 16 for a minus. */
    __m256i marks = _mm256_add_epi64(_mm256_unpacklo_epi64(a.tail, b.tail),
                                     _mm256_unpackhi_epi64(a.tail, b.tail));
    uint64_t mark[4];
    memcpy(mark, &marks, sizeof mark);
    __m256d scales = {hr_tenths[mark[0] & 15], hr_tenths[mark[2] & 15], hr_tenths[mark[1] & 15],
                      hr_tenths[mark[3] & 15]};
    __m256i signs = _mm256_slli_epi64(_mm256_srli_epi64(marks, 4), 63);
    scales = _mm256_xor_pd(scales, (__m256d)_mm256_permute4x64_epi64(signs, 0xD8));
    _mm_storeu_ps(values, _mm256_cvtpd_ps(mantissas * scales));

    __m256i flaws = _mm256_unpacklo_epi64(a.flaws, b.flaws) |
                    _mm256_unpackhi_epi64(a.flaws, b.flaws) |
                    _mm256_cmpgt_epi64(lengths, _mm256_set1_epi64x(HR_WINDOW_BYTES));
    __m256i sound = _mm256_cmpeq_epi64(flaws, _mm256_setzero_si256());
    return 15u ^ (unsigned)_mm256_movemask_pd((__m256d)_mm256_permute4x64_epi64(sound, 0xD8));
}

#endif
