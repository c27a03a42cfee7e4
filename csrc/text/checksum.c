/* A message is a polynomial over GF(2), and its CRC a remainder. Multiplying 16 bytes by x^512,
 * modulo the CRC's polynomial, moves them onto the bytes that come 64 later. */
#include "text/checksum.h"

#if defined(HR_HAVE_AVX2)
#include <immintrin.h>

/* x^(512 + 32) and x^(512 - 32) modulo 0x104C11DB7, with their bits reversed and moved up one. */
#define FIRST_HALF_AHEAD 0x154442BD4
#define SECOND_HALF_AHEAD 0x1C6E41596

enum { PARTS = HR_FOLDED_BYTES / sizeof(__m128i) };

__attribute__((target("pclmul"))) static void fold(const __m128i *data, size_t blocks, uint32_t crc,
                                                   __m128i *folded) {
    const __m128i ahead = _mm_set_epi64x(SECOND_HALF_AHEAD, FIRST_HALF_AHEAD);
    __m128i sums[PARTS];
    for (size_t part = 0; part < PARTS; part++) {
        sums[part] = _mm_loadu_si128(data + part);
    }
    sums[0] ^= _mm_cvtsi32_si128((int)~crc);
    for (size_t block = 1; block < blocks; block++) {
        for (size_t part = 0; part < PARTS; part++) {
            sums[part] = _mm_clmulepi64_si128(sums[part], ahead, 0x00) ^
                         _mm_clmulepi64_si128(sums[part], ahead, 0x11) ^
                         _mm_loadu_si128(data + block * PARTS + part);
        }
    }
    for (size_t part = 0; part < PARTS; part++) {
        _mm_storeu_si128(folded + part, sums[part]);
    }
}
#endif

size_t hr_fold_crc32(const unsigned char *data, size_t size, uint32_t crc, hr_backend backend,
                     unsigned char *folded) {
#if defined(HR_HAVE_AVX2)
    if (size >= HR_FOLDED_BYTES && backend == HR_AVX2 && __builtin_cpu_supports("pclmul")) {
        fold((const __m128i *)data, size / HR_FOLDED_BYTES, crc, (__m128i *)folded);
        return size - size % HR_FOLDED_BYTES;
    }
#else
    (void)data, (void)size, (void)crc, (void)backend, (void)folded;
#endif
    return 0;
}
