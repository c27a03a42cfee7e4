/* Windows over time on tracks, with radii in seconds. For kernels only. */
#pragma once

#include "cleanup/edits.h"

static inline float hr_window_frames(const hr_run *run, double radius_s) {
    assert(radius_s <= HR_LONGEST_WINDOW_S);
    return (float)fmin(radius_s * run->job->fps, (double)(run->margin - 2));
}

/* The frames to each side over which speeds are taken; 0 for a clip of one frame. */
static inline ptrdiff_t hr_speed_window(const hr_run *run) {
    double frames = fmin(fmax(round(HR_SPEED_WINDOW_S * run->job->fps), 1), HR_WIDEST_WINDOW);
    return (ptrdiff_t)fmin(frames, (double)(run->frames - 1));
}

HR_INLINE hr_lanes hr_change(const float *track, ptrdiff_t frame) {
    return hr_load(track + frame + 1) - hr_load(track + frame);
}

static inline void hr_clear(const hr_run *run, float *track) {
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(track + i, hr_splat(0));
    }
}

/* Repeats the first and last values, as far as a window of this radius reads. */
static inline void hr_extend(const hr_run *run, float *track, ptrdiff_t radius) {
    assert(radius >= 0 && radius <= run->margin);
    for (ptrdiff_t i = 1; i <= radius; i++) {
        track[-i] = track[0];
    }
    ptrdiff_t end = (run->frames + HR_LANES - 1) / HR_LANES * HR_LANES + radius;
    for (ptrdiff_t i = run->frames; i < end; i++) {
        track[i] = track[run->frames - 1];
    }
}

/* A bell-shaped mean. */
static inline void hr_smooth(const hr_run *run, float *from, float *to, double radius_s) {
    float radius = hr_window_frames(run, radius_s), weight[HR_WIDEST_WINDOW + 16], total = 1;
    ptrdiff_t taps = (ptrdiff_t)radius;
    assert(from != to && taps < HR_WIDEST_WINDOW + 16);
    for (ptrdiff_t tap = 1; tap <= taps; tap++) {
        float fall = 1 - (float)(tap * tap) / (radius * radius);
        weight[tap] = fall * fall * fall;
        total += 2 * weight[tap];
    }
    hr_extend(run, from, taps);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes sum = hr_load(from + i);
        for (ptrdiff_t tap = 1; tap <= taps; tap++) {
            sum += (hr_load(from + i - tap) + hr_load(from + i + tap)) * weight[tap];
        }
        hr_store(to + i, sum * (1 / total));
    }
}

/* Uses the first spare track. */
static inline void hr_smooth_in_place(const hr_run *run, float *track, double radius_s) {
    hr_smooth(run, track, run->spare[0], radius_s);
    memcpy(track, run->spare[0], (size_t)run->frames * sizeof *track);
}

/* The largest value in the window. A fraction of a frame counts in part. */
static inline void hr_widen(const hr_run *run, float *from, float *to, double radius_s) {
    float radius = hr_window_frames(run, radius_s);
    ptrdiff_t taps = (ptrdiff_t)radius;
    hr_extend(run, from, taps + 1);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_lanes most = hr_load(from + i);
        for (ptrdiff_t tap = 1; tap <= taps; tap++) {
            most = hr_max(most, hr_max(hr_load(from + i - tap), hr_load(from + i + tap)));
        }
        hr_lanes rim = hr_max(hr_load(from + i - taps - 1), hr_load(from + i + taps + 1));
        hr_store(to + i, most + (hr_max(most, rim) - most) * (radius - (float)taps));
    }
}

/* Replaces a track with a smooth one that is nowhere below it. Uses the first spare track. */
static inline void hr_envelop(const hr_run *run, float *track, double radius_s) {
    hr_widen(run, track, run->spare[0], radius_s);
    hr_smooth(run, run->spare[0], track, radius_s);
}

/* Moves a smooth track smoothly, until it is nowhere under (sign 1) or over (-1) a bound. Uses the
 * first two spare tracks. */
static inline void hr_keep_within(const hr_run *run, float *track, const float *bound, float sign,
                                  double blend_s) {
    float *excess = run->spare[1];
    hr_lanes most = hr_splat(0);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(excess + i, hr_max((hr_load(bound + i) - hr_load(track + i)) * sign, hr_splat(0)));
        most = hr_max(most, hr_load(excess + i));
    }
    if (!hr_any(hr_less(hr_splat(0), most))) {
        return;
    }
    hr_widen(run, excess, run->spare[0], blend_s * HR_PEAK_SHARE);
    hr_smooth(run, run->spare[0], excess, blend_s);
    for (ptrdiff_t i = 0; i < run->frames; i += HR_LANES) {
        hr_store(track + i, hr_load(track + i) + hr_load(excess + i) * sign);
    }
}
