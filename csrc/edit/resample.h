/* Samples a clip at another rate: frame k of the result is at source frame k * step. */
#pragma once

#include "math/backend.h"
#include "skeleton/pose_array.h"

typedef struct {
    hr_pose_array source; /* at least one frame */
    void *result;         /* [frames][bones][7], of the source's type */
    ptrdiff_t frames;
    double step;
    double size; /* of the rig, in its units; tells a teleport from a stride */
} hr_resampling;

/* Source frames to each side that one frame of the result depends on. */
static inline double hr_resampling_radius(double step) {
    const double hardly_slower = 1.05, lobes = 4;
    return step < hardly_slower ? 2 : lobes * step;
}

static inline ptrdiff_t hr_resampling_rows(const hr_resampling *job) {
    return 2 * (ptrdiff_t)fmin(hr_resampling_radius(job->step), (double)job->source.frames) + 4;
}

/* In doubles. */
static inline size_t hr_resampling_scratch(const hr_resampling *job) {
    return (size_t)(hr_resampling_rows(job) + 2) * ((size_t)job->source.bones * HR_POSE_WIDTH + 1);
}

/* False if the source holds a pose that is not finite, or has no rotation. */
typedef bool hr_resample_fn(const hr_resampling *job, double *scratch);
HR_DECLARE_KERNEL(hr_resample_fn, hr_resample);
