/* Decides where each foot stands. Its offset e over the ground, from where the solver put it, is
 * the least-squares compromise
 *
 *     minimise  sum (e[i + 1] - e[i] - step[i])^2 / slack[i]  +  sum e[i]^2 (dt / release)^2
 *
 * A planted foot has no slack, so it takes exactly the steps that cancel its slide, and the second
 * sum centres its offset on zero. A free foot has slack, and lets go within the release time.
 * One sweep each way solves it, as in a Kalman smoother. */
#include "cleanup/work.h"

typedef struct {
    float x, z, variance;
} estimate;

/* Leaves in each frame's step and slack the terms of e[i] = step[i] + slack[i] e[i + 1]. */
static inline estimate filter(const hr_foot_tracks *foot, ptrdiff_t i, estimate e, float pull) {
    float predicted = e.variance + foot->slack[i], gain = e.variance / predicted;
    float x = e.x + foot->step_x[i], z = e.z + foot->step_z[i];
    foot->step_x[i] = e.x - gain * x;
    foot->step_z[i] = e.z - gain * z;
    foot->slack[i] = gain;
    float kept = 1 / (1 + pull * predicted);
    /* The tiny term keeps a decaying offset out of the slow denormal range. */
    return (estimate){x * kept + 1e-20f, z * kept + 1e-20f, predicted * kept};
}

static inline estimate smooth(const hr_foot_tracks *foot, ptrdiff_t i, estimate next) {
    foot->step_x[i] = next.x = foot->step_x[i] + foot->slack[i] * next.x;
    foot->step_z[i] = next.z = foot->step_z[i] + foot->slack[i] * next.z;
    return next;
}

/* Both feet go through one loop, where each hides the other's latency. The offsets replace the
 * steps. */
void hr_anchor_feet(const hr_work *work) {
    const hr_foot_tracks *left = &work->tracks.foot[HR_LEFT], *right = &work->tracks.foot[HR_RIGHT];
    float pull = (float)fmin(fmax(pow(HR_RELEASE_S * work->job->fps, -2), 1e-9), 1e9);
    estimate a = {0, 0, 1 / pull}, b = a;
    ptrdiff_t last = work->frames - 1;
    for (ptrdiff_t i = 0; i < last; i++) {
        a = filter(left, i, a, pull);
        b = filter(right, i, b, pull);
    }
    left->step_x[last] = a.x;
    left->step_z[last] = a.z;
    right->step_x[last] = b.x;
    right->step_z[last] = b.z;
    for (ptrdiff_t i = last - 1; i >= 0; i--) {
        a = smooth(left, i, a);
        b = smooth(right, i, b);
    }
}
