/* Local poses from a figure's world positions, in closed form. */
#pragma once

#include "math/backend.h"
#include "positions/roll.h"

typedef struct {
    const hr_sticks *figure; /* has passed hr_median_lengths */
    const hr_stick_rules *rules;
    double fps;
    bool keep_positions; /* translations vary so that every joint is exact; else they are at rest */
    hr_rolls *scratch;   /* [hr_padded_frames] */
    float *poses;        /* [frames][bones][7] */
} hr_fit_job;

typedef void hr_fit_poses_fn(const hr_fit_job *job);
HR_DECLARE_KERNEL(hr_fit_poses_fn, hr_fit_poses);
