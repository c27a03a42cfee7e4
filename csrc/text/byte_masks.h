/* Text as bit masks, one bit per byte. For kernels only. */
#pragma once

#include <stddef.h>

#include "math/lanes.h"
#include "text/decimal.h"

enum { HR_BLOCK_BYTES = 64 };

typedef struct {
    uint64_t words, feeds, returns; /* not blank, LF, CR */
} hr_byte_masks;

HR_INLINE size_t hr_count_bits(uint64_t bits) {
#if defined(HR_BUILD_AVX2) || (HR_LANES > 1 && defined(__aarch64__))
    return (size_t)__builtin_popcountll(bits);
#else
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (size_t)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
#endif
}

/* Any number if no bit is set. */
HR_INLINE size_t hr_lowest_bit(uint64_t bits) {
#if defined(HR_BUILD_AVX2)
    return _tzcnt_u64(bits);
#elif HR_LANES > 1
    return (size_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
#else
    return hr_count_bits(~bits & (bits - 1));
#endif
}

#if HR_LANES > 1
typedef unsigned char hr_bytes __attribute__((vector_size(4 * HR_LANES)));

/* One bit from each byte of a comparison. */
HR_INLINE uint64_t hr_byte_bits(hr_bytes set) {
#if defined(HR_BUILD_AVX2)
    return (uint32_t)_mm256_movemask_epi8((__m256i)set);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)set);
#else
    /* The product sums the eight weights of a half in its top byte. */
    hr_bytes weights = set & (hr_bytes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t halves[2];
    memcpy(halves, &weights, sizeof halves);
    return halves[0] * 0x0101010101010101u >> 56 | (halves[1] * 0x0101010101010101u >> 56) << 8;
#endif
}
#else
typedef unsigned char hr_bytes;

HR_INLINE uint64_t hr_byte_bits(hr_bytes set) {
    return set;
}
#endif

HR_INLINE hr_byte_masks hr_classify_bytes(const char *block) {
    hr_byte_masks masks = {0, 0, 0};
    for (size_t at = 0; at < HR_BLOCK_BYTES; at += sizeof(hr_bytes)) {
        hr_bytes bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        masks.words |= hr_byte_bits((hr_bytes)(bytes > ' ')) << at;
        masks.feeds |= hr_byte_bits((hr_bytes)(bytes == '\n')) << at;
        masks.returns |= hr_byte_bits((hr_bytes)(bytes == '\r')) << at;
    }
    return masks;
}
