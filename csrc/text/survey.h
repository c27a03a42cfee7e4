/* What a writer must know about a clip's values before it starts. */
#pragma once

#include <stddef.h>

#include "math/backend.h"

/* The first of `count` poses that is not finite or has no rotation, or else `count`. */
typedef ptrdiff_t hr_find_bad_pose_fn(const float *poses, ptrdiff_t count);
HR_DECLARE_KERNEL(hr_find_bad_pose_fn, hr_find_bad_pose);

/* For each of a frame's `width` numbers, raises `farthest` to its largest distance from `rest`. */
typedef void hr_measure_strays_fn(const float *poses, ptrdiff_t frames, ptrdiff_t width,
                                  const float *rest, float *farthest);
HR_DECLARE_KERNEL(hr_measure_strays_fn, hr_measure_strays);
