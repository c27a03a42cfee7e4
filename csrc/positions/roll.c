/* Minimises  sum weight |x - evidence|^2 + stiffness |x[t + 1] - x[t]|^2,  a tridiagonal system
 * that one sweep forward and one back solve exactly. Strong evidence passes unchanged, and a gap is
 * bridged from both of its ends. The sweep back also holds the roll to a human speed. */
#include "positions/roll.h"

static const double SMOOTHING_S = 0.06; /* at a weight of 1; it shrinks with the weight's root */
static const double STIFFEST = 1e6;
static const double FASTEST_ROLL = 4 * HR_PI; /* radians a second */

static float within(float radians, float near, float reach) {
    return radians < near - reach ? near - reach : radians > near + reach ? near + reach : radians;
}

void hr_smooth_rolls(hr_rolls *rolls, ptrdiff_t frames, double fps) {
    float stiffness = (float)fmin(SMOOTHING_S * fps * SMOOTHING_S * fps, STIFFEST);
    float reach = (float)fmin(FASTEST_ROLL / fps, 2 * HR_PI);
    hr_rolls carried = {0}; /* what the earlier frames say of this one */
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        hr_rolls here = rolls[frame];
        for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
            float weight = here.weight[limb] + carried.weight[limb], before = carried.radians[limb];
            float change = here.radians[limb] - before;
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
            float own = here->radians[limb], next = here[1].radians[limb];
            here->radians[limb] = within(own + here->weight[limb] * (next - own), next, reach);
        }
    }
}
