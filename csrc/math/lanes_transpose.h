/* Moves one bone of HR_LANES frames between a float32 pose array and lanes.
 *
 * `pose` points at the bone's seven numbers in the first frame, and `stride` is the number of
 * floats from frame to frame. Nothing outside those seven numbers is touched. */
#pragma once

#include <stddef.h>

#include "math/lanes_geometry.h"

#if HR_LANES == 16
#define HR_ZIP_LOW(a, b) _mm512_unpacklo_ps(a, b)
#define HR_ZIP_HIGH(a, b) _mm512_unpackhi_ps(a, b)
#define HR_LOW_PAIRS(a, b) _mm512_shuffle_ps(a, b, 0x44)
#define HR_HIGH_PAIRS(a, b) _mm512_shuffle_ps(a, b, 0xEE)
#elif HR_LANES == 8
#define HR_ZIP_LOW(a, b) _mm256_unpacklo_ps(a, b)
#define HR_ZIP_HIGH(a, b) _mm256_unpackhi_ps(a, b)
#define HR_LOW_PAIRS(a, b) _mm256_shuffle_ps(a, b, 0x44)
#define HR_HIGH_PAIRS(a, b) _mm256_shuffle_ps(a, b, 0xEE)
#elif HR_LANES == 4
#define HR_ZIP_LOW(a, b) ((hr_lanes){(a)[0], (b)[0], (a)[1], (b)[1]})
#define HR_ZIP_HIGH(a, b) ((hr_lanes){(a)[2], (b)[2], (a)[3], (b)[3]})
#define HR_LOW_PAIRS(a, b) ((hr_lanes){(a)[0], (a)[1], (b)[0], (b)[1]})
#define HR_HIGH_PAIRS(a, b) ((hr_lanes){(a)[2], (a)[3], (b)[2], (b)[3]})
#endif

#if HR_LANES > 1
/* Transposes each group of four lanes as a 4x4 matrix. */
HR_INLINE hr_quats hr_transpose(hr_quats rows) {
    hr_lanes a = HR_ZIP_LOW(rows.x, rows.y), b = HR_ZIP_LOW(rows.z, rows.w);
    hr_lanes c = HR_ZIP_HIGH(rows.x, rows.y), d = HR_ZIP_HIGH(rows.z, rows.w);
    return (hr_quats){HR_LOW_PAIRS(a, b), HR_HIGH_PAIRS(a, b), HR_LOW_PAIRS(c, d),
                      HR_HIGH_PAIRS(c, d)};
}

/* Four floats of one frame and, with more lanes, of every fourth frame after it. */
HR_INLINE hr_lanes hr_load_row(const float *row, ptrdiff_t stride) {
#if HR_LANES == 16
    __m512 rows = _mm512_castps128_ps512(_mm_loadu_ps(row));
    rows = _mm512_mask_broadcast_f32x4(rows, 0x00F0, _mm_loadu_ps(row + 4 * stride));
    rows = _mm512_mask_broadcast_f32x4(rows, 0x0F00, _mm_loadu_ps(row + 8 * stride));
    return _mm512_mask_broadcast_f32x4(rows, 0xF000, _mm_loadu_ps(row + 12 * stride));
#elif HR_LANES == 8
    return _mm256_loadu2_m128(row + 4 * stride, row);
#else
    (void)stride;
    return hr_load(row);
#endif
}

HR_INLINE void hr_store_row(float *row, ptrdiff_t stride, hr_lanes values) {
#if HR_LANES == 16
    _mm_storeu_ps(row, _mm512_castps512_ps128(values));
    _mm_storeu_ps(row + 4 * stride, _mm512_extractf32x4_ps(values, 1));
    _mm_storeu_ps(row + 8 * stride, _mm512_extractf32x4_ps(values, 2));
    _mm_storeu_ps(row + 12 * stride, _mm512_extractf32x4_ps(values, 3));
#elif HR_LANES == 8
    _mm256_storeu2_m128(row + 4 * stride, row, values);
#else
    (void)stride;
    hr_store(row, values);
#endif
}
#endif

/* Any four adjacent floats of each frame. */
HR_INLINE hr_quats hr_load_four(const float *first, ptrdiff_t stride) {
#if HR_LANES > 1
    return hr_transpose((hr_quats){hr_load_row(first, stride), hr_load_row(first + stride, stride),
                                   hr_load_row(first + 2 * stride, stride),
                                   hr_load_row(first + 3 * stride, stride)});
#else
    (void)stride;
    return (hr_quats){first[0], first[1], first[2], first[3]};
#endif
}

HR_INLINE void hr_store_four(float *first, ptrdiff_t stride, hr_quats values) {
#if HR_LANES > 1
    hr_quats rows = hr_transpose(values);
    hr_store_row(first, stride, rows.x);
    hr_store_row(first + stride, stride, rows.y);
    hr_store_row(first + 2 * stride, stride, rows.z);
    hr_store_row(first + 3 * stride, stride, rows.w);
#else
    (void)stride;
    memcpy(first, &values, sizeof values);
#endif
}

HR_INLINE hr_quats hr_load_rotations(const float *pose, ptrdiff_t stride) {
    return hr_load_four(pose + 3, stride);
}

HR_INLINE hr_vecs hr_load_positions(const float *pose, ptrdiff_t stride) {
    hr_quats four = hr_load_four(pose, stride);
    return (hr_vecs){four.x, four.y, four.z};
}

HR_INLINE hr_poses hr_load_poses(const float *pose, ptrdiff_t stride) {
    return (hr_poses){hr_load_positions(pose, stride), hr_load_rotations(pose, stride)};
}

HR_INLINE void hr_store_rotations(float *pose, ptrdiff_t stride, hr_quats rotations) {
    hr_store_four(pose + 3, stride, rotations);
}

HR_INLINE void hr_store_poses(float *pose, ptrdiff_t stride, hr_vecs positions,
                              hr_quats rotations) {
    hr_store_four(pose, stride, (hr_quats){positions.x, positions.y, positions.z, rotations.x});
    hr_store_rotations(pose, stride, rotations);
}
