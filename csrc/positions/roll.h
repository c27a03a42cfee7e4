/* Carries the roll of arms and legs through the frames in which they are straight. */
#pragma once

#include "positions/rules.h"

typedef struct {
    float radians[HR_HINGED_LIMBS]; /* from the relaxed limb's roll */
    float weight[HR_HINGED_LIMBS];  /* > 0 */
} hr_rolls;

/* Replaces the measured angles of `rolls` [frames] with the smoothest that fit them. */
void hr_smooth_rolls(hr_rolls *rolls, ptrdiff_t frames, double fps);
