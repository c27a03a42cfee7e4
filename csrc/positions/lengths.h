/* Checks a figure's positions, and finds each bone's exact median length. */
#pragma once

#include "math/backend.h"
#include "positions/sticks.h"

/* Fills `lengths` [HR_ROLES] with each joint's distance from its parent. `scratch` holds
 * (bones + 1) * hr_padded_frames + 1 floats. False if a position is not finite or is huge, or if
 * the two upper legs coincide in some frame. */
typedef bool hr_median_lengths_fn(const hr_sticks *figure, float *scratch, double *lengths);
HR_DECLARE_KERNEL(hr_median_lengths_fn, hr_median_lengths);
