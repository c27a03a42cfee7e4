/* The source's floor: the lowest level on which its feet rest for a while. Without one, it is the
 * level that the body's underside keeps coming down to. */
#include "cleanup/statistics.h"

/* The median of the values in a thin layer that starts at the one with this rank. */
static float layer_at(float *values, ptrdiff_t count, ptrdiff_t rank) {
    float bottom = hr_select_rank(values, count, rank);
    ptrdiff_t inside = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        float value = values[i];
        values[inside] = value;
        inside += fabsf(value - bottom) <= HR_FLOOR_THICKNESS;
    }
    return hr_median(values, inside);
}

static ptrdiff_t sample_resting_feet(const hr_work *work, float *levels) {
    ptrdiff_t step = hr_sample_step(work), count = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        const hr_foot_tracks *foot = &work->tracks.foot[side];
        for (ptrdiff_t i = 0; i < work->frames; i += step) {
            float level = hr_foot_clearance(work, side, i);
            levels[count] = level;
            count += (foot->speed[HR_BALL][i] < HR_RESTING_SPEED) &
                     (work->tracks.hips.y[i] - level > HR_STANDING_OVER);
        }
    }
    return count;
}

static ptrdiff_t sample_underside(const hr_work *work, float *levels) {
    ptrdiff_t step = hr_sample_step(work), count = 0;
    for (ptrdiff_t i = 0; i < work->frames; i += step) {
        float left = hr_foot_clearance(work, HR_LEFT, i);
        float right = hr_foot_clearance(work, HR_RIGHT, i);
        float feet = left < right ? left : right, body = work->tracks.lowest[i];
        levels[count++] = feet < body ? feet : body;
    }
    return count;
}

static bool often_far_below(const float *levels, ptrdiff_t count, float floor) {
    ptrdiff_t below = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        below += levels[i] < floor - HR_FAR_BELOW;
    }
    return 4 * below > count;
}

/* A run may rest only on tiptoe or in the air, while its feet keep passing lower down. */
static bool outvoted(const hr_work *work, ptrdiff_t rests) {
    ptrdiff_t step = hr_sample_step(work), below = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        for (ptrdiff_t i = 0; i < work->frames; i += step) {
            below += hr_foot_clearance(work, side, i) < work->floor - HR_FLOOR_THICKNESS;
        }
    }
    return 2 * below > rests;
}

void hr_find_floor(hr_work *work) {
    float *resting = hr_sample_buffer(work, 0), *underside = hr_sample_buffer(work, 1);
    ptrdiff_t rests = sample_resting_feet(work, resting),
              frames = sample_underside(work, underside);
    double enough = HR_FLOOR_SUPPORT_S * work->job->fps / (double)hr_sample_step(work);
    if ((double)rests > fmin(enough, (double)frames / 2)) {
        double faults = fmax(enough, HR_FLOOR_SUPPORT_SHARE * (double)rests);
        work->floor = layer_at(resting, rests, (ptrdiff_t)fmin(faults, (double)rests / 4));
        if (!often_far_below(underside, frames, work->floor) && !outvoted(work, rests)) {
            return;
        }
    }
    work->floor = hr_select_rank(underside, frames, (ptrdiff_t)(HR_LOWEST_SHARE * (double)frames));
}
