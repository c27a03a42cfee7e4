/* Decides where each foot stands. Its offset e over the ground, from where the solver put it, is
 * the least-squares compromise
 *
 *     minimise  sum (e[i + 1] - e[i] - step[i])^2 / slack[i]  +  sum e[i]^2 (dt / release)^2
 *
 * A planted foot has no slack, so it takes exactly the steps that cancel its slide, and the second
 * sum centres its offset on zero. A free foot has slack, and lets go within the release time.
 * One sweep each way solves it, as in a Kalman smoother. */
#pragma once

#include "cleanup/pass.h"

/* Tracks that are solved in place: x and z go in as steps and come out as offsets. */
typedef struct {
    float *x, *z, *slack;
} hr_anchoring;

typedef struct {
    float x, z, variance;
} hr_estimate;

/* Leaves in each frame's step and slack the terms of e[i] = step[i] + slack[i] e[i + 1]. */
static inline hr_estimate hr_anchor_filter(hr_anchoring foot, ptrdiff_t i, hr_estimate e,
                                           float pull) {
    float predicted = e.variance + foot.slack[i], gain = e.variance / predicted;
    float x = e.x + foot.x[i], z = e.z + foot.z[i];
    foot.x[i] = e.x - gain * x;
    foot.z[i] = e.z - gain * z;
    foot.slack[i] = gain;
    float kept = 1 / (1 + pull * predicted);
    /* The tiny term keeps a decaying offset out of the slow denormal range. */
    return (hr_estimate){x * kept + 1e-20f, z * kept + 1e-20f, predicted * kept};
}

static inline hr_estimate hr_anchor_smooth(hr_anchoring foot, ptrdiff_t i, hr_estimate next) {
    foot.x[i] = next.x = foot.x[i] + foot.slack[i] * next.x;
    foot.z[i] = next.z = foot.z[i] + foot.slack[i] * next.z;
    return next;
}

static inline float hr_anchor_pull(double fps) {
    return (float)fmin(fmax(pow(HR_RELEASE_S * fps, -2), 1e-9), 1e9);
}

static inline void hr_anchor_hand(hr_anchoring hand, ptrdiff_t frames, double fps) {
    float pull = hr_anchor_pull(fps);
    hr_estimate e = {0, 0, 1 / pull};
    for (ptrdiff_t i = 0; i < frames - 1; i++) {
        e = hr_anchor_filter(hand, i, e, pull);
    }
    hand.x[frames - 1] = e.x;
    hand.z[frames - 1] = e.z;
    for (ptrdiff_t i = frames - 2; i >= 0; i--) {
        e = hr_anchor_smooth(hand, i, e);
    }
}

/* Both feet go through one loop, where each hides the other's latency. */
static inline void hr_anchor_feet(hr_anchoring left, hr_anchoring right, ptrdiff_t frames,
                                  double fps) {
    float pull = hr_anchor_pull(fps);
    hr_estimate a = {0, 0, 1 / pull}, b = a;
    ptrdiff_t last = frames - 1;
    for (ptrdiff_t i = 0; i < last; i++) {
        a = hr_anchor_filter(left, i, a, pull);
        b = hr_anchor_filter(right, i, b, pull);
    }
    left.x[last] = a.x;
    left.z[last] = a.z;
    right.x[last] = b.x;
    right.z[last] = b.z;
    for (ptrdiff_t i = last - 1; i >= 0; i--) {
        a = hr_anchor_smooth(left, i, a);
        b = hr_anchor_smooth(right, i, b);
    }
}
