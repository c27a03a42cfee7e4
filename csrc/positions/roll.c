/* Minimises  sum weight |x - evidence|^2 + stiffness |x[t + 1] - x[t]|^2,  a tridiagonal system
 * that one sweep forward and one back solve exactly. Strong evidence passes unchanged, and a gap is
 * bridged from both of its ends. */
#include "positions/roll.h"

static const double SMOOTHING_S = 0.06; /* at a weight of 1; it shrinks with the weight's root */
static const double STIFFEST = 1e6;
static const float TURN = (float)(2 * HR_PI);

/* The same angle, within half a turn of `near`. */
static float unwrapped(float radians, float near) {
    float turns = (near - radians) * (1 / TURN);
    return radians + TURN * (float)(int32_t)(turns + copysignf(0.5f, turns));
}

void hr_smooth_rolls(hr_rolls *rolls, ptrdiff_t frames, double fps) {
    float stiffness = (float)fmin(SMOOTHING_S * fps * SMOOTHING_S * fps, STIFFEST);
    hr_rolls carried = {0}; /* what the earlier frames say of this one */
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        hr_rolls here = rolls[frame];
        for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
            float weight = here.weight[limb] + carried.weight[limb], before = carried.radians[limb];
            float change = unwrapped(here.radians[limb], before) - before;
            here.radians[limb] = before + change * (here.weight[limb] / weight);
            here.weight[limb] = stiffness / (weight + stiffness); /* the next frame's say */
            carried.radians[limb] = here.radians[limb];
            carried.weight[limb] = weight * here.weight[limb];
        }
        rolls[frame] = here;
    }
    for (ptrdiff_t frame = frames - 2; frame >= 0; frame--) {
        hr_rolls *here = &rolls[frame];
        for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
            here->radians[limb] +=
                here->weight[limb] * (here[1].radians[limb] - here->radians[limb]);
        }
    }
}
