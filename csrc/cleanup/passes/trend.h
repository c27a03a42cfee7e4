/* The slow course of a track: the curve that is nearest to it while it bends as little as it can
 * (Whittaker's smoother). It has no lag, and a steady change passes exactly. */
#pragma once

#include "cleanup/edits.h"

/* The equations are too stiff for float, so two tracks hold one double per frame. */
typedef struct {
    float *high, *low;
} hr_precise_track;

static inline void hr_set_precise(hr_precise_track track, ptrdiff_t frame, double value) {
    track.high[frame] = (float)value;
    track.low[frame] = (float)(value - track.high[frame]);
}

static inline double hr_get_precise(hr_precise_track track, ptrdiff_t frame) {
    return (double)track.high[frame] + track.low[frame];
}

static inline double hr_frames_in(const hr_run *run, double seconds) {
    return fmin(seconds * run->job->fps, HR_STIFFEST_TREND);
}

static inline double hr_trend_weight(const hr_run *run, ptrdiff_t frame, double end_s) {
    double from_end = fmin((double)frame, (double)(run->frames - 1 - frame)) + 1;
    double t = fmin(from_end / fmin(hr_frames_in(run, end_s), (double)run->frames / 2), 1);
    return t * t * (3 - 2 * t);
}

/* Replaces `track`. `still`, if given, says from 0 to 1 how firmly the curve rests after each
 * frame. Uses six spare tracks. */
static inline void hr_keep_trend(const hr_run *run, float *track, const float *still,
                                 hr_trend trend) {
    hr_precise_track next = {run->spare[0], run->spare[1]}, second = {run->spare[2], run->spare[3]},
                     rest = {run->spare[4], run->spare[5]};
    double stiffness = pow(hr_frames_in(run, trend.period_s / (2 * HR_PI)), 4);
    double grip = pow(HR_TREND_GRIP * hr_frames_in(run, trend.period_s), 2), start = track[0];
    double drag = pow(hr_frames_in(run, trend.drag_s), 2);
    /* Symmetric elimination on five diagonals. These are what rows i and i + 1 hold so far:
     * their diagonal, what ties them together, and their right-hand side. */
    double own[2] = {0}, tie = 0, known[2] = {0};
    for (ptrdiff_t i = 0; i < run->frames; i++) {
        double weight = hr_trend_weight(run, i, trend.end_s),
               bend = i + 2 < run->frames ? stiffness : 0;
        double hold = i + 1 < run->frames ? drag + (still ? grip * still[i] * still[i] : 0) : 0;
        double pivot = own[0] + weight + bend + hold, near = tie - 2 * bend - hold;
        double value = known[0] + weight * (track[i] - start);
        double to_next = near / pivot, to_second = bend / pivot;
        hr_set_precise(next, i, to_next);
        hr_set_precise(second, i, to_second);
        hr_set_precise(rest, i, value / pivot);
        own[0] = own[1] + 4 * bend + hold - to_next * near;
        own[1] = bend - to_second * bend;
        tie = -2 * bend - to_next * bend;
        known[0] = known[1] - to_next * value;
        known[1] = -to_second * value;
    }
    double later[2] = {0};
    for (ptrdiff_t i = run->frames - 1; i >= 0; i--) {
        double value = hr_get_precise(rest, i) - hr_get_precise(next, i) * later[0] -
                       hr_get_precise(second, i) * later[1];
        later[1] = later[0];
        later[0] = value;
        track[i] = (float)(start + value);
    }
}
