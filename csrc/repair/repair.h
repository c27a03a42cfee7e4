/* The loops of Clip.repair that NumPy cannot do at the speed of memory. */
#pragma once

#include "skeleton/blocks.h"
#include "skeleton/bone_set.h"

typedef struct {
    const hr_body *body;
    hr_pose_array poses;  /* packed float32; its rotations are given unit length */
    ptrdiff_t points;     /* each moves with a bone */
    const int32_t *bone;  /* [points] */
    const hr_vec *offset; /* [points]; in the bone's frame, in leg lengths */
    float *tracks;        /* [points][3][stride]; in body space */
    float *faults;        /* [stride]; 0 where all of a frame's poses are sound, else NaN */
    ptrdiff_t stride;     /* at least the frames, and a block more */
} hr_tracing;

static inline size_t hr_tracing_scratch_bytes(const hr_tracing *job) {
    ptrdiff_t slots = job->poses.bones + 1;
    return (size_t)(2 * hr_block_floats(slots)) * sizeof(float) + (size_t)slots * sizeof(hr_slot) +
           (size_t)job->points * sizeof(int32_t);
}

/* `scratch` is aligned. */
typedef void hr_trace_points_fn(const hr_tracing *job, void *scratch);
HR_DECLARE_KERNEL(hr_trace_points_fn, hr_trace_points);

/* For each step from a frame to the next, the most by which a point's step overshoots both the step
 * before and the step after. A body that speeds up or slows down overshoots only one of them.
 * `tracks` is [points][3][stride], `leaps` [frames - 1], and there are at least three frames. */
typedef void hr_measure_leaps_fn(const float *tracks, ptrdiff_t points, ptrdiff_t stride,
                                 ptrdiff_t frames, float *leaps);
HR_DECLARE_KERNEL(hr_measure_leaps_fn, hr_measure_leaps);

enum { HR_HIGHEST_ORDER = 3 };

typedef struct {
    float *rows;          /* [frames][width]; smoothed in place, each column alone */
    const float *weights; /* [frames]; positive. NULL is 1 throughout. */
    ptrdiff_t frames, width;
    int order;        /* of the differences that are kept small; 1 to HR_HIGHEST_ORDER */
    double stiffness; /* their weight */
} hr_smoothing;

static inline size_t hr_smoothing_scratch_bytes(const hr_smoothing *job) {
    return (size_t)(job->frames + HR_HIGHEST_ORDER + job->width) * (HR_HIGHEST_ORDER + 1) *
           sizeof(double);
}

typedef void hr_smooth_rows_fn(const hr_smoothing *job, void *scratch);
HR_DECLARE_KERNEL(hr_smooth_rows_fn, hr_smooth_rows);
