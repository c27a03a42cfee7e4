/* Minimises  sum weight |x - evidence|^2 + stiffness |x[t + 1] - x[t]|^2,  a tridiagonal system
 * that one sweep forward and one back solve exactly. Strong evidence passes unchanged, and a gap is
 * bridged from both of its ends. */
#include "positions/roll.h"

static const double SMOOTHING_S = 0.06; /* at a weight of 1; it shrinks with the weight's root */
static const double STIFFEST = 1e6;

void hr_smooth_rolls(hr_rolls *rolls, ptrdiff_t frames, double fps) {
    float stiffness = (float)fmin(SMOOTHING_S * fps * SMOOTHING_S * fps, STIFFEST);
    hr_rolls carried = {0};
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        hr_rolls here = rolls[frame];
        float link = frame + 1 < frames ? stiffness : 0;
        for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
            float weight = here.weight[limb] + carried.weight[limb];
            float scale = 1 / (weight + link);
            here.cos[limb] = (here.cos[limb] + carried.cos[limb]) * scale;
            here.sin[limb] = (here.sin[limb] + carried.sin[limb]) * scale;
            here.weight[limb] = link * scale;
            carried.cos[limb] = link * here.cos[limb];
            carried.sin[limb] = link * here.sin[limb];
            carried.weight[limb] = weight * here.weight[limb];
        }
        rolls[frame] = here;
    }
    for (ptrdiff_t frame = frames - 2; frame >= 0; frame--) {
        hr_rolls *here = &rolls[frame];
        for (int limb = 0; limb < HR_HINGED_LIMBS; limb++) {
            here->cos[limb] += here->weight[limb] * here[1].cos[limb];
            here->sin[limb] += here->weight[limb] * here[1].sin[limb];
        }
    }
}
