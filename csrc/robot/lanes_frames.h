/* Moves values between lanes and any frames of a track. For kernels only.
 *
 * `first` is frame 0's value, and frames are `stride` floats apart. */
#pragma once

#include "math/lanes_transpose.h"
#include "math/prefetch.h"

HR_INLINE hr_lanes hr_gather(const ptrdiff_t *frames, const float *first, ptrdiff_t stride) {
    float values[HR_LANES];
    for (int lane = 0; lane < HR_LANES; lane++) {
        values[lane] = first[frames[lane] * stride];
    }
    return hr_load(values);
}

/* Rising frames without a gap can be moved as one block. */
HR_INLINE bool hr_in_a_row(const ptrdiff_t *frames) {
    int last = HR_LANES - 1;
    return frames[last] - frames[0] == last && (last == 0 || frames[last] > frames[last - 1]);
}

static hr_quats hr_gather_quats(const ptrdiff_t *frames, const float *first, ptrdiff_t stride) {
    if (hr_in_a_row(frames)) {
        for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) { /* for the next block */
            hr_prefetch(first + frames[lane] * stride,
                        HR_LANES * stride * (ptrdiff_t)sizeof(float));
        }
        return hr_load_four(first + *frames * stride, stride);
    }
    float rows[HR_LANES * 4];
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        memcpy(rows + 4 * lane, first + frames[lane] * stride, 4 * sizeof(float));
    }
    return hr_load_four(rows, 4);
}

static void hr_scatter_quats(const ptrdiff_t *frames, float *first, ptrdiff_t stride, hr_quats q) {
    if (hr_in_a_row(frames)) {
        hr_store_four(first + *frames * stride, stride, q);
        return;
    }
    float rows[HR_LANES * 4];
    hr_store_four(rows, 4, q);
    for (ptrdiff_t lane = 0; lane < HR_LANES; lane++) {
        memcpy(first + frames[lane] * stride, rows + 4 * lane, 4 * sizeof(float));
    }
}

/* At least four adjacent values. The last four may overlap those before them. */
static void hr_gather_many(const ptrdiff_t *frames, const float *first, ptrdiff_t stride,
                           hr_lanes *values, int count) {
    for (int next = 0; next < count; next += 4) {
        int at = next + 4 < count ? next : count - 4;
        hr_quats four = hr_gather_quats(frames, first + at, stride);
        memcpy(values + at, &four, sizeof four);
    }
}

static void hr_scatter_many(const ptrdiff_t *frames, float *first, ptrdiff_t stride,
                            const hr_lanes *values, int count) {
    for (int next = 0; next < count; next += 4) {
        int at = next + 4 < count ? next : count - 4;
        hr_scatter_quats(frames, first + at, stride,
                         (hr_quats){values[at], values[at + 1], values[at + 2], values[at + 3]});
    }
}

/* Another value must follow the three. */
HR_INLINE hr_vecs hr_gather_vecs(const ptrdiff_t *frames, const float *first, ptrdiff_t stride) {
    hr_quats four = hr_gather_quats(frames, first, stride);
    return (hr_vecs){four.x, four.y, four.z};
}

HR_INLINE void hr_scatter_poses(const ptrdiff_t *frames, float *first, ptrdiff_t stride,
                                hr_poses pose) {
    hr_vecs place = pose.position;
    hr_scatter_quats(frames, first, stride, (hr_quats){place.x, place.y, place.z, pose.rotation.x});
    hr_scatter_quats(frames, first + 3, stride, pose.rotation);
}
