/* One float per frame, as many frames as the backend's registers hold. For kernels only.
 *
 * The arithmetic operators work on lanes, also mixed with floats. Masks combine with & | ^ ~.
 * The scalar backend has one lane, and is plain C. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "math/backend.h"

#if defined(HR_BUILD_AVX512)
#include <immintrin.h>
#define HR_LANES 16
#elif defined(HR_BUILD_AVX2)
#include <immintrin.h>
#define HR_LANES 8
#elif defined(HR_BUILD_BASELINE)
#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif
#define HR_LANES 4
#else
#define HR_LANES 1
#endif

#if HR_LANES > 1
#define HR_INLINE static inline __attribute__((always_inline))
typedef float hr_lanes __attribute__((vector_size(4 * HR_LANES)));
typedef int32_t hr_mask __attribute__((vector_size(4 * HR_LANES))); /* all bits set, or none */
#define HR_AS_MASK(comparison) (comparison)
#else
#define HR_INLINE static inline
typedef float hr_lanes;
typedef int32_t hr_mask;
#define HR_AS_MASK(comparison) (-(hr_mask)(comparison))
#endif

HR_INLINE hr_lanes hr_splat(float value) {
    return value - (hr_lanes){0};
}

HR_INLINE hr_lanes hr_load(const float *values) {
    hr_lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

HR_INLINE void hr_store(float *values, hr_lanes lanes) {
    memcpy(values, &lanes, sizeof lanes);
}

HR_INLINE hr_mask hr_bits(hr_lanes lanes) {
    hr_mask bits;
    memcpy(&bits, &lanes, sizeof bits);
    return bits;
}

HR_INLINE hr_lanes hr_from_bits(hr_mask bits) {
    hr_lanes lanes;
    memcpy(&lanes, &bits, sizeof lanes);
    return lanes;
}

/* False where either side is NaN. */
HR_INLINE hr_mask hr_less(hr_lanes a, hr_lanes b) {
    return HR_AS_MASK(a < b);
}

HR_INLINE hr_lanes hr_select(hr_mask mask, hr_lanes if_set, hr_lanes if_clear) {
#if defined(HR_BUILD_AVX512)
    return _mm512_mask_blend_ps(_mm512_movepi32_mask((__m512i)mask), if_clear, if_set);
#elif defined(HR_BUILD_AVX2)
    return _mm256_blendv_ps(if_clear, if_set, hr_from_bits(mask));
#else
    return hr_from_bits((mask & hr_bits(if_set)) | (~mask & hr_bits(if_clear)));
#endif
}

HR_INLINE bool hr_any(hr_mask mask) {
#if defined(HR_BUILD_AVX512)
    return _mm512_movepi32_mask((__m512i)mask) != 0;
#elif defined(HR_BUILD_AVX2)
    return _mm256_movemask_ps(hr_from_bits(mask)) != 0;
#elif HR_LANES > 1 && defined(__SSE2__)
    return _mm_movemask_ps(hr_from_bits(mask)) != 0;
#elif HR_LANES > 1
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#else
    return mask != 0;
#endif
}

HR_INLINE hr_lanes hr_sqrt(hr_lanes x) {
#if defined(HR_BUILD_AVX512)
    return _mm512_sqrt_ps(x);
#elif defined(HR_BUILD_AVX2)
    return _mm256_sqrt_ps(x);
#elif HR_LANES > 1 && defined(__SSE2__)
    return _mm_sqrt_ps(x);
#elif HR_LANES > 1 && defined(__aarch64__)
    return vsqrtq_f32(x);
#elif HR_LANES > 1
    return (hr_lanes){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#else
    return sqrtf(x);
#endif
}

/* `b` where either is NaN. */
HR_INLINE hr_lanes hr_min(hr_lanes a, hr_lanes b) {
#if defined(HR_BUILD_AVX512)
    return _mm512_min_ps(a, b);
#elif defined(HR_BUILD_AVX2)
    return _mm256_min_ps(a, b);
#else
    return hr_select(hr_less(a, b), a, b);
#endif
}

/* `b` where either is NaN. */
HR_INLINE hr_lanes hr_max(hr_lanes a, hr_lanes b) {
#if defined(HR_BUILD_AVX512)
    return _mm512_max_ps(a, b);
#elif defined(HR_BUILD_AVX2)
    return _mm256_max_ps(a, b);
#else
    return hr_select(hr_less(b, a), a, b);
#endif
}

HR_INLINE hr_lanes hr_clamp(hr_lanes x, float low, float high) {
    return hr_min(hr_max(x, hr_splat(low)), hr_splat(high));
}

HR_INLINE hr_lanes hr_abs(hr_lanes x) {
    return hr_from_bits(hr_bits(x) & INT32_MAX);
}

/* `x`, negated where `sign` is negative. */
HR_INLINE hr_lanes hr_times_sign(hr_lanes x, hr_lanes sign) {
    return hr_from_bits(hr_bits(x) ^ (hr_bits(sign) & INT32_MIN));
}

HR_INLINE hr_mask hr_is_finite(hr_lanes x) {
    return hr_less(hr_abs(x), hr_splat(INFINITY));
}
