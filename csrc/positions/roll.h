/* Carries the roll of arms and legs through the frames in which they are straight. */
#ifndef HR_ROLL_H
#define HR_ROLL_H

#include "positions/rules.h"

/* A roll is a vector in the plane across the limb; (1, 0) is the relaxed limb's. */
typedef struct {
    float cos[HR_HINGED_LIMBS], sin[HR_HINGED_LIMBS];
    float weight[HR_HINGED_LIMBS]; /* > 0 */
} hr_rolls;

/* On entry, `rolls` [frames] holds weighted sums of evidence, and their weights. On return its
 * vectors, of any length, are the smoothest that fit that evidence. */
void hr_smooth_rolls(hr_rolls *rolls, ptrdiff_t frames, double fps);

#endif
